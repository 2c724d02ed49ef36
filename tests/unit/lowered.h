// Lowers source text, for the test_lower_*.c suites. They use the built-in declarations, or the toolkit that
// CUDA_PATH names.
#pragma once

#include "lint/front/front.h"
#include "lint/ir/dump.h"
#include "tests/unit/suite.h"

#include <string.h>

// `expected` is part of the dump of `source`, with its lines joined and dim3's conversions cut short.
typedef struct {
    const char *source, *expected;
} Example;

static inline void add_buffer(LintJob *job, const char *path, const char *text) {
    g_hash_table_insert(job->unsaved, g_strdup(path), g_bytes_new(text, strlen(text)));
}

// The source may include `header` as "header.cuh". That and `flag` may be NULL.
static inline const IrUnit *lowered_with(Arena *arena, const char *source, const char *header,
                                         const char *flag) {
    g_autoptr(LintJob) job = lint_job_new(BINARY_DIR "/source.cu");
    job->cuda_path = g_strdup(g_getenv("CUDA_PATH"));
    job->cache_dir = g_strdup(BINARY_DIR "/lower-cache");
    g_ptr_array_add(job->flags, g_strdup("-std=c++17"));
    if (flag)
        g_ptr_array_add(job->flags, g_strdup(flag));
    job->unsaved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    add_buffer(job, job->path, source);
    if (header)
        add_buffer(job, BINARY_DIR "/header.cuh", header);
    const DeviceDb *devices = arena_own(arena, device_db_new(), (GDestroyNotify)device_db_free);
    ck_assert(device_db_resolve(devices, "sm_90", job->targets, NULL));
    g_autoptr(Front) front = front_new();
    g_autoptr(Report) report = report_new();
    g_autoptr(GError) error = NULL;
    const IrProgram *program = front_read(front, job, arena, report, &error);
    ck_assert_msg(program, "%s", error->message);
    return program->host;
}

static inline const IrUnit *lowered(Arena *arena, const char *source) {
    return lowered_with(arena, source, NULL, NULL);
}

static inline const char *shortened(Arena *arena, char *dump) {
    g_auto(GStrv) lines = g_strsplit(arena_own(arena, dump, g_free), "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "%s ", g_strstrip(*line));
    g_string_replace(text, "<unsigned int>", "u", 0);
    g_string_replace(text, ", u(1), u(1))", ")", 0);
    g_string_replace(text, "dim3::dim3", "dim3", 0);
    return arena_strdup(arena, text->str);
}

static inline void check_contains(const char *text, const char *expected) {
    ck_assert_msg(strstr(text, expected), "expected\n  %s\nin\n  %.3000s", expected, text);
}

static inline void check_example(const char *preamble, Example example) {
    g_autoptr(Arena) arena = arena_new();
    const IrUnit *unit = lowered(arena, arena_printf(arena, "%s\n%s\n", preamble, example.source));
    check_contains(shortened(arena, ir_dump_unit(unit)), example.expected);
}

static inline const IrFunction *function_named(const IrUnit *unit, const char *display) {
    const IrFunction *found = NULL;
    for (guint i = 0; i < unit->functions->len; i++)
        if (strcmp(((const IrFunction *)unit->functions->pdata[i])->display, display) == 0)
            found = unit->functions->pdata[i];
    ck_assert_msg(found, "no function %s", display);
    return found;
}

// The expression that is statement `index` of the function `f`.
static inline const IrExpr *statement_of_f(const IrUnit *unit, int index) {
    const IrStmt *body = function_named(unit, "f")->body;
    ck_assert_int_lt(index, body->child_count);
    ck_assert_ptr_nonnull(body->children[index]->expr);
    return body->children[index]->expr;
}
