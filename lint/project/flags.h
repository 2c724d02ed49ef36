// Picks from a compiler's command line the little that bears on how a file reads. The rest is dropped, so
// nothing in a database can make clang load a plugin or write a file.
#pragma once

#include "lint/project/tree.h"
#include "lint/support/arena.h"

// Where a command was meant to run.
typedef struct {
    const char *folder;     // that relative paths start from
    const char *moved_from; // paths below this folder are now below `moved_to`; or NULL
    const char *moved_to;
    bool is_windows; // backslashes separate folders
    bool is_clang;   // unlike nvcc, it does not split values at commas
} Origin;

typedef struct {
    const char *option; // "-I", "-iquote", "-isystem" or "-idirafter"
    const char *folder;
} IncludeFolder;

typedef struct {
    GPtrArray *folders;    // IncludeFolder
    GPtrArray *words;      // char *: -D, -U, -std and -include, as LintJob has them
    GPtrArray *targets;    // char *: "sm_90a"
    const char *language;  // the value of -x, or NULL
    const char *cuda_path; // or NULL
    GPtrArray *codegen;    // char *: as LintJob.codegen_flags
} Flags;

// Everything here lives in the arena.
Flags *flags_new(Arena *arena);
// `words` ends with NULL. Fails on an options file that cannot be read.
bool flags_read(Flags *flags, char *const *words, const Origin *origin, Tree *tree, Arena *arena,
                GError **error);
// Splits as a shell does. A blank text has no words.
char **split_words(const char *text, bool is_windows, Arena *arena, GError **error);
char *origin_path(const Origin *origin, const char *path, Arena *arena);
bool is_windows_path(const char *path);
