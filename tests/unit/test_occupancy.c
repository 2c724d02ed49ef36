// The occupancy model against known cases, and against the toolkit's own calculator where there is one.
#include "device-db/occupancy.h"
#include "tests/unit/suite.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#define HAS_CALCULATOR
#endif

static const Device *device_named(const DeviceDb *db, const char *name) {
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(Target));
    ck_assert(device_db_resolve(db, name, targets, NULL));
    return g_array_index(targets, Target, 0).device;
}

static const struct {
    const char *gpu;
    int64_t threads, shared, registers, blocks;
    int percent;
    const char *limited_by;
} cases[] = {
    {"1.3", 256, 2048, LIMIT_UNKNOWN, 4, 100, "threads"},
    {"5.0", 256, 20480, LIMIT_UNKNOWN, 3, 37, "shared memory"},
    {"1.3", 256, 0, 20, 3, 75, "registers"},
    {"9.0", 32, 0, LIMIT_UNKNOWN, 32, 50, "blocks"},
    {"9.0", 512, 0, 126, 1, 25, "registers"},
    {"9.0", 513, 0, 126, 0, 0, "registers"},
    {"9.0", 128, 232448, LIMIT_UNKNOWN, 1, 6, "shared memory"},
    {"9.0", 128, INT64_MAX, LIMIT_UNKNOWN, 0, 0, "shared memory"},
    {"9.0", 1025, 0, LIMIT_UNKNOWN, 0, 0, "threads"},
    {"10.7", 256, 0, 32, LIMIT_UNKNOWN, 0, "threads"},
};

START_TEST(known_cases) {
    g_autoptr(DeviceDb) db = device_db_new();
    const Occupancy found = occupancy_of(device_named(db, cases[_i].gpu), cases[_i].threads, cases[_i].shared,
                                         cases[_i].registers);
    ck_assert_int_eq(found.blocks, cases[_i].blocks);
    ck_assert_int_eq(found.percent, cases[_i].percent);
    ck_assert_str_eq(found.limited_by, cases[_i].limited_by);
}
END_TEST

START_TEST(largest_block_for_a_register_count) {
    g_autoptr(DeviceDb) db = device_db_new();
    ck_assert_int_eq(occupancy_max_threads(device_named(db, "9.0"), 126), 512);
    ck_assert_int_eq(occupancy_max_threads(device_named(db, "9.0"), 64), 1024);
    ck_assert_int_eq(occupancy_max_threads(device_named(db, "9.0"), LIMIT_UNKNOWN), LIMIT_UNKNOWN);
    ck_assert_int_eq(occupancy_max_threads(device_named(db, "10.7"), 126), LIMIT_UNKNOWN);
}
END_TEST

#ifdef HAS_CALCULATOR
// -1 for a device that this toolkit does not know.
static int toolkit_blocks(const Device *device, int threads, int shared, int registers) {
    const cudaOccDeviceProp properties = {
        .computeMajor = device->major,
        .computeMinor = device->minor,
        .maxThreadsPerBlock = (int)device->max_threads_per_block,
        .maxThreadsPerMultiprocessor = (int)device->max_threads_per_sm,
        .regsPerBlock = (int)device->registers_per_block,
        .regsPerMultiprocessor = (int)device->registers_per_sm,
        .warpSize = (int)device->warp_size,
        .sharedMemPerBlock = (size_t)device->shared_default,
        .sharedMemPerMultiprocessor = (size_t)device->shared_per_sm,
        .numSms = 1,
        .sharedMemPerBlockOptin = (size_t)device->shared_opt_in,
        .reservedSharedMemPerBlock = (size_t)device->shared_reserved,
    };
    const cudaOccFuncAttributes attributes = {.maxThreadsPerBlock = properties.maxThreadsPerBlock,
                                              .numRegs = registers,
                                              .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                              .maxDynamicSharedSizeBytes = (size_t)shared,
                                              .numBlockBarriers = 1};
    const cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state, threads,
                                                (size_t)shared))
        return -1;
    return result.activeBlocksPerMultiprocessor;
}

static int compare_on(const Device *device) {
    static const int shared_sizes[] = {0,     1,     2048,   3073,   20480,  32768, 49152,
                                       49153, 65536, 101376, 166912, 232448, 232449};
    int compared = 0;
    for (int threads = 1; threads <= 1056; threads += 31) {
        for (int registers = 0; registers <= device->registers_per_thread; registers += 5) {
            for (size_t i = 0; i < G_N_ELEMENTS(shared_sizes); i++, compared++) {
                const int expected = toolkit_blocks(device, threads, shared_sizes[i], registers);
                const int64_t blocks = occupancy_of(device, threads, shared_sizes[i], registers).blocks;
                if (blocks != expected)
                    ck_abort_msg("%s, %d threads, %d bytes, %d registers: %d blocks, not %d", device->name,
                                 threads, shared_sizes[i], registers, (int)blocks, expected);
            }
        }
    }
    return compared;
}

START_TEST(agrees_with_the_toolkit) {
    g_autoptr(DeviceDb) db = device_db_new();
    const GPtrArray *devices = device_db_devices(db);
    int compared = 0;
    for (guint i = 0; i < devices->len; i++) {
        const Device *device = devices->pdata[i];
        if (device->register_unit != LIMIT_UNKNOWN && toolkit_blocks(device, 1, 0, 0) > 0)
            compared += compare_on(device);
    }
    ck_assert_int_gt(compared, 300000);
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, known_cases, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, largest_block_for_a_register_count);
#ifdef HAS_CALCULATOR
    tcase_add_test(tests, agrees_with_the_toolkit);
#endif
}
