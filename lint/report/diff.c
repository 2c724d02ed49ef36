// A unified diff of two texts that differ in a few lines. After a difference it takes up again at the nearest
// pair of equal lines, which is always right and, for small edits, the shortest.
#include "lint/report/edits.h"

#include <string.h>

enum { CONTEXT = 3 };

typedef struct {
    char sign; // ' ', '-' or '+'
    Text line;
} Row;

// Each keeps its line end.
static GArray *split_lines(Text text) {
    GArray *lines = g_array_new(false, false, sizeof(Text));
    for (const char *at = text.bytes, *end = at + text.size; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        const Text line = {at, (size_t)((newline ? newline + 1 : end) - at)};
        g_array_append_val(lines, line);
        at += line.size;
    }
    return lines;
}

// The two ends count as an equal pair.
static bool are_equal(const GArray *old, unsigned i, const GArray *new, unsigned j) {
    if (i >= old->len || j >= new->len)
        return i == old->len && j == new->len;
    const Text *a = &g_array_index(old, Text, i);
    const Text *b = &g_array_index(new, Text, j);
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static void add_rows(GArray *rows, char sign, const GArray *lines, unsigned *next, unsigned count) {
    for (; count > 0; count--)
        g_array_append_vals(rows, &(Row){sign, g_array_index(lines, Text, (*next)++)}, 1);
}

static GArray *align(const GArray *old, const GArray *new) {
    GArray *rows = g_array_new(false, false, sizeof(Row));
    for (unsigned i = 0, j = 0; i < old->len || j < new->len;) {
        unsigned distance = 0;
        unsigned removed = 0;
        while (!are_equal(old, i + removed, new, j + distance - removed)) {
            removed = removed < distance ? removed + 1 : 0;
            distance += removed == 0;
        }
        add_rows(rows, '-', old, &i, removed);
        add_rows(rows, '+', new, &j, distance - removed);
        if (i < old->len) {
            add_rows(rows, ' ', old, &i, 1);
            j++;
        }
    }
    return rows;
}

static bool is_near_change(const GArray *rows, unsigned index) {
    for (unsigned i = index - MIN(index, CONTEXT); i < MIN(rows->len, index + CONTEXT + 1); i++)
        if (g_array_index(rows, Row, i).sign != ' ')
            return true;
    return false;
}

static void append_name(const char *marker, const char *side, const char *name, GString *out) {
    g_autofree char *escaped = g_strescape(name, NULL);
    if (strcmp(escaped, name) != 0)
        g_string_append_printf(out, "%s \"%s/%s\"\n", marker, side, escaped);
    else // without the tab, patch ends a name at its first space
        g_string_append_printf(out, "%s %s/%s%s\n", marker, side, name, strchr(name, ' ') ? "\t" : "");
}

void append_diff(const char *name, Text before, Text after, GString *out) {
    g_autoptr(GArray) old = split_lines(before);
    g_autoptr(GArray) new = split_lines(after);
    g_autoptr(GArray) rows = align(old, new);
    append_name("---", "a", name, out);
    append_name("+++", "b", name, out);
    unsigned old_line = 1;
    unsigned new_line = 1;
    for (unsigned i = 0; i < rows->len; i++, old_line++, new_line++) {
        g_autoptr(GString) hunk = g_string_new(NULL);
        unsigned old_count = 0;
        unsigned new_count = 0;
        for (; i < rows->len && is_near_change(rows, i); i++) {
            const Row *row = &g_array_index(rows, Row, i);
            g_string_append_len(g_string_append_c(hunk, row->sign), row->line.bytes, (gssize)row->line.size);
            if (row->line.bytes[row->line.size - 1] != '\n')
                g_string_append(hunk, "\n\\ No newline at end of file\n");
            old_count += row->sign != '+';
            new_count += row->sign != '-';
        }
        if (hunk->len)
            g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n", old_line, old_count, new_line, new_count);
        g_string_append_len(out, hunk->str, (gssize)hunk->len);
        old_line += old_count;
        new_line += new_count;
    }
}
