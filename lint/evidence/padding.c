#include "lint/evidence/padding.h"

#include "lint/sym/normal.h"

// Whether the coordinate stays short of the next step that any slower index makes in the buffer.
static bool stays_in_row(Subject *subject, const Access *access, const Coordinate *coordinate,
                         const Term *step) {
    Sym *sym = subject->sym;
    const Term *position = coordinate->position,
               *bytes = sym_mul(sym, sym_plus(sym, position, coordinate->lanes), step);
    bool has_rows = false;
    g_autoptr(GPtrArray) indices = g_ptr_array_copy((GPtrArray *)sym_vars(sym, access->offset), NULL, NULL);
    for (int axis = AXES; axis < CUTS && cut_of(subject, access, axis).piece; axis++)
        g_ptr_array_add(indices, (gpointer)cut_of(subject, access, axis).piece);
    for (guint i = 0; i < indices->len; i++) {
        const Term *index = indices->pdata[i];
        const Term *row = (index->flags & TERM_HAS_INDEX) && !term_contains(sym, position, index)
                              ? stride_of(subject, access->offset, index)
                              : NULL;
        if (!row || subject_impossible(subject, access->path, subject->ordinary, sym_le(sym, step, row)))
            continue;
        if (!subject_impossible(subject, access->path, subject->ordinary, sym_lt(sym, row, bytes)))
            return false;
        has_rows = true;
    }
    return has_rows;
}

bool is_padded(Subject *subject, const Access *access) {
    Sym *sym = subject->sym;
    const Coordinate *coordinates = coordinates_of(subject, access);
    for (int axis = 0; axis < CUTS; axis++) {
        const Coordinate *coordinate = &coordinates[axis];
        const Term *step = element_step(subject, access, axis);
        if (!step || subject_impossible(subject, access->path, subject->ordinary,
                                        coordinate_is_surplus(sym, coordinate)))
            continue;
        const Cut cut = cut_of(subject, access, axis);
        // A kernel that counts tiles, and is told their whole size too, means to fill them.
        const bool knows_padded_size =
            axis >= AXES && cut.count &&
            size_parameter(subject, sym_mul(sym, cut.count, cut.rounding->divisor));
        if (knows_padded_size || stays_in_row(subject, access, coordinate, step))
            return true;
    }
    return false;
}
