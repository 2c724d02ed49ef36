// With no allocation in sight, the extent is what the threads that the size calls for reach, and a fault
// is a surplus thread that reaches further.
#include "lint/evidence/bounds.h"

#include "lint/evidence/coordinate.h"
#include "lint/evidence/inclusive.h"
#include "lint/sym/normal.h"

enum { MAX_FAILURES = 8, COSTLY_STEPS = 200000 };

static const Term *end_of(Sym *sym, const Access *access) {
    return sym_plus(sym, access->offset, access->width);
}

static const Term *is_beyond(Subject *subject, const Access *access) {
    const Term *surplus = access_is_surplus(subject, access), *one_past = one_past_count(subject, access);
    return one_past ? sym_or(subject->sym, surplus, one_past) : surplus;
}

Wide reach_into(Subject *subject, const Object *object, const Box *box, bool without_surplus) {
    Sym *sym = subject->sym;
    const GPtrArray *accesses = subject->launch->accesses;
    Wide reach = 0, end;
    for (guint i = accesses->len; i-- > 0 && !subject->is_over_budget;) {
        const Access *access = accesses->pdata[i];
        if (access->object != object || (access->offset->flags & TERM_IS_OPAQUE))
            continue;
        const Path *path = without_surplus
                               ? path_and(sym, access->path, sym_not(sym, is_beyond(subject, access)))
                               : access->path;
        if (!subject_impossible(subject, path, box, sym_above(sym, end_of(sym, access), reach)) &&
            sym_maximum(sym, path, box, end_of(sym, access), &end))
            reach = MAX(reach, end);
    }
    return reach;
}

static const Term *leaves(Sym *sym, const Access *access, const Term *low, const Term *high) {
    return sym_or(sym, sym_lt(sym, high, end_of(sym, access)), sym_lt(sym, access->offset, low));
}

static bool scales_with_block(const Subject *subject, const Access *access) {
    const Term *threads = term_unwrapped(subject->launch->block[0]->term);
    return access->object->space == SPACE_DYNAMIC_SHARED && sym_mentions(subject->sym, access->size, threads);
}

static void take_witness(const Subject *subject, Verdict *verdict, const Box *witness) {
    verdict->evidence.witness = witness;
    verdict->offset = value_at_witness(subject, witness, verdict->access->offset);
    verdict->outcome = ACCESS_FAULTY;
}

static bool find_fault(Subject *subject, Verdict *verdict, const Term *condition, const Term *extent,
                       bool trusts_guesses) {
    const Access *access = verdict->access;
    const Question question = {
        .fault = {condition, sym_intern(subject->sym, SYM_ADD, access->offset, extent, NULL, 0)},
        .thread_path = access->path,
        .is_known_possible = true,
        .trusts_guesses = trusts_guesses,
        .knobs = scales_with_block(subject, access) ? KNOBS_MOST_USUAL : KNOBS_EACH_USUAL,
        .is_ordinary_only = true};
    Evidence evidence;
    if (!weigh(subject, &question, &evidence))
        return false;
    verdict->evidence = evidence;
    take_witness(subject, verdict, evidence.witness);
    return true;
}

static void grade_relation(Subject *subject, Verdict *verdict) {
    Evidence *evidence = &verdict->evidence;
    evidence->is_edge |= relation_may_prevent(subject, verdict->access->path, evidence->fault,
                                              verdict->access, evidence->witness);
    evidence->is_error &= !evidence->is_edge;
}

static void blame_guard(Subject *subject, Verdict *verdict, int axis) {
    const Term *bound;
    verdict->axis = axis;
    verdict->cause =
        guard_of(subject, verdict->access, axis, &bound) ? CAUSE_WRONG_GUARD : CAUSE_MISSING_GUARD;
}

static int surplus_axis(Subject *subject, const Verdict *verdict) {
    const Coordinate *coordinates = coordinates_of(subject, verdict->access);
    for (int axis = AXES - 1; axis >= 0; axis--)
        if (value_at_witness(subject, verdict->evidence.witness,
                             coordinate_is_surplus(subject->sym, &coordinates[axis])))
            return axis;
    return -1;
}

// Each thread takes one element, in order, so those past the end are surplus whatever the grid came from.
static bool is_one_each(const Subject *subject, const Access *access) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    const Term *rank =
        sym_add(sym, sym_mul(sym, launch->block_index[0], launch->block[0]->term), launch->thread_index[0]);
    return access->object->space == SPACE_MEMORY &&
           (sym_same(sym, access->offset, sym_times(sym, rank, access->width)) ||
            sym_same(sym, access->offset, sym_times(sym, launch->thread_index[0], access->width)));
}

