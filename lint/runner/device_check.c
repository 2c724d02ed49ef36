// Compares each limit twice where it can: with the driver's attribute, and by a launch at the limit, which
// must run, and one past it, which must not.
#include "lint/runner/device_check.h"

#include "lint/runner/output.h"
#include "lint/support/embedded.h"

#include <errno.h>
#include <string.h>

enum { UNKNOWN = -1, NO_ATTRIBUTE = 0, DEVICE_FILE_VERSION = 1, MAX_CLUSTER_TRIED = 64 };

typedef enum {
    PROBE_NONE,
    PROBE_THREADS,
    PROBE_BLOCK,
    PROBE_GRID,
    PROBE_SHARED,
    PROBE_OPT_IN,
    PROBE_CONSTANT,
    PROBE_CLUSTER,
    PROBE_WIDE_CLUSTER,
} Probe;

typedef struct {
    const char *key;
    int attribute;
    Probe probe;
    int axis;
} Limit;

static const Limit limits[] = {
    {"warp_size", GPU_WARP_SIZE, PROBE_NONE, 0},
    {"max_threads_per_block", GPU_MAX_THREADS, PROBE_THREADS, 0},
    {"max_block_dim_x", GPU_MAX_BLOCK_X, PROBE_BLOCK, 0},
    {"max_block_dim_y", GPU_MAX_BLOCK_X + 1, PROBE_BLOCK, 1},
    {"max_block_dim_z", GPU_MAX_BLOCK_X + 2, PROBE_BLOCK, 2},
    {"max_grid_dim_x", GPU_MAX_GRID_X, PROBE_GRID, 0},
    {"max_grid_dim_y", GPU_MAX_GRID_X + 1, PROBE_GRID, 1},
    {"max_grid_dim_z", GPU_MAX_GRID_X + 2, PROBE_GRID, 2},
    {"shared_per_block_default_bytes", GPU_SHARED_DEFAULT, PROBE_SHARED, 0},
    {"shared_per_block_optin_bytes", GPU_SHARED_OPT_IN, PROBE_OPT_IN, 0},
    {"shared_per_sm_bytes", GPU_SHARED_PER_SM, PROBE_NONE, 0},
    {"reserved_shared_per_block_bytes", GPU_SHARED_RESERVED, PROBE_NONE, 0},
    {"constant_bytes", GPU_CONSTANT_BYTES, PROBE_CONSTANT, 0},
    {"registers_per_block", GPU_REGISTERS_PER_BLOCK, PROBE_NONE, 0},
    {"registers_per_sm", GPU_REGISTERS_PER_SM, PROBE_NONE, 0},
    {"max_threads_per_sm", GPU_THREADS_PER_SM, PROBE_NONE, 0},
    {"max_warps_per_sm", GPU_THREADS_PER_SM, PROBE_NONE, 0},
    {"max_blocks_per_sm", GPU_BLOCKS_PER_SM, PROBE_NONE, 0},
    {"max_cluster_size_portable", NO_ATTRIBUTE, PROBE_CLUSTER, 0},
    {"max_cluster_size_non_portable", NO_ATTRIBUTE, PROBE_WIDE_CLUSTER, 0},
};

// A number of threads as two axes, so that it is not the limit of one axis that refuses them.
static void spread_threads(uint32_t threads, uint32_t block[3]) {
    uint32_t factor = 2;
    while (factor < threads && threads % factor != 0)
        factor++;
    block[0] = factor < threads ? threads / factor : threads;
    block[1] = factor < threads ? factor : 1;
}

