// How many blocks of a launch fit on one multiprocessor.
#pragma once

#include "device-db/device.h"

typedef struct {
    int64_t blocks; // LIMIT_UNKNOWN where the device's figures are missing
    int64_t warps;
    int percent;
    const char *limited_by; // "threads", "blocks", "shared memory" or "registers"
} Occupancy;

// `registers` is for each thread, or LIMIT_UNKNOWN. `shared_bytes` is static plus dynamic.
Occupancy occupancy_of(const Device *device, int64_t threads, int64_t shared_bytes, int64_t registers);
// The largest block that a kernel of so many registers can launch with, or LIMIT_UNKNOWN.
int64_t occupancy_max_threads(const Device *device, int64_t registers);
