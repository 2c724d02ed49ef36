// The program may give a lost number one value only, so a fault must not turn on which.
#pragma once

#include "lint/evidence/weigh.h"

// `thread_path` is as in a Question.
bool holds_at_any_guess(Subject *subject, const Path *thread_path, Fault fault, const Box *box);