// The guard lets through exactly one element more than there is.
static bool is_off_by_one(const Subject *subject, const Access *access) {
    const Term *bound;
    guard_of(subject, access, 0, &bound);
    return bound && access->size &&
           sym_same(subject->sym, access->size,
                    sym_times(subject->sym, sym_plus(subject->sym, bound, -1), access->width));
}

static void find_cause(Subject *subject, Verdict *verdict) {
    Sym *sym = subject->sym;
    const Access *access = verdict->access;
    const bool is_global = access->object->space == SPACE_MEMORY || access->object->space == SPACE_DEVICE;
    const int axis =
        is_global && !verdict->is_inner && verdict->offset >= 0 ? surplus_axis(subject, verdict) : -1;
    const Term *by_others = axis < 0 ? NULL
                                     : sym_and(sym, fault_goal(sym, verdict->evidence.fault),
                                               sym_not(sym, access_is_surplus(subject, access)));
    const Box *witness;
    if (axis >= 0 &&
        !subject_find(subject, access->path, subject_fix_inputs(subject, verdict->evidence.witness),
                      by_others, FIND_QUICKLY, &witness)) {
        blame_guard(subject, verdict, axis);
    } else if (axis >= 0) {
        take_witness(subject, verdict, witness);
    } else if (verdict->offset > 0 && !verdict->is_inner && !subject->grid[0]->quotient &&
               (is_one_each(subject, access) || is_off_by_one(subject, access))) {
        blame_guard(subject, verdict, 0);
        verdict->axis = -1;
    }
}

// Returns whether the access is proved to stay in.
static bool check_seen(Subject *subject, Verdict *verdict, const Term *low, const Term *high, bool is_inner) {
    const Access *access = verdict->access;
    const Term *outside = leaves(subject->sym, access, low, high);
    if (subject_impossible(subject, access->path, subject->ordinary, outside))
        return true;
    if (verdict->outcome != ACCESS_FAULTY && !(access->offset->flags & TERM_IS_OPAQUE) &&
        find_fault(subject, verdict, outside, high, false)) {
        verdict->is_inner = is_inner;
        grade_relation(subject, verdict);
        find_cause(subject, verdict);
        verdict->extent = value_at_witness(subject, verdict->evidence.witness, high);
        // A size of 0 that an opaque branch picks is one that had yet to be filled in.
        if (verdict->extent == 0 && (high->flags & TERM_HAS_OPAQUE) && access->object->space == SPACE_MEMORY)
            verdict->outcome = ACCESS_UNDECIDED;
    }
    return false;
}

// A vector that straddles the size has its first lanes inside the buffer.
static Wide straddled_extent(Subject *subject, const Verdict *verdict) {
    const Coordinate *coordinate =
        &coordinates_of(subject, verdict->access)[MAX(surplus_axis(subject, verdict), 0)];
    const Box *witness = verdict->evidence.witness;
    if (coordinate->lanes <= 1)
        return 0;
    const Wide inside =
        value_at_witness(subject, witness, sym_sub(subject->sym, coordinate->size, coordinate->position));
    return value_at_witness(subject, witness, verdict->access->offset) +
           inside * verdict->access->object->element_size;
}

// `n / d + 1` blocks with `i <= n` may well be meant for n + 1 elements.
static bool is_spare_element(Subject *subject, const Verdict *verdict) {
    Sym *sym = subject->sym;
    const Coordinate *coordinate = &coordinates_of(subject, verdict->access)[verdict->axis];
    return subject->grid[verdict->axis]->has_spare && coordinate->lanes == 1 &&
           subject_impossible(subject, verdict->access->path, subject->ordinary,
                              sym_lt(sym, coordinate->size, coordinate->position));
}

// A kernel that guards its input may leave a result for each thread, in a buffer as large as the launch.
static bool is_per_thread(Subject *subject, const Verdict *verdict) {
    const Coordinate *coordinate = &coordinates_of(subject, verdict->access)[verdict->axis];
    // Threads that stride over the data do not each take one stretch of it.
    if (coordinate->is_sparse && coordinate->lanes == 1 && has_iteration(subject, verdict->access->offset) &&
        !subject->grid[verdict->axis]->inner)
        return true;
    return ((coordinate->is_sparse && coordinate->lanes == 1) || subject->grid[verdict->axis]->is_clamped) &&
           is_left_unguarded(subject, verdict->access, verdict->axis);
}

