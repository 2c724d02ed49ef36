// The worker's side of the pool. It is a fork, so it knows the jobs already: it reads a Request from
// its socket, and answers with a line of JSON: {"report": ...}, {"failure": "..."} or {"gave_way": true}.
#pragma once

#include "lint/cli/pool.h"

typedef struct {
    unsigned index;        // of the work
    gboolean may_give_way; // there is other work to do while another worker precompiles its headers
} Request;

// Serves until the socket closes.
G_NORETURN void worker_main(int socket, Analyse analyse, const GPtrArray *works);
// Fills `work` from an answer. Returns false if the job gave way, and is still to do.
bool worker_read_answer(const GString *answer, Work *work);
