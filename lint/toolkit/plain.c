// Strings, files and time without GLib.
#include "lint/toolkit/plain.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { MAX_FILE_BYTES = 256 << 20 };

bool note_set(Note *note, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note->text, sizeof note->text, format, arguments);
    va_end(arguments);
    return false;
}

void *plain_checked(void *allocation) {
    if (!allocation) {
        fputs("cudalint: out of memory\n", stderr);
        exit(2);
    }
    return allocation;
}

void plain_free_at(void *pointer_to_pointer) {
    free(*(void **)pointer_to_pointer);
}

char *plain_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return plain_checked(length < 0 ? NULL : text);
}

bool plain_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *plain_join(const char *folder, const char *path) {
    return path[0] == '/' ? plain_format("%s", path) : plain_format("%s/%s", folder, path);
}

char *plain_read(const char *path, size_t *size) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES) {
        errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return NULL;
    }
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return NULL;
    char *text = plain_checked(calloc((size_t)status.st_size + 1, 1));
    const size_t length = fread(text, 1, (size_t)status.st_size, stream);
    if (!plain_close(stream)) {
        free(text);
        return NULL;
    }
    if (size)
        *size = length;
    return text;
}

bool plain_close(FILE *stream) {
    const bool was_sound = !ferror(stream);
    return fclose(stream) == 0 && was_sound;
}

char *plain_digest(const char *path) {
    size_t size = 0;
    PLAIN_FREE char *text = plain_read(path, &size);
    if (!text)
        return NULL;
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        if (text[i] != '\r')
            hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return plain_format("%016" PRIx64, hash);
}

double plain_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
