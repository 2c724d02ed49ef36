#include "lint/evidence/coverage.h"

#include "lint/evidence/inputs.h"
#include "lint/evidence/relation.h"
#include "lint/sym/normal.h"

enum { MAX_BUFFERS = 4 };

static const Term *index_of(const Launch *launch, int axis) {
    return axis < AXES ? launch->block_index[axis] : launch->thread_index[axis - AXES];
}

GPtrArray *covering_accesses(const Subject *subject, int axis) {
    const Launch *launch = subject->launch;
    GPtrArray *chosen = g_ptr_array_new();
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    for (int writes = 1; writes >= 0 && !launch->is_refused && !launch->shortfall; writes--)
        for (guint i = 0; i < launch->accesses->len && chosen->len < MAX_BUFFERS; i++) {
            const Access *access = launch->accesses->pdata[i];
            const Object *object = access->object;
            if (access->is_write == writes &&
                (object->space == SPACE_MEMORY || object->space == SPACE_DEVICE) && !object->has_escaped &&
                !is_among(objects, object) &&
                !(access->offset->flags & (subject->guesses->len ? TERM_IS_OPAQUE : TERM_HAS_OPAQUE)) &&
                sym_mentions(subject->sym, access->offset, index_of(launch, axis))) {
                g_ptr_array_add(objects, (gpointer)object);
                g_ptr_array_add(chosen, (gpointer)access);
            }
        }
    return chosen;
}

static bool is_skipped(Subject *subject, const Launch *other, const Box *fixed) {
    const Path *common = path_common(other->host_path, subject->launch->host_path);
    for (const Path *step = other->host_path; step != common; step = step->before)
        if (sym_range(subject->sym, fixed, step->condition).hi == 0)
            return true;
    return false;
}

static bool is_untouched(Subject *subject, const Object *object, Wide offset, const Box *fixed,
                         unsigned flags) {
    Sym *sym = subject->sym;
    const GPtrArray *launches = subject->lint->trace->launches;
    for (guint i = 0; i < launches->len; i++) {
        const Launch *other = launches->pdata[i];
        // Guesses do not line up from one function to the next, and a tail is launched beside its bulk.
        const bool is_in_scope = flags & GAP_IN_THIS_LAUNCH ? other == subject->launch
                                 : subject->guesses->len    ? other->host_call == subject->launch->host_call
                                                            : other->entry == subject->launch->entry;
        if (!is_in_scope || is_skipped(subject, other, fixed))
            continue;
        for (guint j = 0; j < other->accesses->len; j++) {
            const Access *access = other->accesses->pdata[j];
            if (access->object != object)
                continue;
            const Term *covers = sym_and(sym, sym_not(sym, sym_above(sym, access->offset, offset)),
                                         sym_above(sym, access->offset, offset - access->width));
            if (!subject_impossible(subject, access->path, fixed, covers))
                return false;
        }
    }
    return true;
}

// `preferred` only steers the witness.
static bool find_preferred_gap(Subject *subject, const Access *access, int axis, const Term *wanted,
                               const Term *preferred, unsigned flags, Gap *gap) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    const Term *block = index_of(launch, axis),
               *beyond = (axis < AXES ? launch->grid : launch->block)[axis % AXES]->term;
    const Term *offset = sym_replace(sym, access->offset, block, beyond);
    const Term *reaches = sym_replace(
        sym, sym_and(sym, wanted, path_since(sym, access->path, launch->kernel_path)), block, beyond);
    reaches = sym_and(sym, reaches, sym_above(sym, offset, -1));
    // A buffer that is too small for the element is no excuse that a caller could offer.
    const Fault in_any_buffer = {reaches, offset};
    if (access->size)
        reaches = sym_and(sym, reaches, sym_le(sym, sym_plus(sym, offset, access->width), access->size));
    const Question question = {.fault = {sym_and(sym, reaches, preferred), offset},
                               .thread_path = launch->kernel_path,
                               .trusts_guesses = flags & GAP_TRUSTS_GUESSES,
                               .knobs = machine_picks_block(subject) ? KNOBS_MOST_USUAL : KNOBS_EACH_USUAL,
                               .is_ordinary_only = !(flags & GAP_WITH_EDGES)};
    *gap = (Gap){.access = access};
    if (!weigh(subject, &question, &gap->evidence))
        return false;
    const Box *fixed = subject_fix_inputs(subject, gap->evidence.witness);
    // The first such element is quickly known, and settles most cases; the last is the furthest from any
    // halo.
    const Wide first = value_at_witness(subject, gap->evidence.witness, offset);
    gap->offset = first;
    if (!is_untouched(subject, access->object, first, fixed, flags)) {
        if (has_iteration(subject, offset) ||
            !sym_maximum(sym, path_and(sym, launch->kernel_path, reaches), fixed, offset, &gap->offset) ||
            gap->offset == first || !is_untouched(subject, access->object, gap->offset, fixed, flags))
            return false;
    }
    gap->evidence.is_edge |= relation_may_prevent(
        subject, launch->kernel_path, flags & GAP_TRUSTS_GUESSES ? in_any_buffer : (Fault){reaches, offset},
        NULL, gap->evidence.witness);
    gap->evidence.is_error &= !gap->evidence.is_edge;
    return true;
}

