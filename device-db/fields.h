// The numeric fields of a capability's entry, for the reader and the listing.
#pragma once

#include <stddef.h>

// The offset of a field that is kept and listed, but that no rule reads.
enum { NOT_IN_DEVICE = 0 };

typedef struct {
    const char *key;
    const char *label;
    size_t offset; // of an int64_t in Device
} DeviceField;

// Ends with an entry whose key is NULL.
extern const DeviceField device_fields[];
