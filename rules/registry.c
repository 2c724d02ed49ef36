#include "rules/registry.h"

#include <string.h>

const RuleInfo rule_registry[] = {
    {"block-too-large", "A block has more threads than the GPU allows", true},
    {"grid-too-large", "A grid axis is over the GPU's limit, negative or cut to 32 bits", true},
    {"empty-launch", "A grid or block axis is 0", true},
    {"swapped-dims", "The grid and the block are exchanged", true},
    {"swapped-axes", "The grid and the kernel disagree on which axis covers which extent", true},
    {"comma-in-launch", "A comma operator stands where a dim3 was meant", true},
    {"launch-bounds-exceeded", "A block has more threads than __launch_bounds__ allows", true},
    {"cluster-mismatch", "The cluster does not divide the grid, or is over the limit", true},
    {"shared-too-large", "A block needs more shared memory than it may have", true},
    {"constant-too-large", "__constant__ data is over the limit", true},
    {"too-many-registers", "A block needs more registers than the GPU has", false},
    {"missing-guard", "Surplus threads reach an access that nothing guards", true},
    {"wrong-guard", "A guard lets a surplus thread through", true},
    {"out-of-bounds", "An access is outside a known extent", true},
    {"uncovered-tail", "No thread reaches the last elements", true},
    {"index-overflow", "Index or grid arithmetic wraps or narrows", true},
    {"stuck-loop", "A thread loop never advances", true},
    {"unread-launch", "A launch could not be analysed", true},
    {"unchecked-launch", "Nothing asks whether a launch was refused", false},
    {"partial-warp", "A block is not a whole number of warps", false},
    {"low-occupancy", "A launch leaves most of each multiprocessor idle", false},
    {"unused-suppression", "A NOLINT comment suppresses nothing", false},
    {NULL, NULL, false},
};

const RuleInfo *rule_find(const char *id) {
    for (const RuleInfo *rule = rule_registry; rule->id; rule++)
        if (strcmp(rule->id, id) == 0)
            return rule;
    return NULL;
}