static Shape probe_shape(const Limit *limit, uint32_t value) {
    Shape shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .shared_opt_in = NO_OPT_IN};
    const Probe probe = limit->probe;
    if (probe == PROBE_THREADS)
        spread_threads(value, shape.block);
    if (probe == PROBE_BLOCK || probe == PROBE_GRID)
        (probe == PROBE_BLOCK ? shape.block : shape.grid)[limit->axis] = value;
    if (probe == PROBE_SHARED || probe == PROBE_OPT_IN)
        shape.shared_bytes = value;
    if (probe == PROBE_OPT_IN)
        shape.shared_opt_in = (int)value;
    if (probe == PROBE_CLUSTER || probe == PROBE_WIDE_CLUSTER) {
        shape.grid[0] = value;
        memcpy(shape.cluster, shape.grid, sizeof shape.cluster);
        shape.non_portable_cluster = probe == PROBE_WIDE_CLUSTER;
    }
    return shape;
}

static bool runs(const Driver *driver, const Limit *limit, int64_t value) {
    CuModule *module = NULL;
    if (value > UINT32_MAX ||
        driver_load_idle(driver, limit->probe == PROBE_CONSTANT ? value : 1, &module) != CU_OK)
        return false;
    CuFunction *function = NULL;
    const Shape shape = probe_shape(limit, (uint32_t)value);
    const bool ran = driver->cuModuleGetFunction(&function, module, IDLE_KERNEL) == CU_OK &&
                     driver_launch(driver, function, &shape, NULL) == CU_OK &&
                     driver->cuStreamSynchronize(NULL) == CU_OK;
    driver->cuModuleUnload(module);
    return ran;
}

static int64_t measure(const Driver *driver, const Limit *limit) {
    if (limit->attribute != NO_ATTRIBUTE) {
        const int value = driver_attribute(driver, limit->attribute);
        const bool in_warps = strcmp(limit->key, "max_warps_per_sm") == 0;
        return in_warps ? value / driver_attribute(driver, GPU_WARP_SIZE) : value;
    }
    // No attribute gives a cluster's size.
    int size = 0;
    while (driver_attribute(driver, GPU_HAS_CLUSTERS) > 0 && size < MAX_CLUSTER_TRIED &&
           runs(driver, limit, size + 1))
        size++;
    return size;
}

static json_t *known_or_null(int64_t value) {
    return value == UNKNOWN ? json_null() : json_integer(value);
}

static json_t *compare(const Driver *driver, const Limit *limit, const json_t *entry) {
    const json_t *member = json_object_get(entry, limit->key);
    const int64_t stated = json_is_integer(member) ? json_integer_value(member) : UNKNOWN;
    const int64_t measured = measure(driver, limit), tried = stated == UNKNOWN ? measured : stated;
    json_t *row = json_pack("{ss so so}", "field", limit->key, "database", known_or_null(stated), "gpu",
                            known_or_null(measured));
    // The database leaves out what does not apply, such as reserved shared memory where there is none.
    bool agrees = stated == measured || (stated == UNKNOWN && measured == 0);
    if (limit->probe != PROBE_NONE && tried > 0) {
        const bool at_limit = runs(driver, limit, tried), past_limit = runs(driver, limit, tried + 1);
        json_object_set_new(row, "runs_at_limit", json_boolean(at_limit));
        json_object_set_new(row, "runs_past_limit", json_boolean(past_limit));
        agrees &= at_limit && !past_limit;
    }
    json_object_set_new(row, "agrees", json_boolean(agrees));
    return row;
}

static void merge_entry(json_t *entry, const json_t *file, const char *capability) {
    const json_t *list = json_object_get(file, "capabilities");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(member_text(json_array_get(list, i), "compute_capability"), capability) == 0)
            json_object_update(entry, json_array_get(list, i));
}

static bool merge_user_file(json_t *entry, const char *path, const char *capability, Note *error) {
    PLAIN_FREE char *text = plain_read(path, NULL);
    if (!text)
        return note_set(error, "%s: %s", path, strerror(errno));
    json_error_t fault;
    json_auto_t *file = json_loads(text + strspn(text, "\xef\xbb\xbf"), 0, &fault);
    if (!file)
        return note_set(error, "%s: line %d, column %d: %s", path, fault.line, fault.column, fault.text);
    if (json_integer_value(json_object_get(file, "version")) != DEVICE_FILE_VERSION)
        return note_set(error, "%s: this cudalint-run reads device files of version %d only", path,
                        DEVICE_FILE_VERSION);
    merge_entry(entry, file, capability);
    return true;
}

