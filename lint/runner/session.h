// The replay of a whole findings file.
#pragma once

#include "lint/runner/options.h"

// Returns the exit status.
int session_run(const RunOptions *options);