// Each input that only scales the index is at least the size, as a pitch is; else rows would overlap.
static const Term *has_roomy_pitches(const Subject *subject, const Access *access, const Term *size) {
    const Term *all = sym_const(subject->sym, 1);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    add_value_inputs(access->offset, inputs);
    for (guint i = 0; i < inputs->len; i++)
        if (!is_among(subject->shaping, inputs->pdata[i]))
            all = sym_and(subject->sym, all, sym_le(subject->sym, size, inputs->pdata[i]));
    return all;
}

bool find_gap(Subject *subject, const Access *access, int axis, const Term *wanted, unsigned flags,
              Gap *gap) {
    const Term *any = sym_const(subject->sym, 1);
    if (find_preferred_gap(subject, access, axis, wanted, any, flags, gap))
        return true;
    const Term *roomy =
        axis == 0 && gap->evidence.target ? has_roomy_pitches(subject, access, subject->grid[0]->size) : any;
    return roomy != any && find_preferred_gap(subject, access, axis, wanted, roomy, flags, gap);
}

bool find_remainder(Subject *subject, const Access *access, const Rounding *rounding, Gap *gap) {
    Sym *sym = subject->sym;
    const Object *object = access->object;
    while (rounding && rounding->rounds_up)
        rounding = rounding->inner;
    if (!rounding || !rounding->quotient || rounding->quotient->op == SYM_REAL || !access->size ||
        object->element_size <= 0 ||
        !sym_same(sym, access->size, sym_times(sym, rounding->size, object->element_size)))
        return false;
    const Term *has_rest = sym_nonzero(sym, sym_binary(sym, SYM_REM, rounding->size, rounding->own_divisor));
    // A replay needs a first vector that is taken, and watches the one element.
    const Term *has_first = sym_above(sym, access->size, access->width);
    const Question question = {.fault = {sym_and(sym, has_rest, has_first), access->size},
                               .thread_path = subject->launch->kernel_path,
                               .is_ordinary_only = true};
    *gap = (Gap){0};
    if (!weigh(subject, &question, &gap->evidence))
        return false;
    Access *element = arena_copy(subject->lint->arena, access, sizeof *access);
    element->width = MIN(access->width, object->element_size);
    gap->access = element;
    gap->offset = value_at_witness(subject, gap->evidence.witness, access->size) - object->element_size;
    return is_untouched(subject, object, gap->offset, subject_fix_inputs(subject, gap->evidence.witness), 0);
}

// Whether `term` has one of the inputs other than inside the rounding's own quotients.
static bool uses_whole(const Subject *subject, const Rounding *rounding, const Term *term,
                       const GPtrArray *inputs) {
    Sym *sym = subject->sym;
    g_autoptr(GHashTable) quotients = g_hash_table_new(NULL, NULL);
    for (const Rounding *level = rounding; level; level = level->inner)
        if (level->quotient && level->quotient->op != SYM_REAL && !term_is_const(level->quotient))
            g_hash_table_insert(quotients, (gpointer)level->quotient,
                                (gpointer)subject->launch->block_index[0]);
    term = sym_substitute(sym, term, quotients);
    for (guint i = 0; i < inputs->len; i++)
        if (sym_mentions(sym, term, inputs->pdata[i]))
            return true;
    return false;
}

bool size_is_used(const Subject *subject, const Rounding *rounding) {
    const Launch *launch = subject->launch;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    add_value_inputs(rounding_innermost(rounding)->size, inputs);
    for (guint i = 0; i < launch->accesses->len; i++) {
        const Access *access = launch->accesses->pdata[i];
        const Term *size = access->object->space == SPACE_MEMORY ? access->size : NULL;
        if ((size && (!inputs->len || uses_whole(subject, rounding, size, inputs))) ||
            uses_whole(subject, rounding, access->offset, inputs))
            return true;
        for (const Path *step = access->path; step && step != launch->kernel_path; step = step->before)
            if (uses_whole(subject, rounding, step->condition, inputs))
                return true;
    }
    return false;
}

bool divisor_is_chosen(const Subject *subject, const Rounding *rounding) {
    bool is_block = false;
    for (int axis = 0; axis < AXES; axis++)
        is_block |= sym_same(subject->sym, rounding->divisor, subject->launch->block[axis]->term);
    return rounding->is_given_divisor && !is_block;
}
