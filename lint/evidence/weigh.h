// Finds a witness for a fault, and grades it.
#pragma once

#include "lint/evidence/subject.h"

// A fault holds where `condition` does. A witness must decide `amount`, the number that it is about.
typedef struct {
    const Term *condition, *amount;
} Fault;

// At which values of the knobs a fault must hold.
typedef enum {
    KNOBS_EACH_USUAL,
    KNOBS_MOST_USUAL, // the code means to serve that one, whatever it does with the others
    KNOBS_ANY, // the code mistakes them for something else; the multiprocessor count stays the most usual
} KnobUse;

typedef struct Question {
    // The fault on one target; its condition is NULL where it does not apply. Without this, `fault` counts.
    Fault (*on_target)(const Subject *subject, const Target *target, int variant);
    int variant;
    Fault fault;
    const Path *thread_path; // for a fault in the kernel; NULL for one in the launch's shape
    const Term *if_ordinary; // holds too for ordinary inputs; may be NULL
    bool is_known_possible;  // a proof against it has been tried
    bool trusts_guesses;     // the code shows that it expects any size, so a guess is as good as an input
    KnobUse knobs;
    bool is_ordinary_only; // no edges are looked for
} Question;

typedef struct {
    const Box *witness;
    Fault fault;
    const Target *target; // the witness's own
    GPtrArray *targets;   // Target: all on which the fault holds
    bool is_error, is_edge;
} Evidence;

bool weigh(Subject *subject, const Question *question, Evidence *evidence);
// Evidence for something that is so on every target.
Evidence evidence_everywhere(const Lint *lint, const Box *witness);

// `amount > limit`, or no fault where the limit is unknown.
Fault fault_above(Sym *sym, const Term *amount, int64_t limit);
const Term *fault_goal(Sym *sym, Fault fault);
