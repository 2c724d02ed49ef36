// A .cudalint.yaml. It gives settings that can be used, or an error that names the file.
#include "tests/fuzz/fuzz.h"

#include "lint/project/config.h"
#include "lint/project/job.h"

#define FILE_NAME "/project/" CONFIG_NAME

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static DeviceDb *devices;
    if (!devices)
        devices = device_db_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings = config_parse(FILE_NAME, (const char *)data, size, devices, &error);
    if (!settings) {
        g_assert_true(g_str_has_prefix(error->message, FILE_NAME ":"));
        return 0;
    }
    g_assert_no_error(error);
    g_assert_cmpint(settings->max_size, >, 0);
    for (unsigned i = 0; i < settings->assumptions->len; i++) {
        const Assumption *assumption = &g_array_index(settings->assumptions, Assumption, i);
        g_assert_cmpint(assumption->min, <=, assumption->max);
    }
    settings_excludes(settings, "/project/third_party/a/a/a/a/a/a/a/a/kernel.cu");
    return 0;
}
