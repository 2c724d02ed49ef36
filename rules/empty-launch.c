#include "rules/rules.h"

static bool check_axis(Subject *subject, const char *shape, const Value *count, const Rounding *rounding,
                       int axis) {
    Sym *sym = subject->sym;
    const Term *size = rounding_innermost(rounding)->size;
    const Question question = {
        .fault = {sym_is(sym, count->term, 0), count->term},
        .if_ordinary = sym_and(sym, sym_above(sym, size, 0), sym_above(sym, rounding->divisor, 0))};
    Evidence evidence;
    if (!weigh(subject, &question, &evidence))
        return false;
    const bool is_floored = value_at_witness(subject, evidence.witness, size) > 0;
    if (is_floored && !evidence.is_error &&
        (!size_is_used(subject, rounding) || divisor_is_chosen(subject, rounding)))
        evidence.is_edge = true;
    // A 0 that an opaque branch picks is a size that had yet to be filled in.
    if (evidence.is_error && (count->term->flags & TERM_HAS_OPAQUE)) {
        evidence.is_edge = true;
        evidence.is_error = false;
    }
    Claim *claim =
        claim_refusal(subject, "empty-launch", &evidence,
                      say(subject, "%s.%c is 0, so the launch is refused", shape, axis_letter(axis)));
    claim->cause = rounding;
    claim->advice = is_floored ? "round the division up, as in (n + d - 1) / d"
                               : "skip the launch when there is nothing to do";
    return !evidence.is_edge;
}

void check_empty_launch(Subject *subject) {
    const Launch *launch = subject->launch;
    for (int axis = 0; axis < AXES; axis++)
        if (check_axis(subject, "grid", launch->grid[axis], subject->grid[axis], axis) ||
            check_axis(subject, "block", launch->block[axis], subject->block[axis], axis))
            return;
}
