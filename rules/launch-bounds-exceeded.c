#include "rules/rules.h"

void check_launch_bounds_exceeded(Subject *subject) {
    const IrFunction *kernel = subject->launch->kernel;
    if (!kernel || !kernel->max_threads)
        return;
    Evidence evidence;
    const Question question = {.fault =
                                   fault_above(subject->sym, subject_threads(subject), kernel->max_threads),
                               .if_ordinary = sizes_are_positive(subject)};
    if (!weigh(subject, &question, &evidence))
        return;
    const char *bound = sym_number_text(subject->sym, kernel->max_threads);
    Claim *claim =
        claim_refusal(subject, "launch-bounds-exceeded", &evidence,
                      say(subject, "a block of %s threads is over the kernel's __launch_bounds__ of %s",
                          text_at_witness(subject, evidence.witness, evidence.fault.amount), bound));
    claim_relate(claim, kernel->range,
                 say(subject, "%s is compiled for at most %s threads", kernel->display, bound));
    claim->advice = say(subject, "launch at most %s threads, or raise the bound", bound);
}
