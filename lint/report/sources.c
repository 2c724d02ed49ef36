// Reads source files and finds their lines.
#include "lint/report/sources.h"

#include <string.h>

typedef struct {
    GBytes *content; // NULL if unreadable
    GArray *starts;  // size_t: the offset of each line; NULL until one is asked for
} Source;

struct Sources {
    GHashTable *unsaved;
    GHashTable *files; // path -> Source
};

static void source_free(void *data) {
    Source *source = data;
    g_bytes_unref(source->content);
    g_clear_pointer(&source->starts, g_array_unref);
    g_free(source);
}

Sources *sources_new(GHashTable *unsaved) {
    Sources *sources = g_new0(Sources, 1);
    sources->unsaved = unsaved;
    sources->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free);
    return sources;
}

void sources_free(Sources *sources) {
    g_hash_table_unref(sources->files);
    g_free(sources);
}

static GBytes *read_content(const Sources *sources, const char *file) {
    GBytes *unsaved = sources->unsaved ? g_hash_table_lookup(sources->unsaved, file) : NULL;
    if (unsaved)
        return g_bytes_ref(unsaved);
    char *bytes = NULL;
    size_t size = 0;
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(file, &bytes, &size, NULL))
        return NULL;
    return g_bytes_new_take(bytes, size);
}

static Source *source_of(Sources *sources, const char *file) {
    Source *source = g_hash_table_lookup(sources->files, file);
    if (!source) {
        source = g_new0(Source, 1);
        source->content = read_content(sources, file);
        g_hash_table_insert(sources->files, g_strdup(file), source);
    }
    return source;
}

Text sources_text(Sources *sources, const char *file) {
    GBytes *content = source_of(sources, file)->content;
    Text text = {0};
    if (content)
        text.bytes = g_bytes_get_size(content) ? g_bytes_get_data(content, &text.size) : "";
    return text;
}

static const GArray *line_starts(Sources *sources, const char *file) {
    Source *source = source_of(sources, file);
    if (source->starts)
        return source->starts;
    const Text text = sources_text(sources, file);
    source->starts = g_array_new(false, false, sizeof(size_t));
    for (size_t at = 0; text.bytes && at <= text.size; at++) {
        const bool after_lone_return =
            at > 0 && text.bytes[at - 1] == '\r' && (at == text.size || text.bytes[at] != '\n');
        if (at == 0 || text.bytes[at - 1] == '\n' || after_lone_return)
            g_array_append_val(source->starts, at);
    }
    return source->starts;
}

Text sources_line(Sources *sources, const char *file, int line) {
    const GArray *starts = line_starts(sources, file);
    const Text text = sources_text(sources, file);
    if (!text.bytes || line < 1 || (unsigned)line > starts->len)
        return (Text){0};
    const size_t start = g_array_index(starts, size_t, line - 1);
    size_t end = (unsigned)line < starts->len ? g_array_index(starts, size_t, line) : text.size;
    while (end > start && (text.bytes[end - 1] == '\n' || text.bytes[end - 1] == '\r'))
        end--;
    return (Text){text.bytes + start, end - start};
}

void sources_locate(Sources *sources, const char *file, size_t offset, int *line, int *column) {
    const GArray *starts = line_starts(sources, file);
    unsigned low = 0;
    for (unsigned high = starts->len; high - low > 1;) {
        const unsigned middle = low + (high - low) / 2;
        if (g_array_index(starts, size_t, middle) <= offset)
            low = middle;
        else
            high = middle;
    }
    *line = (int)low + 1;
    *column = (int)(offset - g_array_index(starts, size_t, low)) + 1;
}

int sources_character_column(Sources *sources, const char *file, int line, int column) {
    const Text text = sources_line(sources, file, line);
    if (!text.bytes || column <= 1)
        return MAX(column, 1);
    g_autofree char *before = g_utf8_make_valid(text.bytes, (gssize)MIN(text.size, (size_t)column - 1));
    const bool has_mark = line == 1 && g_str_has_prefix(before, BYTE_ORDER_MARK);
    return (int)g_utf8_strlen(before, -1) + 1 - has_mark;
}
