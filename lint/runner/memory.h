// A trial's buffers on the GPU.
#pragma once

#include "lint/runner/driver.h"
#include "lint/runner/plan.h"

typedef struct {
    CuAddress base, start; // of the allocation, and of the buffer in it
    int64_t size;
} Region;

typedef struct {
    const Driver *driver;
    const Trial *trial;
    const Launch *launch;
    Region regions[MAX_BUFFERS];
    int count;
} Memory;

// Allocates and fills the buffers, and marks the watched bytes. After a failure the process should end.
bool memory_open(Memory *memory, const Driver *driver, const Trial *trial, const Launch *launch, Note *error);
bool memory_read_watch(const Memory *memory, bool *changed, Note *error);
void memory_close(Memory *memory);
