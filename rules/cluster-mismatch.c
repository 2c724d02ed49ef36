#include "rules/rules.h"

static int64_t cluster_limit(const Launch *launch, const Device *device) {
    return launch->allows_large_cluster ? device->max_cluster_non_portable : device->max_cluster;
}

// The variant is an axis that the cluster does not divide, or AXES for a cluster over the limit.
static Fault mismatch(const Subject *subject, const Target *target, int axis) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    // Code with clusters is not meant for every GPU, unless the user said that it is.
    if (target->device->max_cluster == 0 && (axis < AXES || subject->lint->job->default_targets))
        return (Fault){0};
    if (axis == AXES)
        return fault_above(
            sym, sym_mul(sym, sym_mul(sym, launch->cluster[0], launch->cluster[1]), launch->cluster[2]),
            target->device->max_cluster ? cluster_limit(launch, target->device) : 1);
    const Term *rest = sym_binary(sym, SYM_REM, launch->grid[axis]->term, launch->cluster[axis]);
    return (Fault){sym_nonzero(sym, rest), rest};
}

void check_cluster_mismatch(Subject *subject) {
    const Launch *launch = subject->launch;
    for (int axis = AXES; axis >= 0 && launch->cluster[0]; axis--) {
        Evidence evidence;
        if (!weigh(subject, &(Question){.on_target = mismatch, .variant = axis}, &evidence))
            continue;
        const Device *device = evidence.target->device;
        const char *size = text_at_witness(subject, evidence.witness,
                                           axis == AXES ? evidence.fault.amount : launch->cluster[axis]);
        const char *gpu = device_text(subject->lint->arena, device);
        const char *message =
            axis < AXES ? say(subject, "a grid of %s blocks in %c is not a multiple of the cluster's %s",
                              text_at_witness(subject, evidence.witness, launch->grid[axis]->term),
                              axis_letter(axis), size)
            : device->max_cluster ? say(subject, "a cluster of %s blocks is over the limit of %d on %s", size,
                                        (int)cluster_limit(launch, device), gpu)
                                  : say(subject, "%s has no clusters", gpu);
        claim_refusal(subject, "cluster-mismatch", &evidence, message)->advice =
            axis < AXES ? say(subject, "round grid.%c up to a multiple of %s", axis_letter(axis), size)
                        : "use a smaller cluster, or set cudaFuncAttributeNonPortableClusterSizeAllowed "
                          "where the GPU has larger ones";
    }
}
