// Reads device files: the built-in ones, then the user's. An entry that exists is updated field by field.
#include "device-db/device.h"

#include "device-db/fields.h"
#include "lint/support/embedded.h"
#include "lint/support/error.h"
#include "lint/support/files.h"
#include "lint/support/nearest.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };
#define MAX_LIMIT ((json_int_t)1 << 40)

#define AT(member) offsetof(Device, member)
const DeviceField device_fields[] = {
    {"warp_size", "warp size", AT(warp_size)},
    {"max_threads_per_block", "threads per block", AT(max_threads_per_block)},
    {"max_block_dim_x", "block x", AT(max_block[0])},
    {"max_block_dim_y", "block y", AT(max_block[1])},
    {"max_block_dim_z", "block z", AT(max_block[2])},
    {"max_grid_dim_x", "grid x", AT(max_grid[0])},
    {"max_grid_dim_y", "grid y", AT(max_grid[1])},
    {"max_grid_dim_z", "grid z", AT(max_grid[2])},
    {"shared_per_block_default_bytes", "shared bytes per block", AT(shared_default)},
    {"shared_per_block_optin_bytes", "shared bytes per block, opted in", AT(shared_opt_in)},
    {"shared_per_block_oversized_bytes", "shared bytes per block, oversized", NOT_IN_DEVICE},
    {"static_shared_a_target_cuda13_bytes", "static shared bytes, `a` target",
     AT(static_shared_arch_specific)},
    {"reserved_shared_per_block_bytes", "shared bytes reserved per block", AT(shared_reserved)},
    {"shared_per_sm_bytes", "shared bytes per SM", AT(shared_per_sm)},
    {"shared_alloc_unit_bytes", "shared allocation unit", AT(shared_unit)},
    {"constant_bytes", "constant bytes", AT(constant_bytes)},
    {"local_per_thread_bytes", "local bytes per thread", NOT_IN_DEVICE},
    {"max_kernel_param_bytes", "parameter bytes", NOT_IN_DEVICE},
    {"max_kernel_param_bytes_before_raise", "parameter bytes, older toolkits", NOT_IN_DEVICE},
    {"registers_per_thread", "registers per thread", AT(registers_per_thread)},
    {"registers_per_block", "registers per block", AT(registers_per_block)},
    {"registers_per_sm", "registers per SM", AT(registers_per_sm)},
    {"register_alloc_unit", "register allocation unit", AT(register_unit)},
    {"warp_alloc_granularity", "warp allocation unit", AT(warp_granularity)},
    {"max_threads_per_sm", "threads per SM", AT(max_threads_per_sm)},
    {"max_warps_per_sm", "warps per SM", AT(max_warps_per_sm)},
    {"max_blocks_per_sm", "blocks per SM", AT(max_blocks_per_sm)},
    {"max_cluster_size_portable", "blocks per cluster", AT(max_cluster)},
    {"max_cluster_size_non_portable", "blocks per cluster, non-portable", AT(max_cluster_non_portable)},
    {NULL, NULL, 0},
};

static const char *const capability_texts[] = {"compute_capability",
                                               "architecture",
                                               "register_alloc_scope",
                                               "kernel_param_raised_in_toolkit",
                                               "example",
                                               "source",
                                               "note",
                                               NULL};
static const char *const gpu_texts[] = {
    "name", "compute_capability", "alias", "architecture", "source", "note", NULL};
static const char *const file_keys[] = {"version", "notes", "capabilities", "gpus", NULL};

// The strings of a Device or Gpu belong to the JSON beside it.
typedef struct {
    Device device;
    json_t *json;
} DeviceEntry;

typedef struct {
    Gpu gpu;
    json_t *json;
} GpuEntry;

struct DeviceDb {
    GPtrArray *devices; // DeviceEntry
    GPtrArray *gpus;    // GpuEntry
};

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static bool is_numeric_key(const char *key) {
    for (const DeviceField *field = device_fields; field->key; field++)
        if (strcmp(field->key, key) == 0)
            return true;
    return false;
}

static bool refuse_key(const char *key, const char *const *texts, bool has_numbers, GError **error) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (; *texts; texts++)
        g_ptr_array_add(keys, (char *)*texts);
    for (const DeviceField *field = device_fields; has_numbers && field->key; field++)
        g_ptr_array_add(keys, (char *)field->key);
    g_autofree char *nearest = nearest_names(key, keys, 1);
    return lint_fail(error, "unknown field '%s'; did you mean '%s'?", key, nearest);
}

