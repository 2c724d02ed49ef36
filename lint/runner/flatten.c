// Pastes a project's headers into the file that includes them. Conditions are not evaluated, so a header is
// pasted wherever it is named, and `#pragma once` becomes a guard.
#include "lint/runner/flatten.h"

#include "lint/toolkit/flags.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OUTPUT_BYTES = 64 << 20, NOT_A_SOURCE = -1 };

typedef struct {
    char *path; // with links resolved; NULL if it is gone
    bool is_open;
} Source;

typedef struct {
    FILE *out;
    const Unit *unit;
    const char *root;
    Source *sources;
    int count;
    Note *error;
} Flattener;

static char *resolve(const char *folder, const char *name) {
    PLAIN_FREE char *path = plain_join(folder, name);
    return realpath(path, NULL);
}

static int source_at(const Flattener *flattener, const char *path) {
    for (int i = 0; path && i < flattener->count; i++)
        if (flattener->sources[i].path && strcmp(flattener->sources[i].path, path) == 0)
            return i;
    return NOT_A_SOURCE;
}

// What follows the directive if the line is that directive, else NULL.
static const char *directive(const char *line, const char *name) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    return plain_starts(line, name) ? line + strlen(name) + strspn(line + strlen(name), " \t") : NULL;
}

static int included_source(const Flattener *flattener, const char *line, int includer) {
    const char *operand = directive(line, "include");
    if (!operand || (*operand != '"' && *operand != '<'))
        return NOT_A_SOURCE;
    PLAIN_FREE char *name = plain_checked(strndup(operand + 1, strcspn(operand + 1, "\">")));
    PLAIN_FREE char *beside = plain_checked(strdup(flattener->sources[includer].path));
    PLAIN_FREE char *found = *operand == '"' ? resolve(dirname(beside), name) : NULL;
    for (const char **word = flattener->unit->flags; *word && !found; word++) {
        const NvccFlag flag = nvcc_flag_read(*word);
        PLAIN_FREE char *folder =
            flag.kind == NVCC_FLAG_FOLDER ? plain_join(flattener->root, flag.value) : NULL;
        found = folder ? resolve(folder, name) : NULL;
    }
    return source_at(flattener, found);
}

static bool ends_in_comment(const char *line, bool in_comment) {
    for (bool in_string = false; *line; line++) {
        if (in_comment ? plain_starts(line, "*/") : !in_string && plain_starts(line, "/*")) {
            in_comment = !in_comment;
            line++;
        } else if (!in_comment && !in_string && plain_starts(line, "//")) {
            break;
        } else if (!in_comment) {
            in_string ^= *line == '"';
            line += *line == '\\' && line[1];
        }
    }
    return in_comment;
}

static bool paste(Flattener *flattener, int index) {
    Source *source = &flattener->sources[index];
    if (source->is_open)
        return true;
    if (ftell(flattener->out) > MAX_OUTPUT_BYTES)
        return note_set(flattener->error, "with its headers it is larger than %d MiB",
                        MAX_OUTPUT_BYTES >> 20);
    PLAIN_FREE char *text = plain_read(source->path, NULL);
    if (!text)
        return note_set(flattener->error, "%s: %s", source->path, strerror(errno));
    source->is_open = true;
    bool in_comment = false, is_sound = true;
    char *rest = plain_starts(text, "\xef\xbb\xbf") ? text + 3 : text;
    fprintf(flattener->out, "#ifndef CUDALINT_ONCE_%d\n", index);
    while (is_sound && rest && *rest) {
        const char *line = strsep(&rest, "\n");
        const char *pragma = in_comment ? NULL : directive(line, "pragma");
        const int header = in_comment ? NOT_A_SOURCE : included_source(flattener, line, index);
        const bool ends_open = ends_in_comment(line, in_comment);
        const bool is_once = pragma && plain_starts(pragma, "once");
        if (is_once)
            fprintf(flattener->out, "#define CUDALINT_ONCE_%d\n", index);
        else if (header != NOT_A_SOURCE)
            is_sound = paste(flattener, header);
        else
            fprintf(flattener->out, "%s\n", line);
        if (ends_open && (is_once || header != NOT_A_SOURCE))
            fputs("/*\n", flattener->out);
        in_comment = ends_open;
    }
    fputs("\n#endif\n", flattener->out);
    source->is_open = false;
    return is_sound;
}

static bool paste_named(Flattener *flattener, const char *file) {
    PLAIN_FREE char *path = resolve(flattener->root, file);
    const int index = source_at(flattener, path);
    if (index == NOT_A_SOURCE)
        fprintf(flattener->out, "#include \"%s\"\n", file);
    return index == NOT_A_SOURCE || paste(flattener, index);
}

static void write_macro(FILE *out, NvccFlag flag) {
    const int length = (int)strcspn(flag.value, "=");
    if (strcmp(flag.prefix, "-U") == 0)
        fprintf(out, "#undef %s\n", flag.value);
    else
        fprintf(out, "#define %.*s %s\n", length, flag.value,
                flag.value[length] ? flag.value + length + 1 : "1");
}

static bool paste_all(Flattener *flattener) {
    for (const char **word = flattener->unit->flags; *word; word++)
        if (nvcc_flag_read(*word).kind == NVCC_FLAG_MACRO)
            write_macro(flattener->out, nvcc_flag_read(*word));
    for (const char **word = flattener->unit->flags; *word; word++)
        if (nvcc_flag_read(*word).kind == NVCC_FLAG_INCLUDE &&
            !paste_named(flattener, nvcc_flag_read(*word).value))
            return false;
    return paste_named(flattener, flattener->unit->file);
}

bool flatten_unit(FILE *out, const Unit *unit, const char *root, Note *error) {
    const int count = (int)json_array_size(unit->sources);
    PLAIN_FREE Source *sources = plain_checked(calloc(count, sizeof *sources));
    for (int i = 0; i < count; i++)
        sources[i].path = resolve(root, member_text(json_array_get(unit->sources, i), "file"));
    const bool is_sound = paste_all(&(Flattener){out, unit, root, sources, count, error});
    for (int i = 0; i < count; i++)
        free(sources[i].path);
    return is_sound;
}