// Code that rounds a size up, or guards against it, does not count on whole blocks.
static bool expects_any_size(Subject *subject, const Access *access) {
    const Coordinate *coordinates = coordinates_of(subject, access);
    for (int axis = 0; axis < AXES && subject->guesses->len; axis++) {
        const Term *bound;
        if (!coordinates[axis].has_threads)
            continue;
        const Term *guard = guard_of(subject, access, axis, &bound);
        const Term *excess =
            bound ? sym_expand(subject->sym, sym_sub(subject->sym, bound, coordinates[axis].size)) : NULL;
        const bool is_rounded_up = subject->grid[axis]->quotient && subject->grid[axis]->rounds_up;
        // A guard against some other guess is tied to this one in a way that was lost.
        if (excess ? !term_is_const(excess) && guard->op != SYM_LE : !is_rounded_up)
            return false;
    }
    return true;
}

// Looks for a thread where `is_past` holds that reaches further than the others.
static bool find_implied(Subject *subject, Verdict *implied, const Term *is_past, const Term *size,
                         bool trusts_guesses) {
    Sym *sym = subject->sym;
    const Access *access = implied->access;
    // An allocation in sight must be overrun too, or the witness would be none.
    const Term *is_outside =
        access->size ? sym_lt(sym, access->size, end_of(sym, access)) : sym_const(sym, 1);
    if (!find_fault(subject, implied, sym_and(sym, is_past, is_outside), size, trusts_guesses))
        return false;
    const Box *fixed = subject_fix_inputs(subject, implied->evidence.witness);
    implied->extent =
        MAX(reach_into(subject, access->object, fixed, true), straddled_extent(subject, implied));
    const Term *goal = sym_and(sym, fault_goal(sym, implied->evidence.fault),
                               sym_above(sym, end_of(sym, access), implied->extent));
    const Box *witness;
    if (!subject_find(subject, access->path, fixed, goal, 0, &witness))
        return false;
    take_witness(subject, implied, witness);
    implied->evidence.fault.condition = is_past;
    implied->evidence.is_error = false;
    return true;
}

// An inclusive guard that is worked out from the size, and comes to exactly that, is wrong whatever else
// holds.
static bool includes_size(Subject *subject, const Verdict *verdict) {
    const Term *size = coordinates_of(subject, verdict->access)[verdict->axis].size, *bound;
    const Term *guard = guard_of(subject, verdict->access, verdict->axis, &bound);
    if (!size || !bound || guard->op != SYM_LE ||
        !value_at_witness(subject, verdict->evidence.witness, sym_eq(subject->sym, guard->b, size)))
        return false;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    add_value_inputs(size, inputs);
    for (guint i = 0; i < inputs->len; i++)
        if (!sym_mentions(subject->sym, bound, inputs->pdata[i]))
            return false;
    return inputs->len > 0;
}

static void check_implied(Subject *subject, Verdict *verdict) {
    Sym *sym = subject->sym;
    const Access *access = verdict->access;
    const Term *surplus = access_is_surplus(subject, access);
    const Coordinate *coordinates = coordinates_of(subject, access);
    if (!coordinates[0].has_threads && !coordinates[1].has_threads && !coordinates[2].has_threads)
        return;
    Verdict implied = {.access = access, .is_implied = true};
    const bool is_safe = subject_impossible(subject, access->path, subject->ordinary, surplus);
    if (verdict->outcome == ACCESS_UNBOUNDED)
        verdict->outcome = is_safe ? ACCESS_SAFE : ACCESS_UNDECIDED;
    const Term *sizes = sym_const(sym, 0);
    for (int axis = 0; axis < AXES; axis++)
        sizes = coordinates[axis].has_threads ? sym_add(sym, sizes, coordinates[axis].size) : sizes;
    if (is_safe || !find_implied(subject, &implied, sym_and(sym, surplus, sym_above(sym, sizes, 0)), sizes,
                                 expects_any_size(subject, access)))
        return;
    blame_guard(subject, &implied, MAX(surplus_axis(subject, &implied), 0));
    if (!includes_size(subject, &implied))
        grade_relation(subject, &implied);
    implied.evidence.is_edge |= is_spare_element(subject, &implied) || is_per_thread(subject, &implied);
    if (verdict->outcome != ACCESS_FAULTY || !implied.evidence.is_edge)
        *verdict = implied;
}

static void check_inclusive(Subject *subject, Verdict *verdict) {
    const Access *access = verdict->access;
    const Term *one_past = one_past_count(subject, access);
    Verdict implied = {.access = access, .cause = CAUSE_WRONG_GUARD, .axis = -1, .is_implied = true};
    if (one_past && find_implied(subject, &implied, one_past, sym_const(subject->sym, 0), true))
        *verdict = implied;
}

