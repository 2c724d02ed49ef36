// Each resource of a multiprocessor allows some number of blocks; the scarcest decides.
#include "device-db/occupancy.h"

// A launch on 6.0, which allocates warps in twos, must also fit the fours of the rest of its family.
enum { FIRST_MAJOR_IN_FOURS = 3, WARPS_IN_FOURS = 4 };

static int64_t round_up(int64_t value, int64_t unit) {
    return unit > 0 ? (value + unit - 1) / unit * unit : value;
}

static bool knows_registers(const Device *device) {
    return device->warp_size > 0 && device->register_unit > 0 && device->warp_granularity > 0 &&
           device->registers_per_block > 0 && device->registers_per_sm > 0;
}

static int64_t blocks_by_registers(const Device *device, int64_t warps, int64_t registers) {
    const int64_t group = device->warp_granularity;
    if (device->registers_per_thread > 0 && registers > device->registers_per_thread)
        return 0;
    if (!device->registers_per_warp) {
        const int64_t each =
            round_up(round_up(warps, group) * device->warp_size * registers, device->register_unit);
        return each > device->registers_per_block ? 0 : device->registers_per_sm / each;
    }
    const int64_t per_warp = round_up(registers * device->warp_size, device->register_unit);
    const int64_t checked_group = device->major >= FIRST_MAJOR_IN_FOURS ? MAX(group, WARPS_IN_FOURS) : group;
    if (round_up(warps, checked_group) * per_warp > device->registers_per_block)
        return 0;
    return device->registers_per_sm / group / per_warp * group / warps;
}

static int64_t blocks_by_shared(const Device *device, int64_t bytes) {
    if (bytes > MAX(device->shared_opt_in, device->shared_default))
        return 0;
    const int64_t each = round_up(bytes + MAX(device->shared_reserved, 0), device->shared_unit);
    return each > 0 ? device->shared_per_sm / each : INT64_MAX;
}

static void limit(Occupancy *occupancy, int64_t blocks, const char *resource) {
    if (blocks < occupancy->blocks) {
        occupancy->blocks = blocks;
        occupancy->limited_by = resource;
    }
}

Occupancy occupancy_of(const Device *device, int64_t threads, int64_t shared_bytes, int64_t registers) {
    const bool is_known = device->warp_size > 0 && device->max_warps_per_sm > 0 &&
                          device->max_blocks_per_sm > 0 && device->max_threads_per_block > 0 &&
                          device->shared_per_sm > 0 && device->shared_default > 0 &&
                          device->shared_unit > 0 && (registers <= 0 || knows_registers(device));
    if (!is_known)
        return (Occupancy){.blocks = LIMIT_UNKNOWN, .limited_by = "threads"};
    if (threads < 1 || threads > device->max_threads_per_block)
        return (Occupancy){.limited_by = "threads"};

    const int64_t warps = round_up(threads, device->warp_size) / device->warp_size;
    Occupancy occupancy = {.blocks = device->max_warps_per_sm / warps, .limited_by = "threads"};
    limit(&occupancy, device->max_blocks_per_sm, "blocks");
    limit(&occupancy, blocks_by_shared(device, MAX(shared_bytes, 0)), "shared memory");
    if (registers > 0)
        limit(&occupancy, blocks_by_registers(device, warps, registers), "registers");
    occupancy.warps = occupancy.blocks * warps;
    occupancy.percent = (int)(occupancy.warps * 100 / device->max_warps_per_sm);
    return occupancy;
}

int64_t occupancy_max_threads(const Device *device, int64_t registers) {
    if (registers < 0 || !knows_registers(device) || device->max_threads_per_block <= 0)
        return LIMIT_UNKNOWN;
    int64_t warps = device->max_threads_per_block / device->warp_size;
    while (registers > 0 && warps > 0 && blocks_by_registers(device, warps, registers) == 0)
        warps--;
    return warps * device->warp_size;
}