static bool check_entry(json_t *entry, const char *const *texts, bool has_numbers, GError **error) {
    const char *key;
    json_t *value;
    json_object_foreach(entry, key, value) {
        const bool is_text = g_strv_contains(texts, key);
        if (!is_text && !(has_numbers && is_numeric_key(key)))
            return refuse_key(key, texts, has_numbers, error);
        if (json_is_null(value))
            continue;
        if (is_text && !json_is_string(value))
            return lint_fail(error, "'%s' must be a string", key);
        const json_int_t number = json_is_integer(value) ? json_integer_value(value) : -1;
        if (!is_text && (number < 0 || number > MAX_LIMIT))
            return lint_fail(error, "'%s' must be null or a whole number from 0 to 2^40", key);
    }
    return text_of(entry, "compute_capability") || lint_fail(error, "'compute_capability' is missing");
}

static DeviceEntry *find_device(const DeviceDb *db, const char *name) {
    for (guint i = 0; i < db->devices->len; i++) {
        DeviceEntry *entry = db->devices->pdata[i];
        if (strcmp(entry->device.name, name) == 0)
            return entry;
    }
    return NULL;
}

static void fill_device(Device *device, const json_t *json) {
    char *dot;
    const char *architecture = text_of(json, "architecture");
    device->name = text_of(json, "compute_capability");
    device->major = (int)strtol(device->name, &dot, 10);
    device->minor = dot[1] - '0';
    device->architecture = architecture ? architecture : "";
    device->example = text_of(json, "example");
    device->registers_per_warp = g_strcmp0(text_of(json, "register_alloc_scope"), "block") != 0;
    for (const DeviceField *field = device_fields; field->key; field++) {
        const json_t *value = json_object_get(json, field->key);
        const int64_t limit = json_is_integer(value) ? json_integer_value(value) : LIMIT_UNKNOWN;
        if (field->offset != NOT_IN_DEVICE)
            memcpy((char *)device + field->offset, &limit, sizeof limit);
    }
}

static bool is_capability_name(const char *name) {
    const size_t digits = strspn(name, "0123456789");
    return digits >= 1 && digits <= 2 && name[0] != '0' && name[digits] == '.' &&
           g_ascii_isdigit(name[digits + 1]) && !name[digits + 2];
}

static bool add_capability(DeviceDb *db, json_t *json, GError **error) {
    if (!check_entry(json, capability_texts, true, error))
        return false;
    const char *name = text_of(json, "compute_capability");
    const char *scope = text_of(json, "register_alloc_scope");
    if (!is_capability_name(name))
        return lint_fail(error, "'%s' is not a compute capability such as \"9.0\"", name);
    if (scope && strcmp(scope, "warp") != 0 && strcmp(scope, "block") != 0)
        return lint_fail(error, "'register_alloc_scope' must be \"warp\" or \"block\"");
    DeviceEntry *entry = find_device(db, name);
    if (!entry) {
        entry = g_new0(DeviceEntry, 1);
        entry->json = json_object();
        g_ptr_array_add(db->devices, entry);
    }
    json_object_update(entry->json, json);
    fill_device(&entry->device, entry->json);
    return true;
}

static GpuEntry *find_gpu(const DeviceDb *db, const char *name) {
    for (guint i = 0; i < db->gpus->len; i++) {
        GpuEntry *entry = db->gpus->pdata[i];
        if (g_ascii_strcasecmp(entry->gpu.name, name) == 0)
            return entry;
    }
    return NULL;
}

static bool add_gpu(DeviceDb *db, json_t *json, GError **error) {
    if (!check_entry(json, gpu_texts, false, error))
        return false;
    const char *name = text_of(json, "name");
    const char *capability = text_of(json, "compute_capability");
    const DeviceEntry *device = find_device(db, capability);
    if (!name)
        return lint_fail(error, "'name' is missing");
    if (!device)
        return lint_fail(error, "compute capability '%s' has no entry", capability);
    GpuEntry *entry = find_gpu(db, name);
    if (!entry) {
        entry = g_new0(GpuEntry, 1);
        entry->json = json_object();
        g_ptr_array_add(db->gpus, entry);
    }
    json_object_update(entry->json, json);
    entry->gpu = (Gpu){name, text_of(entry->json, "alias"), &device->device};
    return true;
}

