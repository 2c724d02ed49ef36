#include "lint/evidence/padding.h"

#include "lint/evidence/inputs.h"
#include "lint/sym/normal.h"

// The steps that the indices outside a coordinate make in the buffer.
static GPtrArray *other_strides(const Subject *subject, const Access *access, const Coordinate *coordinate) {
    g_autoptr(GPtrArray) indices =
        g_ptr_array_copy((GPtrArray *)sym_vars(subject->sym, access->offset), NULL, NULL);
    for (int axis = AXES; axis < CUTS && cut_of(subject, access, axis).piece; axis++)
        g_ptr_array_add(indices, (gpointer)cut_of(subject, access, axis).piece);
    GPtrArray *strides = g_ptr_array_new();
    for (guint i = 0; i < indices->len; i++) {
        const Term *index = indices->pdata[i];
        const Term *stride =
            (index->flags & TERM_HAS_INDEX) && !term_contains(subject->sym, coordinate->position, index)
                ? stride_of(subject, access->offset, index)
                : NULL;
        // A stride loop's passes are no rows: the data runs on from one into the next.
        if (stride && !(subject->grid[0]->is_clamped && steps_by_grid(subject, access->offset, stride, 0)))
            g_ptr_array_add(strides, (gpointer)stride);
    }
    return strides;
}

static bool never_holds(Subject *subject, const Access *access, const Term *condition) {
    return subject_impossible(subject, access->path, subject->ordinary, condition);
}

// Whether the coordinate stays short of the next step of every slower index.
static bool stays_in_row(Subject *subject, const Access *access, const Coordinate *coordinate,
                         const Term *step) {
    Sym *sym = subject->sym;
    const Term *bytes = sym_mul(sym, sym_plus(sym, coordinate->position, coordinate->lanes), step);
    g_autoptr(GPtrArray) strides = other_strides(subject, access, coordinate);
    bool has_rows = false;
    for (guint i = 0; i < strides->len; i++) {
        if (never_holds(subject, access, sym_le(sym, step, strides->pdata[i])))
            continue;
        if (!never_holds(subject, access, sym_lt(sym, strides->pdata[i], bytes)))
            return false;
        has_rows = true;
    }
    return has_rows;
}

bool has_own_pitch(Subject *subject, const Access *access, int axis) {
    const Coordinate *coordinate = &coordinates_of(subject, access)[axis];
    const Term *step = element_step(subject, access, axis);
    if (!step || !term_is_const(step))
        return false;
    g_autoptr(GPtrArray) strides = other_strides(subject, access, coordinate);
    bool has_pitch = false;
    for (guint i = 0; i < strides->len; i++) {
        const Term *stride = strides->pdata[i];
        if (has_inputs_of(subject, stride, coordinate->size))
            return false;
        has_pitch |= !term_is_const(stride);
    }
    return has_pitch;
}

// A kernel that counts tiles, and is told a size that holds them all, means to use them whole.
static bool is_told_padded_size(Subject *subject, const Access *access, int axis) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    const Cut cut = cut_of(subject, access, axis);
    for (int i = 0; i < launch->arg_count; i++) {
        const Term *told = launch->args[i]->kind == VALUE_INT ? launch->args[i]->term : NULL;
        if (told && (term_is_const(told)
                         ? cut.count && told == sym_mul(sym, cut.count, cut.rounding->divisor)
                         : never_holds(subject, access,
                                       sym_le(sym, told, coordinates_of(subject, access)[axis].position))))
            return true;
    }
    return false;
}

// The kernel picks another value for just the surplus threads to write.
static bool fills_padding(Subject *subject, const Access *access, int axis) {
    Sym *sym = subject->sym;
    const Term *surplus = coordinate_is_surplus(sym, &coordinates_of(subject, access)[axis]);
    return access->choice && term_contains(sym, access->choice, cut_of(subject, access, axis).piece) &&
           has_inputs_of(subject, access->choice, coordinates_of(subject, access)[axis].size) &&
           (never_holds(subject, access, sym_and(sym, surplus, access->choice)) ||
            never_holds(subject, access, sym_and(sym, surplus, sym_not(sym, access->choice))));
}

bool is_padded(Subject *subject, const Access *access) {
    for (int axis = 0; axis < CUTS; axis++) {
        const Coordinate *coordinate = &coordinates_of(subject, access)[axis];
        const Term *step = element_step(subject, access, axis);
        if (never_holds(subject, access, coordinate_is_surplus(subject->sym, coordinate)))
            continue;
        if (fills_padding(subject, access, axis))
            return true;
        if (!step)
            continue;
        const Term *bound;
        const bool is_bare_tile = axis >= AXES && !guard_of(subject, access, axis, &bound);
        if (stays_in_row(subject, access, coordinate, step) ||
            (is_bare_tile &&
             (is_told_padded_size(subject, access, axis) || has_own_pitch(subject, access, axis))))
            return true;
    }
    return false;
}
