// Words the limits of a file's targets.
#include "lint/lsp/limits.h"

#include "lint/project/job.h"

#include <inttypes.h>

static void append_limit(GString *out, const char *before, int64_t limit) {
    g_string_append(out, before);
    if (limit == LIMIT_UNKNOWN)
        g_string_append_c(out, '?');
    else
        g_string_append_printf(out, "%" PRId64, limit);
}

static char *figures_of(const Device *device) {
    GString *out = g_string_new(NULL);
    append_limit(out, "\n  block: ", device->max_threads_per_block);
    for (int axis = 0; axis < 3; axis++)
        append_limit(out, axis ? ", " : " threads, within (", device->max_block[axis]);
    for (int axis = 0; axis < 3; axis++)
        append_limit(out, axis ? ", " : ")\n  grid: (", device->max_grid[axis]);
    append_limit(out, ")\n  shared bytes without an opt-in: ", device->shared_default);
    return g_string_free(out, false);
}

char *describe_limits(const GPtrArray *jobs) {
    g_autoptr(GPtrArray) devices = g_ptr_array_new();
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func(g_free);
    for (unsigned j = 0; j < jobs->len; j++) {
        const GArray *targets = ((const LintJob *)jobs->pdata[j])->targets;
        for (unsigned t = 0; t < targets->len; t++) {
            const Device *device = g_array_index(targets, Target, t).device;
            if (g_ptr_array_find(devices, device, NULL))
                continue;
            g_ptr_array_add(devices, (void *)device);
            g_ptr_array_add(figures, figures_of(device));
        }
    }
    GString *out = g_string_new(NULL);
    for (unsigned i = 0, first = 0; i < devices->len; i++) {
        if (g_ptr_array_find_with_equal_func(figures, figures->pdata[i], g_str_equal, &first) && first < i)
            continue;
        for (unsigned same = i; same < devices->len; same++)
            if (g_str_equal(figures->pdata[same], figures->pdata[i]))
                g_string_append_printf(out, "%s%s", same == i ? "limits on " : ", ",
                                       ((const Device *)devices->pdata[same])->name);
        g_string_append_printf(out, "%s\n", (const char *)figures->pdata[i]);
    }
    return g_string_free(out, false);
}
