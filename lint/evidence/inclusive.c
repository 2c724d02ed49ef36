#include "lint/evidence/inclusive.h"

#include "lint/evidence/sibling.h"
#include "lint/sym/normal.h"

// Whether what differs between threads or iterations in `term` is whole rows, and not always several.
static bool steps_by_rows(const Subject *subject, const Term *term, const Term *row) {
    g_autoptr(Arena) scratch = arena_new();
    Normal *normal = normal_new(subject->sym, scratch, NULL, true);
    const Poly *whole = normal_poly(normal, term), *divisor = normal_poly(normal, row);
    bool has_single_step = false;
    for (int i = 0; whole && i < whole->count; i++) {
        const Poly *part = poly_term(scratch, whole->terms[i].coefficient, whole->terms[i].monomial);
        if (!subject_is_threaded(subject, normal_term(normal, part)))
            continue;
        const Poly *rows = poly_divide(scratch, part, divisor);
        if (!rows)
            return false;
        has_single_step |= rows->terms[0].coefficient == 1 && !monomial_rest(rows->terms[0].monomial);
    }
    return has_single_step;
}

// An index from 0 to n, in rows of n.
static bool is_row_length(Subject *subject, const Access *access, const Term *index, const Term *count) {
    Sym *sym = subject->sym;
    const int64_t element = access->object->element_size;
    const Box *first;
    return element > 0 && !term_equals(count, 1) &&
           steps_by_rows(subject, sym_sub(sym, access->offset, sym_times(sym, index, element)),
                         sym_times(sym, count, element)) &&
           subject_find(subject, access->path, subject->ordinary, sym_is(sym, index, 0), FIND_QUICKLY,
                        &first);
}

static bool is_fixed_distance(const Subject *subject, const Term *distance) {
    distance = sym_expand(subject->sym, distance);
    return !term_equals(distance, 0) && !subject_is_threaded(subject, distance);
}

// The access is to a neighbour of an element whose own guard stops before n.
static bool is_excluded_elsewhere(const Subject *subject, const Access *access, const Term *index,
                                  const Term *count) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    for (guint i = 0; i < launch->accesses->len; i++) {
        const Access *other = launch->accesses->pdata[i];
        for (const Path *step = other->path; other->object == access->object && step != launch->kernel_path;
             step = step->before) {
            const Term *refused = step->condition->op == SYM_NOT ? step->condition->a : NULL;
            if (!refused || refused->op != SYM_LE || refused->a != count ||
                !subject_is_threaded(subject, refused->b))
                continue;
            const Term *bytes = sym_sub(sym, access->offset, other->offset);
            const Term *steps = sym_sub(sym, index, refused->b);
            if (is_fixed_distance(subject, steps) && is_fixed_distance(subject, bytes) &&
                sym_divides(sym, steps, bytes))
                return true;
        }
    }
    return false;
}

// n was worked out from bytes or lanes, by the width of the access. A half is often a last index, as of a
// spectrum.
static bool counts_elements(const Subject *subject, const Access *access, const Term *index,
                            const Term *count) {
    count = term_unwrapped(count);
    const int64_t lanes = access->width / MAX(access->object->element_size, 1);
    return count->op == SYM_DIV && !term_equals(count->b, 2) &&
           (term_equals(count->b, access->width) || term_equals(count->b, lanes)) &&
           sym_same(subject->sym, access->offset, sym_times(subject->sym, index, access->width));
}

// n is rows times columns, and the index is taken apart by one of them; unless the grid is for n + 1.
static bool is_unflattened(const Subject *subject, const Term *index, const Term *count) {
    const GPtrArray *counters = subject->launch->counters;
    if (sym_same(subject->sym, subject->grid[0]->size, sym_plus(subject->sym, count, 1)))
        return false;
    for (guint i = 0; i < counters->len && !term_is_const(count); i++) {
        const Counter *counter = counters->pdata[i];
        const Term *rows = !counter->test && counter->index->op == SYM_REM &&
                                   term_unwrapped(counter->index->a) == term_unwrapped(index)
                               ? sym_quotient(subject->sym, count, counter->count->term)
                               : NULL;
        if (rows && !term_is_const(rows))
            return true;
    }
    return false;
}

// The grid has a block for each of the n, as far as it is not clamped.
static bool counts_blocks(const Subject *subject, const Term *index, const Term *count) {
    for (int axis = 0; axis < AXES && !term_is_const(count); axis++) {
        const Term *stride = stride_of(subject, index, subject->launch->block_index[axis]);
        if (stride && term_equals(stride, 1) && !subject->grid[axis]->quotient &&
            subject->grid[axis]->is_clamped && sym_same(subject->sym, subject->grid[axis]->size, count))
            return true;
    }
    return false;
}

static bool is_inclusive_guard(const Subject *subject, const Term *condition) {
    return condition->op == SYM_LE && g_hash_table_contains(subject->lint->trace->comparisons, condition) &&
           subject_is_threaded(subject, condition->a) && !subject_is_threaded(subject, condition->b);
}

// A column that is clamped to the row's length, and not to its last element.
static const Term *clamps_to_row_length(Subject *subject, const Access *access) {
    g_autoptr(GPtrArray) parts = term_parts(access->offset);
    for (guint i = 0; i < parts->len; i++) {
        const Term *clamp = parts->pdata[i];
        const Term *count = clamp->op != SYM_MIN                     ? NULL
                            : subject_is_threaded(subject, clamp->a) ? clamp->b
                                                                     : clamp->a;
        if (count && !subject_is_threaded(subject, count) && subject_is_threaded(subject, clamp) &&
            is_row_length(subject, access, clamp, count))
            return sym_le(subject->sym, count, clamp);
    }
    return NULL;
}

const Term *one_past_count(Subject *subject, const Access *access) {
    for (const Path *step = access->path; step && step != subject->launch->kernel_path; step = step->before) {
        const Term *index = step->condition->a, *count = step->condition->b;
        if (is_inclusive_guard(subject, step->condition) &&
            (counts_elements(subject, access, index, count) || counts_blocks(subject, index, count) ||
             is_row_length(subject, access, index, count) ||
             is_excluded_elsewhere(subject, access, index, count) ||
             (sym_same(subject->sym, access->offset, sym_times(subject->sym, index, access->width)) &&
              (is_unflattened(subject, index, count) || alternatives_stop_before(subject, access, count)))))
            return sym_le(subject->sym, count, index);
    }
    return clamps_to_row_length(subject, access);
}

const Term *reaches_next_part(const Subject *subject, const Access *access) {
    Sym *sym = subject->sym;
    const GPtrArray *accesses = subject->launch->accesses;
    const Path *guard = access->part ? access->path : NULL;
    while (guard && guard != subject->launch->kernel_path && !is_inclusive_guard(subject, guard->condition))
        guard = guard->before;
    if (!guard || guard == subject->launch->kernel_path || subject_is_threaded(subject, access->part))
        return NULL;
    const Term *index = guard->condition->a, *count = guard->condition->b;
    const Term *at_count =
        sym_replace(sym, sym_replace(sym, access->offset, index, count), term_unwrapped(index), count);
    for (guint i = 0; i < accesses->len; i++) {
        const Access *other = accesses->pdata[i];
        if (other->object == access->object && other->part && other->part != access->part &&
            subject_is_threaded(subject, other->offset) && sym_same(sym, at_count, other->part))
            return sym_and(sym, sym_le(sym, count, index), sym_lt(sym, access->part, other->part));
    }
    return NULL;
}