static bool add_each(DeviceDb *db, const json_t *file, const char *key,
                     bool (*add)(DeviceDb *, json_t *, GError **), GError **error) {
    const json_t *list = json_object_get(file, key);
    if (list && !json_is_array(list))
        return lint_fail(error, "'%s' must be a list", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!add(db, json_array_get(list, i), error)) {
            g_prefix_error(error, "%s[%zu]: ", key, i);
            return false;
        }
    }
    return true;
}

static int by_capability(const void *a, const void *b) {
    const Device *left = *(const Device *const *)a;
    const Device *right = *(const Device *const *)b;
    return device_number(left) - device_number(right);
}

static bool add_file(DeviceDb *db, json_t *file, GError **error) {
    const json_int_t version = json_integer_value(json_object_get(file, "version"));
    if (version < 1)
        return lint_fail(error, "not a device file: it has no \"version\": %d", FORMAT_VERSION);
    if (version > FORMAT_VERSION)
        return lint_fail(error, "version %lld needs a newer cudalint; this one reads version %d", version,
                         FORMAT_VERSION);
    const char *key;
    json_t *value;
    json_object_foreach(file, key, value) {
        if (!g_strv_contains(file_keys, key))
            return refuse_key(key, file_keys, false, error);
    }
    const bool added = add_each(db, file, "capabilities", add_capability, error) &&
                       add_each(db, file, "gpus", add_gpu, error);
    g_ptr_array_sort(db->devices, by_capability);
    return added;
}

bool device_db_load(DeviceDb *db, const char *path, GError **error) {
    json_auto_t *file = read_json_file(path, error);
    if (!file)
        return false;
    if (add_file(db, file, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

static void free_device(void *entry) {
    json_decref(((DeviceEntry *)entry)->json);
    g_free(entry);
}

static void free_gpu(void *entry) {
    json_decref(((GpuEntry *)entry)->json);
    g_free(entry);
}

static void add_built_in(DeviceDb *db, const char *path) {
    g_autoptr(GError) error = NULL;
    json_auto_t *file = json_loads(embedded_find(path)->text, 0, NULL);
    if (!add_file(db, file, &error))
        g_error("%s: %s", path, error->message);
}

DeviceDb *device_db_new(void) {
    DeviceDb *db = g_new0(DeviceDb, 1);
    db->devices = g_ptr_array_new_with_free_func(free_device);
    db->gpus = g_ptr_array_new_with_free_func(free_gpu);
    add_built_in(db, "device-db/limits.json");
    add_built_in(db, "device-db/gpus.json");
    return db;
}

void device_db_free(DeviceDb *db) {
    if (!db)
        return;
    g_ptr_array_unref(db->devices);
    g_ptr_array_unref(db->gpus);
    g_free(db);
}

const GPtrArray *device_db_devices(const DeviceDb *db) {
    return db->devices;
}

const GPtrArray *device_db_gpus(const DeviceDb *db) {
    return db->gpus;
}

int device_number(const Device *device) {
    return (device->major * 10) + device->minor;
}

static bool is_among(const Device *device, const GArray *targets) {
    for (guint i = 0; targets && i < targets->len; i++)
        if (g_array_index(targets, Target, i).device == device)
            return true;
    return !targets;
}

json_t *device_db_to_json(const DeviceDb *db, const GArray *targets) {
    json_t *capabilities = json_array();
    json_t *gpus = json_array();
    for (guint i = 0; i < db->devices->len; i++) {
        const DeviceEntry *entry = db->devices->pdata[i];
        if (is_among(&entry->device, targets))
            json_array_append_new(capabilities, json_copy(entry->json));
    }
    for (guint i = 0; i < db->gpus->len; i++) {
        const GpuEntry *entry = db->gpus->pdata[i];
        if (is_among(entry->gpu.device, targets))
            json_array_append_new(gpus, json_copy(entry->json));
    }
    return json_pack("{si so so}", "version", FORMAT_VERSION, "capabilities", capabilities, "gpus", gpus);
}
