// The text of `cudalint devices`.
#include "device-db/device.h"

#include "device-db/fields.h"

#include <inttypes.h>

enum { LABEL_WIDTH = 35, COLUMN_WIDTH = 11 };

static void append_limit(GString *text, int64_t limit) {
    if (limit == LIMIT_UNKNOWN)
        g_string_append_printf(text, " %*s", COLUMN_WIDTH, "-");
    else
        g_string_append_printf(text, " %*" PRId64, COLUMN_WIDTH, limit);
}

static void append_table(GString *text, const GPtrArray *devices) {
    static const char *const headings[] = {"threads", "grid x", "shared", "opted in", "cluster"};
    g_string_append_printf(text, "%-10s %-12s", "capability", "architecture");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        g_string_append_printf(text, " %*s", COLUMN_WIDTH, headings[i]);
    g_string_append(text, "  example\n");
    for (guint i = 0; i < devices->len; i++) {
        const Device *device = devices->pdata[i];
        g_string_append_printf(text, "%-10s %-12s", device->name, device->architecture);
        append_limit(text, device->max_threads_per_block);
        append_limit(text, device->max_grid[0]);
        append_limit(text, device->shared_default);
        append_limit(text, device->shared_opt_in);
        append_limit(text, device->max_cluster);
        g_string_append_printf(text, "  %s\n", device->example ? device->example : "-");
    }
}

static void append_remark(GString *text, const json_t *entry, const char *key) {
    const char *remark = json_string_value(json_object_get(entry, key));
    if (remark)
        g_string_append_printf(text, "  %s: %s\n", key, remark);
}

static void append_entry(GString *text, const json_t *entry, const json_t *gpus) {
    const json_t *capability = json_object_get(entry, "compute_capability");
    g_string_append_printf(text, "compute capability %s\n", json_string_value(capability));
    append_remark(text, entry, "architecture");
    for (const DeviceField *field = device_fields; field->key; field++) {
        const json_t *value = json_object_get(entry, field->key);
        if (json_is_integer(value))
            g_string_append_printf(text, "  %-*s %*lld\n", LABEL_WIDTH, field->label, COLUMN_WIDTH,
                                   json_integer_value(value));
    }
    int listed = 0;
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        if (json_equal(json_object_get(gpu, "compute_capability"), capability))
            g_string_append_printf(
                text, "%s%s", listed++ ? ", " : "  GPUs: ", json_string_value(json_object_get(gpu, "name")));
    }
    g_string_append(text, listed ? "\n" : "");
    append_remark(text, entry, "source");
    append_remark(text, entry, "note");
}

char *device_db_to_text(const DeviceDb *db, const GArray *targets) {
    GString *text = g_string_new(NULL);
    if (!targets) {
        append_table(text, device_db_devices(db));
        return g_string_free(text, FALSE);
    }
    json_auto_t *file = device_db_to_json(db, targets);
    const json_t *entries = json_object_get(file, "capabilities");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        g_string_append(text, i ? "\n" : "");
        append_entry(text, json_array_get(entries, i), json_object_get(file, "gpus"));
    }
    return g_string_free(text, FALSE);
}
