// A job's flags, turned back from clang's spelling into nvcc's.
#pragma once

#include "lint/project/job.h"

// Words that lint/toolkit/flags.h accepts, with absolute paths.
GStrv job_nvcc_flags(const LintJob *job);
