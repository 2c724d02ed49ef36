// .cudalint.yaml.
#pragma once

#include "device-db/device.h"
#include "lint/project/settings.h"

#define CONFIG_NAME ".cudalint.yaml"

// `path` is absolute. An error comes as "path:line:column: cause".
Settings *config_load(const char *path, const DeviceDb *devices, GError **error);
Settings *config_parse(const char *path, const char *text, size_t size, const DeviceDb *devices,
                       GError **error);
