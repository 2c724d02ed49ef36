// Halves the variables' ranges until interval arithmetic rules out each part. It needs no algebra, so it
// decides the masks, swizzles and wraps that polynomials cannot.
#include "lint/sym/exhaust.h"

#include "lint/sym/solve.h"
#include "lint/sym/tape.h"

enum { STEP_BUDGET = 80000 };

typedef struct {
    Tape tape;
    GArray *roots;
    Interval *ranges; // of each slot
    int64_t steps_left;
} Exhaustion;

static bool is_point(Interval range) {
    return range.lo == range.hi;
}

static Interval slot_range(const Exhaustion *state, const Slot *slot) {
    const Interval a = state->ranges[slot->a], b = state->ranges[slot->b];
    const SymOp op = slot->term->op;
    Wide value = slot->term->value;
    if (op == SYM_VAR)
        return slot->range;
    const bool is_loose = (op >= SYM_BIT_AND && op <= SYM_BIT_XOR) || op == SYM_REM || op >= SYM_REAL;
    if (op == SYM_REAL_CONST ||
        (is_loose && is_point(a) && is_point(b) && term_apply(slot->term, a.lo, b.lo, &value)))
        return interval_point(value);
    return term_range_from(slot->term, a, b, state->ranges[slot->c]);
}

static bool refutes(Exhaustion *state) {
    const Tape *tape = &state->tape;
    state->steps_left -= tape->slots->len;
    for (guint i = 1; i < tape->slots->len; i++)
        state->ranges[i] = slot_range(state, tape_slot(tape, (int)i));
    uint64_t open = 0;
    for (guint i = 0; i < state->roots->len; i++) {
        const int root = g_array_index(state->roots, int, i);
        if (state->ranges[root].hi == 0)
            return true;
        open |= state->ranges[root].lo == 0 ? tape_slot(tape, root)->vars : 0;
    }
    Slot *widest = NULL;
    for (guint i = 0; i < tape->vars->len; i++) {
        Slot *var = tape_var(tape, i);
        if ((open >> (i % 64) & 1) && var->term->var->kind == VAR_INDEX && !is_point(var->range) &&
            (!widest || var->range.hi - var->range.lo > widest->range.hi - widest->range.lo))
            widest = var;
    }
    if (!widest || state->steps_left < 0)
        return false;
    const Interval whole = widest->range;
    const Wide middle = whole.lo + (whole.hi - whole.lo) / 2;
    widest->range = (Interval){middle + 1, whole.hi};
    if (!refutes(state))
        return false;
    widest->range = (Interval){whole.lo, middle};
    const bool refuted = refutes(state);
    if (refuted)
        widest->range = whole;
    return refuted;
}

static void add_root(Exhaustion *state, const Term *condition) {
    if (condition->op == SYM_AND) {
        add_root(state, condition->a);
        add_root(state, condition->b);
    } else if (condition->op != SYM_HINT && condition->op != SYM_KNOWN) {
        const int root = tape_add(&state->tape, condition);
        g_array_append_val(state->roots, root);
    }
}

static void bound_indices(Exhaustion *state) {
    for (guint i = 1; i < state->tape.slots->len; i++) {
        Slot *slot = tape_slot(&state->tape, (int)i);
        if (slot->term->op == SYM_VAR && slot->a)
            slot->range.hi = CLAMP(state->ranges[slot->a].hi, slot->range.lo, slot->range.hi);
        state->ranges[i] = slot_range(state, slot);
    }
}

bool exhaust_refutes(Sym *sym, const GPtrArray *conditions, const Box *box, const Box **survivor) {
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(int));
    Exhaustion state = {.tape = tape_new(sym, box), .roots = roots, .steps_left = STEP_BUDGET};
    for (guint i = 0; i < conditions->len; i++)
        add_root(&state, conditions->pdata[i]);
    g_autofree Interval *ranges = g_new0(Interval, state.tape.slots->len);
    state.ranges = ranges;
    bound_indices(&state);
    const bool refuted = refutes(&state);
    for (guint i = 0; survivor && i < state.tape.vars->len; i++)
        if (tape_var(&state.tape, i)->term->var->kind == VAR_INDEX)
            box = box_with(sym, box, tape_var(&state.tape, i)->term, tape_var(&state.tape, i)->range);
    if (survivor)
        *survivor = box;
    *sym_steps(sym) += 2 * (STEP_BUDGET - state.steps_left);
    tape_clear(&state.tape);
    return refuted;
}

Interval sym_range(Sym *sym, const Box *box, const Term *term) {
    Exhaustion state = {.tape = tape_new(sym, box)};
    const int root = tape_add(&state.tape, term);
    g_autofree Interval *ranges = g_new0(Interval, state.tape.slots->len);
    state.ranges = ranges;
    bound_indices(&state);
    tape_clear(&state.tape);
    return ranges[root];
}
