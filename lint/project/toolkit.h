// Finds a CUDA toolkit by its headers. No program is run.
#pragma once

#include "lint/project/tree.h"

// The folder whose include/ has the runtime's headers, given that folder or a conda prefix; or NULL.
char *toolkit_at(const char *folder, Tree *tree);
// From CUDA_PATH, CUDA_HOME, the nvcc on PATH, or a usual place; or NULL.
char *toolkit_find(Tree *tree);
// Whether this is a toolkit's include folder, or the cccl folder in one.
bool toolkit_has_include_folder(const char *folder, Tree *tree);
