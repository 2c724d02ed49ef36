#include "lint/evidence/longer.h"

#include "lint/evidence/coordinate.h"
#include "lint/evidence/padding.h"
#include "lint/sym/normal.h"

// `n / d + 1` blocks with `i <= n` may well be meant for n + 1 elements.
static bool is_spare_element(Subject *subject, const Verdict *verdict) {
    Sym *sym = subject->sym;
    const Coordinate *coordinate = &coordinates_of(subject, verdict->access)[verdict->axis];
    return rounding_at_fault(subject, verdict)->has_spare && coordinate->lanes == 1 &&
           subject_impossible(subject, verdict->access->path, subject->ordinary,
                              sym_lt(sym, coordinate->size, coordinate->position));
}

// A guard that ends a few elements past the size is written for a halo.
static bool guards_a_halo(Subject *subject, const Verdict *verdict) {
    const Term *size = coordinates_of(subject, verdict->access)[verdict->axis].size, *bound;
    guard_of(subject, verdict->access, verdict->axis, &bound);
    const Term *excess = bound && size ? sym_expand(subject->sym, sym_sub(subject->sym, bound, size)) : NULL;
    return excess && term_is_const(excess) && excess->value > 1 && !term_is_const(size);
}

// The last block takes element n even where n fills whole blocks, as with the offsets of a sparse matrix.
static bool takes_one_more(Subject *subject, const Verdict *verdict) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    const Access *access = verdict->access;
    const Coordinate *coordinate = &coordinates_of(subject, access)[verdict->axis];
    if (verdict->axis >= AXES || verdict->cause != CAUSE_WRONG_GUARD || !coordinate->position ||
        !sym_same(sym, access->offset, sym_times(sym, coordinate->position, access->width)) ||
        !subject_impossible(subject, access->path, subject->ordinary,
                            sym_lt(sym, coordinate->size, coordinate->position)))
        return false;
    const Term *blocks = launch->grid[verdict->axis]->term, *block = launch->block_index[verdict->axis];
    const Term *is_full =
        sym_eq(sym, coordinate->size,
               sym_mul(sym, blocks, rounding_innermost(subject->grid[verdict->axis])->divisor));
    const Term *is_last =
        sym_and(sym, sym_above(sym, block, 0), sym_eq(sym, sym_plus(sym, block, 1), blocks));
    for (guint i = 0; i < launch->accesses->len; i++) {
        const Access *other = launch->accesses->pdata[i];
        const Term *is_next = sym_eq(sym, other->offset, sym_times(sym, coordinate->size, access->width));
        const Box *witness;
        if (other->object == access->object &&
            subject_find(subject, other->path, subject->ordinary,
                         sym_and(sym, is_next, sym_and(sym, is_full, is_last)), FIND_QUICKLY, &witness))
            return true;
    }
    return false;
}

static bool is_one_for_each_group(const Subject *subject, const Access *access, const Term *position) {
    g_autoptr(GPtrArray) parts = term_parts(access->offset);
    for (guint i = 0; i < parts->len && access->is_write; i++) {
        const Term *group = parts->pdata[i];
        if ((group->op == SYM_DIV || group->op == SYM_FLOOR_DIV) && term_is_const(group->b) &&
            sym_same(subject->sym, group->a, position) &&
            sym_same(subject->sym, access->offset, sym_times(subject->sym, group, access->width)))
            return true;
    }
    return false;
}

// A kernel that guards its input may leave a result for each thread or warp, in a buffer as large as the
// launch.
static bool is_per_thread(Subject *subject, const Verdict *verdict) {
    const Coordinate *coordinate = &coordinates_of(subject, verdict->access)[verdict->axis];
    if (verdict->access->object->is_per_thread && verdict->cause == CAUSE_MISSING_GUARD)
        return true;
    // Threads that stride over the data do not each take one stretch of it.
    if (coordinate->is_sparse && coordinate->lanes == 1 && has_iteration(subject, verdict->access->offset) &&
        !rounding_at_fault(subject, verdict)->inner)
        return true;
    return ((coordinate->is_sparse && coordinate->lanes == 1) ||
            (coordinate->position && is_one_for_each_group(subject, verdict->access, coordinate->position)) ||
            rounding_at_fault(subject, verdict)->is_clamped) &&
           is_left_unguarded(subject, verdict->access, verdict->axis);
}

bool may_be_longer(Subject *subject, const Verdict *verdict) {
    return is_spare_element(subject, verdict) || guards_a_halo(subject, verdict) ||
           takes_one_more(subject, verdict) || is_per_thread(subject, verdict) ||
           is_padded(subject, verdict->access);
}
