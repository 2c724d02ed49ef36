#include "lint/evidence/sibling.h"

#include "lint/sym/normal.h"

enum { NEIGHBOURS = 8 };

static bool has_same_shape(const Launch *a, const Launch *b) {
    bool is_same = a->host_call == b->host_call;
    for (int axis = 0; axis < AXES; axis++)
        is_same &= a->grid[axis]->term == b->grid[axis]->term && a->block[axis]->term == b->block[axis]->term;
    return is_same;
}

// A term of `other`, for the same thread of the subject.
static const Term *for_same_thread(const Subject *subject, const Launch *other, const Term *term) {
    const Launch *launch = subject->launch;
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
    for (int axis = 0; axis < 2 * AXES; axis++) {
        const Term *theirs = (axis < AXES ? other->block_index : other->thread_index)[axis % AXES];
        if (!term_is_const(theirs))
            g_hash_table_insert(
                indices, (gpointer)theirs,
                (gpointer)(axis < AXES ? launch->block_index : launch->thread_index)[axis % AXES]);
    }
    return sym_substitute(subject->sym, term, indices);
}

static bool borrow_from(const Subject *subject, const Launch *other, const Access *access, int axis,
                        Coordinate *coordinate) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    Subject lender = *subject;
    lender.launch = other;
    const Term *before_last_block =
        sym_mul(sym, sym_plus(sym, launch->grid[axis]->term, -1), launch->block[axis]->term);
    for (guint i = 0; i < other->accesses->len; i++) {
        const Access *sibling = other->accesses->pdata[i];
        if (sibling->object != access->object ||
            for_same_thread(subject, other, sibling->offset) != access->offset)
            continue;
        const Term *bound, *guard = guard_of(&lender, sibling, axis, &bound);
        if (bound && size_parameter(subject, bound) &&
            !term_equals(sym_le(sym, bound, before_last_block), 1)) {
            *coordinate = (Coordinate){.position = for_same_thread(subject, other, guarded_index(guard)),
                                       .size = bound,
                                       .lanes = 1,
                                       .has_threads = true,
                                       .is_borrowed = other != launch};
            return true;
        }
    }
    return false;
}

// A kernel with no guard at all is the quick alternative, for sizes that need none.
static bool has_any_guard(const Subject *subject, const Access *access) {
    const Term *bound;
    for (int axis = 0; axis < AXES; axis++)
        if (guard_of(subject, access, axis, &bound) && bound)
            return true;
    return false;
}

void borrow_guard(const Subject *subject, const Access *access, int axis, Coordinate *coordinate) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    const GPtrArray *launches = subject->lint->trace->launches;
    const Term *bound, *guard = guard_of(subject, access, axis, &bound);
    if (subject->grid[axis]->quotient || (guard && !(bound && guard->op == SYM_LE)))
        return;
    const bool is_tested =
        sym_mentions(sym, path_since(sym, access->path, launch->kernel_path), launch->block_index[axis]);
    guint own = 0;
    if ((!is_tested && borrow_from(subject, launch, access, axis, coordinate)) ||
        !has_any_guard(subject, access) || !g_ptr_array_find((GPtrArray *)launches, launch, &own))
        return;
    for (guint i = own - MIN(own, NEIGHBOURS); i < MIN(own + NEIGHBOURS, launches->len); i++) {
        const Launch *other = launches->pdata[i];
        // Launches in a row may well work on different parts of a buffer. Alternatives do the same job.
        const Path *fork = path_common(launch->host_path, other->host_path);
        if (fork != launch->host_path && fork != other->host_path && has_same_shape(launch, other) &&
            borrow_from(subject, other, access, axis, coordinate))
            return;
    }
}