static bool write_entry(const char *path, const Driver *driver, const json_t *rows, Note *error) {
    json_t *entry = json_pack("{ss ss ss}", "compute_capability", driver->capability, "example", driver->name,
                              "source", "measured by cudalint-run --check-device");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_object_set(entry, member_text(row, "field"), json_object_get(row, "gpu"));
    }
    json_auto_t *file =
        json_pack("{si s[o] s[{ss ss}]}", "version", DEVICE_FILE_VERSION, "capabilities", entry, "gpus",
                  "name", driver->name, "compute_capability", driver->capability);
    // Never over a file that exists: it may hold the entries of other GPUs.
    FILE *stream = fopen(path, "wxe");
    if (stream) {
        json_dumpf(file, stream, JSON_INDENT(2));
        fputc('\n', stream);
    }
    return (stream && plain_close(stream)) || note_set(error, "cannot write %s: %s", path, strerror(errno));
}

static void print_cell(const json_t *number) {
    if (json_is_integer(number))
        printf(" %11lld", json_integer_value(number));
    else
        printf(" %11s", "-");
}

static const char *launch_word(const json_t *ran) {
    return !ran ? "" : json_is_true(ran) ? "runs" : "refused";
}

static void print_rows(const Driver *driver, const json_t *rows, size_t agreeing, bool has_entry) {
    printf("%-32s %11s %11s  %-9s %s\n", "field", "database", "GPU", "at limit", "one past");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("%-32s", member_text(row, "field"));
        print_cell(json_object_get(row, "database"));
        print_cell(json_object_get(row, "gpu"));
        printf("  %-9s %-9s %s\n", launch_word(json_object_get(row, "runs_at_limit")),
               launch_word(json_object_get(row, "runs_past_limit")),
               json_is_true(json_object_get(row, "agrees")) ? "agrees" : "DIFFERS");
    }
    printf("%s (%s): ", driver->name, driver->capability);
    if (has_entry)
        printf("%zu of %zu fields agree\n", agreeing, json_array_size(rows));
    else
        puts("the database lacks it; --write-entry FILE writes an entry for --device-db");
}

int device_check_run(const RunOptions *options) {
    Driver driver;
    Note error;
    if (!driver_open(&driver, options->device, &error) || !driver_enter(&driver, &error))
        return print_trouble(&error);
    json_auto_t *built_in = json_loads(embedded_find("device-db/limits.json")->text, 0, NULL);
    json_auto_t *entry = json_object();
    merge_entry(entry, built_in, driver.capability);
    if (options->device_db && !merge_user_file(entry, options->device_db, driver.capability, &error))
        return print_trouble(&error);

    json_auto_t *rows = json_array();
    size_t agreeing = 0;
    for (size_t i = 0; i < PLAIN_COUNT(limits); i++) {
        print_progress("checking", i, PLAIN_COUNT(limits));
        json_t *row = compare(&driver, &limits[i], entry);
        agreeing += json_is_true(json_object_get(row, "agrees"));
        json_array_append_new(rows, row);
    }
    print_progress("checking", PLAIN_COUNT(limits), PLAIN_COUNT(limits));
    if (options->as_json) {
        json_auto_t *document =
            json_pack("{si so sO}", "version", 1, "gpu", describe_gpu(&driver), "fields", rows);
        json_dumpf(document, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        print_rows(&driver, rows, agreeing, json_object_size(entry) > 0);
    }
    if (options->entry_file && !write_entry(options->entry_file, &driver, rows, &error))
        return print_trouble(&error);
    return agreeing == PLAIN_COUNT(limits) ? EXIT_CLEAN : EXIT_FINDINGS;
}
