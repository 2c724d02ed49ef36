// The few helpers that code shared with cudalint-run needs, since that program does without GLib. Strings
// come from malloc, and running out of memory ends the process, as it does in GLib.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PLAIN_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define PLAIN_FREE __attribute__((cleanup(plain_free_at)))
#define PLAIN_COUNT(array) (sizeof(array) / sizeof *(array))

// A sentence for the user, cut to fit.
typedef struct {
    char text[512];
} Note;

// Returns false, so that a failing function can end with `return note_set(...)`.
bool note_set(Note *note, const char *format, ...) PLAIN_PRINTF(2, 3);

void *plain_checked(void *allocation) __attribute__((returns_nonnull));
void plain_free_at(void *pointer_to_pointer);
char *plain_format(const char *format, ...) PLAIN_PRINTF(1, 2);
bool plain_starts(const char *text, const char *prefix);
// `path` if it is absolute, else `path` under `folder`.
char *plain_join(const char *folder, const char *path);
// The whole of a regular file, with a NUL added. `size` may be NULL. Returns NULL and sets errno on failure.
char *plain_read(const char *path, size_t *size);
// Closes the stream, and tells whether all that was written to it arrived.
bool plain_close(FILE *stream);
// The file's 64-bit FNV-1a hash as 16 hex digits, or NULL as from plain_read. Carriage returns are left
// out, so that checkouts which differ only in line ends agree.
char *plain_digest(const char *path);
double plain_seconds(void);
