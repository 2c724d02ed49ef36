#include "lint/evidence/border.h"

#include "lint/sym/normal.h"

enum { MAX_NEIGHBOURS = 64 };

// The offset for the first block, tile, thread and iteration.
static const Term *at_origin(const Subject *subject, const Access *access) {
    const Term *term = access->offset;
    g_autoptr(GHashTable) zeros = g_hash_table_new(NULL, NULL);
    const GPtrArray *vars = sym_vars(subject->sym, term);
    for (guint i = 0; i < vars->len; i++)
        if (term_is_var(vars->pdata[i], VAR_INDEX) && subject_is_threaded(subject, vars->pdata[i]))
            g_hash_table_insert(zeros, vars->pdata[i], (gpointer)sym_const(subject->sym, 0));
    for (int axis = AXES; axis < CUTS && cut_of(subject, access, axis).piece; axis++)
        g_hash_table_insert(zeros, (gpointer)cut_of(subject, access, axis).piece,
                            (gpointer)sym_const(subject->sym, 0));
    return sym_substitute(subject->sym, term, zeros);
}

// Whether an element so many bytes before the access's is read only where the coordinate is not the first.
static bool minds_first_border(Subject *subject, const Access *access, const Term *position,
                               const Term *bytes) {
    Sym *sym = subject->sym;
    const GPtrArray *accesses = subject->launch->accesses;
    const Term *mirrored = sym_sub(sym, access->offset, sym_times(sym, bytes, 2));
    bool is_minded = false;
    for (guint i = 0; i < accesses->len && i < MAX_NEIGHBOURS; i++) {
        const Access *other = accesses->pdata[i];
        if (other->object != access->object || !sym_same(sym, other->offset, mirrored))
            continue;
        if (!subject_impossible(subject, other->path, subject->ordinary, sym_is(sym, position, 0)))
            return false;
        is_minded = true;
    }
    return is_minded;
}

const Term *past_last_border(Subject *subject, const Access *access) {
    Sym *sym = subject->sym;
    const Coordinate *coordinates = coordinates_of(subject, access);
    for (int axis = 0; axis < CUTS; axis++) {
        const Coordinate *coordinate = &coordinates[axis];
        const Cut cut = cut_of(subject, access, axis);
        const Term *per_piece =
            coordinate->has_threads ? stride_of(subject, access->offset, cut.piece) : NULL;
        const Term *step = per_piece ? sym_quotient(sym, per_piece, cut.rounding->divisor) : NULL;
        // The first thread's element is one step into the buffer.
        if (!step || !sym_same(sym, at_origin(subject, access), step))
            continue;
        const Term *is_last = sym_le(sym, coordinate->size, sym_plus(sym, coordinate->position, 1));
        const Box *first;
        if (minds_first_border(subject, access, coordinate->position, step) &&
            subject_find(subject, access->path, subject->ordinary, sym_is(sym, coordinate->position, 0),
                         FIND_QUICKLY, &first))
            return is_last;
    }
    return NULL;
}
