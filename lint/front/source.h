// The user's files as clang is to see them.
#pragma once

#include "lint/project/job.h"
#include "lint/support/arena.h"

#define SOURCE_REFUSAL "refused: "

enum {
    SOURCE_MAX_MEGABYTES = 32,
    SOURCE_MAX_NESTING = 256, // brackets, and includes
};

typedef struct {
    const char *path;
    char *text; // ends in a NUL
    size_t size;
    bool is_respelled; // the text differs from the file's, though nothing in it has moved
} Source;

// Reads the editor's buffer or else the file. Refuses what is not text, or is past a limit.
Source *source_read(const LintJob *job, const char *path, Arena *arena, GError **error);
// Stands in for a header that source_read refused: an error, if the preprocessor gets to it.
Source *source_refused(const char *path, const GError *cause, Arena *arena);
