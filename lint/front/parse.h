// One call of libclang's parser.
#pragma once

#include "lint/project/job.h"

#include <clang-c/Index.h>

// Parses the job's file as device code that sees `arch` (900 for 9.0) as __CUDA_ARCH__, or as host code for
// 0. Returns NULL, with an error, only where libclang gave no tree at all.
CXTranslationUnit parse_job(CXIndex index, const LintJob *job, int arch, GError **error);
