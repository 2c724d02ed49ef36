#include "rules/rules.h"

// A single thread is launched on purpose.
static Fault idle_lanes(const Subject *subject, const Target *target, int variant) {
    (void)variant;
    Sym *sym = subject->sym;
    const Term *threads = subject_threads(subject);
    if (target->device->warp_size == LIMIT_UNKNOWN)
        return (Fault){0};
    const Term *rest = sym_binary(sym, SYM_REM, threads, sym_const(sym, target->device->warp_size));
    return (Fault){sym_and(sym, sym_nonzero(sym, rest), sym_above(sym, threads, 1)), threads};
}

void check_partial_warp(Subject *subject) {
    Evidence evidence;
    if (subject->launch->is_refused ||
        !weigh(subject, &(Question){.on_target = idle_lanes, .is_ordinary_only = true}, &evidence))
        return;
    evidence.is_error = false;
    const int warp = (int)evidence.target->device->warp_size;
    const int threads = (int)value_at_witness(subject, evidence.witness, evidence.fault.amount);
    claim_launch(subject, "partial-warp", subject->launch->range, &evidence,
                 "a block of %d threads leaves %d lanes of its last warp idle", threads,
                 warp - threads % warp)
        ->advice = say(subject, "use a multiple of %d threads", warp);
}
