// How many registers each compiled kernel takes, from nvcc's resource figures.
#pragma once

#include "lint/project/job.h"

typedef struct RegisterTable RegisterTable;

// Compiles the job's file for each of its targets that the installed nvcc knows.
RegisterTable *registers_measure(const LintJob *job, GError **error);
void registers_free(RegisterTable *table);
// `symbol` is the kernel's name as clang mangles it. Returns LIMIT_UNKNOWN where there is no figure.
int64_t registers_of(const RegisterTable *table, const char *symbol, const Device *device);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegisterTable, registers_free)
