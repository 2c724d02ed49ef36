#include "rules/rules.h"

static const char *extent_text(const Subject *subject, const Verdict *verdict) {
    static const char *const kinds[] = {[SPACE_LOCAL] = "local array ",
                                        [SPACE_MEMORY] = "",
                                        [SPACE_SHARED] = "shared array ",
                                        [SPACE_CONSTANT] = "constant array ",
                                        [SPACE_DEVICE] = "device array "};
    const Access *access = verdict->access;
    const char *name = array_name(subject, access);
    if (verdict->is_inner)
        return say(subject,
                   access->expr->kind == IR_EXPR_INDEX && access->expr->a->kind == IR_EXPR_INDEX
                       ? "its row of '%s'"
                       : "its array in '%s'",
                   name);
    if (access->object->space == SPACE_DYNAMIC_SHARED)
        return say(subject, "the %s bytes of dynamic shared memory that the launch gives",
                   sym_number_text(subject->sym, verdict->extent));
    return say(subject, "%s'%s'", kinds[access->object->space], name);
}

void check_out_of_bounds(Subject *subject) {
    const Verdict *verdict = first_overrun(subject, CAUSE_OTHER);
    if (!verdict)
        return;
    const Access *access = verdict->access;
    const bool is_before = verdict->offset + access->width <= verdict->extent;
    Claim *claim = claim_overrun(subject, "out-of-bounds", verdict,
                                 say(subject, "a thread %s %s %s", access->is_write ? "writes" : "reads",
                                     is_before ? "before the start of" : "past the end of",
                                     extent_text(subject, verdict)));
    if (verdict->is_neighbour)
        claim->advice = "test that the neighbour before exists, as the kernel does for the next one";
    else if (is_before)
        claim->advice = "guard the access where its index is negative";
    else if (access->object->space == SPACE_DYNAMIC_SHARED)
        claim->advice =
            "give the bytes that the kernel uses, not the elements, as the launch's third argument";
    else
        claim->advice = "make the array as large as the index runs, or guard the access";
}