static void check_part(Subject *subject, Verdict *verdict) {
    const Access *access = verdict->access;
    const Term *reaches = reaches_next_part(subject, access);
    if (!reaches || !find_fault(subject, verdict, reaches, access->part, true))
        return;
    verdict->evidence.is_error = false;
    verdict->extent = verdict->offset;
    verdict->cause = CAUSE_WRONG_GUARD;
    verdict->is_inner = true;
}

static void decide(Subject *subject, Verdict *verdict) {
    const Access *access = verdict->access;
    const Term *size = access->size;
    const bool in_whole = size && check_seen(subject, verdict, sym_const(subject->sym, 0), size, false);
    const bool in_part = !access->low || check_seen(subject, verdict, access->low, access->high, true);
    if (verdict->outcome != ACCESS_FAULTY && (size || !in_part))
        verdict->outcome = in_whole && in_part ? ACCESS_SAFE : ACCESS_UNDECIDED;
    // An allocation whose size has no stated relation to the launch says nothing about it.
    const bool is_unrelated = verdict->outcome == ACCESS_FAULTY && verdict->evidence.is_edge;
    if (access->object->space == SPACE_MEMORY &&
        (is_unrelated || (!size && verdict->outcome != ACCESS_FAULTY) ||
         (subject->guesses->len && verdict->outcome == ACCESS_UNDECIDED)))
        check_implied(subject, verdict);
    if (access->object->space == SPACE_MEMORY && !in_whole && verdict->outcome != ACCESS_FAULTY)
        check_inclusive(subject, verdict);
    if (verdict->outcome != ACCESS_FAULTY)
        check_part(subject, verdict);
}

// An access that is unrolled or instantiated many times is given up once enough of them have resisted.
static void decide_unless_hopeless(Subject *subject, Verdict *verdict) {
    gpointer expr = (gpointer)verdict->access->expr;
    const int failures = GPOINTER_TO_INT(g_hash_table_lookup(subject->lint->failures, expr));
    const int64_t before = *sym_steps(subject->sym);
    if (failures < MAX_FAILURES)
        decide(subject, verdict);
    else
        verdict->outcome = ACCESS_UNDECIDED;
    if (verdict->outcome >= ACCESS_UNDECIDED && *sym_steps(subject->sym) - before > COSTLY_STEPS)
        g_hash_table_insert(subject->lint->failures, expr, GINT_TO_POINTER(failures + 1));
}

static const Verdict *earlier_verdict(const GPtrArray *same_offset, const Access *access) {
    for (guint i = 0; i < same_offset->len; i++) {
        const Verdict *verdict = same_offset->pdata[i];
        const Access *other = verdict->access;
        const bool is_alike = other->object == access->object ||
                              (verdict->outcome == ACCESS_SAFE && other->size == access->size &&
                               other->object->space == access->object->space &&
                               other->object->element_size == access->object->element_size);
        if (is_alike && other->width == access->width && other->low == access->low &&
            other->high == access->high && other->part == access->part &&
            (other->path == access->path ||
             (verdict->outcome == ACCESS_SAFE && path_common(other->path, access->path) == other->path)))
            return verdict;
    }
    return NULL;
}

const GPtrArray *verdicts_of(Subject *subject) {
    Arena *arena = subject->lint->arena;
    if (subject->verdicts)
        return subject->verdicts;
    if (subject->twin) {
        subject->is_over_budget |= subject->twin->is_over_budget;
        return subject->verdicts = subject->twin->verdicts;
    }
    subject->verdicts = arena_list(arena);
    const GPtrArray *accesses = subject->launch->accesses;
    g_autoptr(GHashTable) by_offset =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < accesses->len && !subject->launch->is_refused; i++) {
        const Access *access = accesses->pdata[i];
        GPtrArray *same_offset = g_hash_table_lookup(by_offset, access->offset);
        if (!same_offset)
            g_hash_table_insert(by_offset, (gpointer)access->offset, same_offset = g_ptr_array_new());
        const Verdict *earlier = earlier_verdict(same_offset, access);
        Verdict *verdict = arena_copy(arena, earlier ? earlier : &(Verdict){.cause = CAUSE_OTHER, .axis = -1},
                                      sizeof(Verdict));
        verdict->access = access;
        if (!earlier) {
            decide_unless_hopeless(subject, verdict);
            g_ptr_array_add(same_offset, verdict);
        }
        g_ptr_array_add(subject->verdicts, verdict);
    }
    return subject->verdicts;
}
