// The worker's side of the pool. It is a fork, so it knows the jobs already: it reads the index of one from
// its socket, and answers with a line of JSON, {"report": ...} or {"failure": "..."}.
#pragma once

#include "lint/cli/pool.h"

// Serves until the socket closes.
G_NORETURN void worker_main(int socket, Analyse analyse, const GPtrArray *works);
// Fills `work` from an answer.
void worker_read_answer(const GString *answer, Work *work);
