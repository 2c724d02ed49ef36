// A knob is assumed valid, so a fault must hold at each usual value of the knobs that the code admits.
#include "lint/evidence/weigh.h"

#include "lint/evidence/coordinate.h"

enum { MAX_SINGLE_VARIATIONS = 4, SMALL_OFFSET = 1 << 20 };

Fault fault_above(Sym *sym, const Term *amount, int64_t limit) {
    return (Fault){limit == LIMIT_UNKNOWN ? NULL : sym_above(sym, amount, limit), amount};
}

const Term *fault_goal(Sym *sym, Fault fault) {
    return term_equals(fault.condition, 0) ? fault.condition
                                           : sym_and_known(sym, fault.condition, fault.amount);
}

static const Path *path_of(const Subject *subject, const Question *question) {
    return question->thread_path ? question->thread_path : subject->launch->path;
}

static GPtrArray *knobs_of(const Subject *subject, const Question *question, Fault fault) {
    GPtrArray *knobs = g_ptr_array_new();
    if (question->thread_path)
        for (int axis = 0; axis < AXES; axis++) {
            add_value_inputs(subject->launch->grid[axis]->term, knobs);
            add_value_inputs(subject->launch->block[axis]->term, knobs);
        }
    else
        add_value_inputs(fault.amount, knobs);
    if (!question->thread_path && fault.amount == subject->launch->dynamic_shared)
        add_value_inputs(subject->launch->opt_in, knobs);
    for (guint i = knobs->len; i-- > 0;)
        if (is_among(subject->sizes, knobs->pdata[i]) || ((const Term *)knobs->pdata[i])->range.hi <= 1)
            g_ptr_array_remove_index(knobs, i);
    return knobs;
}

static GPtrArray *take_processor_counts(const Subject *subject, GPtrArray *knobs) {
    GPtrArray *settings = g_ptr_array_new();
    for (guint i = knobs->len; i-- > 0;)
        if (input_info(subject, knobs->pdata[i])->counts_processors)
            g_ptr_array_add(settings, g_ptr_array_steal_index(knobs, i));
    return settings;
}

static bool divides_into_blocks(const Subject *subject, const Term *knob) {
    const Rounding *rounding = rounding_innermost(subject->grid[0]);
    return term_unwrapped(subject->launch->block[0]->term) == knob && rounding->quotient &&
           term_unwrapped(rounding->own_divisor) == knob && !rounding->rounds_up;
}

static const Box *with_knobs(const Subject *subject, const Box *box, const GPtrArray *knobs, int which,
                             bool in_kernel) {
    static const Wide usual[2][USUAL_VALUES] = {{256, 32, 1}, {256, 32, 16}};
    for (guint i = 0; i < knobs->len; i++) {
        const InputInfo *info = input_info(subject, knobs->pdata[i]);
        const Interval range = box_range(box, knobs->pdata[i]);
        const Wide value = info->is_setting
                               ? info->usual[which]
                               : usual[in_kernel || divides_into_blocks(subject, knobs->pdata[i])][which];
        box = box_with(subject->sym, box, knobs->pdata[i], interval_point(CLAMP(value, range.lo, range.hi)));
    }
    return box;
}

static bool turns_on(const Subject *subject, const Question *question, Fault fault, const Term *input) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    bool sets_range = sym_mentions(sym, subject_threads(subject), input);
    for (int axis = 0; axis < AXES; axis++)
        sets_range |= sym_mentions(sym, launch->grid[axis]->term, input) &&
                      sym_mentions(sym, fault.condition, launch->block_index[axis]);
    return sym_mentions(sym, fault.condition, input) || (question->thread_path && sets_range);
}

// The program may give a lost number one value only, so the fault must not turn on which.
static bool holds_at_any_guess(Subject *subject, const Question *question, Fault fault, const Box *box) {
    // The last is for a guess on its own: a product of several such is not ordinary.
    static const Wide values[] = {1024, 16, 768, 1 << 19};
    g_autoptr(GPtrArray) guesses = g_ptr_array_new();
    for (guint i = 0; i < subject->guesses->len && !question->trusts_guesses; i++)
        if (turns_on(subject, question, fault, subject->guesses->pdata[i]))
            g_ptr_array_add(guesses, subject->guesses->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(values) - (guesses->len > 1) && guesses->len; i++) {
        const Box *pinned = box, *found;
        for (guint j = 0; j < guesses->len; j++) {
            const Interval range = box_range(box, guesses->pdata[j]);
            pinned = box_with(subject->sym, pinned, guesses->pdata[j],
                              interval_point(CLAMP(values[i], range.lo, range.hi)));
        }
        if (!subject_find(subject, path_of(subject, question), pinned, fault_goal(subject->sym, fault), 0,
                          &found))
            return false;
    }
    return true;
}

static bool find_in(Subject *subject, const Question *question, Fault fault, const Box *box,
                    const Box **witness) {
    Sym *sym = subject->sym;
    const Path *path = path_of(subject, question);
    const bool in_kernel = question->thread_path != NULL;
    const unsigned flags = in_kernel ? 0 : FIND_SMALLEST;
    if ((fault.amount->flags & TERM_IS_OPAQUE) ||
        (!question->is_known_possible && subject_impossible(subject, path, box, fault.condition)) ||
        !holds_at_any_guess(subject, question, fault, box))
        return false;
    g_autoptr(GPtrArray) knobs = knobs_of(subject, question, fault);
    *witness = NULL;
    if (question->knobs == KNOBS_ANY) {
        g_autoptr(GPtrArray) settings = take_processor_counts(subject, knobs);
        box = with_knobs(subject, box, settings, 0, in_kernel);
    }
    const int usual_values = question->knobs == KNOBS_ANY ? 0 : USUAL_VALUES;
    for (int which = 0;
         which < usual_values && knobs->len && !(*witness && question->knobs == KNOBS_MOST_USUAL); which++) {
        const Box *pinned = with_knobs(subject, box, knobs, which, in_kernel), *found;
        if (subject_find(subject, path, pinned, fault_goal(sym, fault), flags, &found))
            *witness = *witness ? *witness : found;
        else if (subject_find(subject, in_kernel ? subject->launch->kernel_path : path, pinned,
                              sym_const(sym, 1), FIND_QUICKLY, &found))
            return false;
    }
    for (guint i = 0; i < knobs->len; i++)
        box = box_with(
            sym, box, knobs->pdata[i],
            interval_meet(box_range(box, knobs->pdata[i]), (Interval){1, subject->lint->job->max_size}));
    return *witness || subject_find(subject, path, box, fault_goal(sym, fault), flags, witness);
}

static bool path_mentions(Sym *sym, const Path *path, const Term *var) {
    for (; path; path = path->before)
        if ((path->condition->flags & TERM_HAS_INPUT) && sym_mentions(sym, path->condition, var))
            return true;
    return false;
}

// All that a query can tell of a target. Targets with the same one get the same answer.
static const Term *target_view(const Subject *subject, const Path *path, const Term *condition,
                               guint target) {
    Sym *sym = subject->sym;
    const Term *var = subject->lint->trace->target;
    for (; path; path = path->before)
        if ((path->condition->flags & TERM_HAS_INPUT) && sym_mentions(sym, path->condition, var))
            condition = sym_and(sym, condition, path->condition);
    return sym_mentions(sym, condition, var) ? sym_replace(sym, condition, var, sym_const(sym, target))
                                             : condition;
}

static bool uses_inputs(const Subject *subject, const Question *question, const Evidence *evidence) {
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    const Term *amount = evidence->fault.amount;
    for (int axis = 0; axis < AXES && question->thread_path; axis++)
        amount = sym_add(
            subject->sym, amount,
            sym_add(subject->sym, subject->launch->grid[axis]->term, subject->launch->block[axis]->term));
    sym_inputs_used(subject->sym, evidence->witness, amount, false, used);
    g_ptr_array_remove(used, (gpointer)subject->lint->trace->target);
    return used->len > 0;
}

static bool is_reached(const Subject *subject, const Box *on_target, bool path_differs) {
    for (const Path *step = subject->launch->path; step && path_differs; step = step->before)
        if ((step->condition->flags & TERM_HAS_INPUT) &&
            sym_mentions(subject->sym, step->condition, subject->lint->trace->target) &&
            sym_range(subject->sym, on_target, step->condition).hi == 0)
            return false;
    return true;
}

// Returns how many targets can reach the fault at all.
static guint find_on_targets(Subject *subject, const Question *question, const Box *box, bool is_ordinary,
                             Evidence *evidence) {
    Sym *sym = subject->sym;
    const Trace *trace = subject->lint->trace;
    const bool path_differs = path_mentions(sym, path_of(subject, question), trace->target);
    const Term *asked = NULL;
    const Box *witness = NULL;
    bool holds = false;
    guint reaching = 0;
    for (guint i = 0; i < trace->targets->len; i++) {
        const Target *target = &g_array_index(trace->targets, Target, i);
        Fault fault =
            question->on_target ? question->on_target(subject, target, question->variant) : question->fault;
        if (!fault.condition)
            continue;
        if (is_ordinary && question->if_ordinary)
            fault.condition = sym_and(sym, fault.condition, question->if_ordinary);
        const Box *pinned = box_with(sym, box, trace->target, interval_point(i));
        const bool differs = path_differs || sym_mentions(sym, fault.condition, trace->target);
        if (i == 0 && differs && !question->on_target && !question->is_known_possible &&
            subject_impossible(subject, path_of(subject, question), box, fault.condition))
            return 0;
        const Term *view =
            target_view(subject, path_differs ? path_of(subject, question) : NULL, fault.condition, i);
        if (view != asked)
            holds = find_in(subject, question, fault, pinned, &witness);
        asked = view;
        if (holds && !evidence->target)
            *evidence = (Evidence){witness, fault, target, arena_list(subject->lint->arena), false, false};
        if (holds)
            g_ptr_array_add(evidence->targets, (gpointer)target);
        reaching += holds || is_reached(subject, pinned, path_differs);
    }
    return reaching;
}

bool weigh(Subject *subject, const Question *question, Evidence *evidence) {
    *evidence = (Evidence){0};
    guint reaching = find_on_targets(subject, question, subject->ordinary, true, evidence);
    const bool is_ordinary = evidence->target != NULL;
    if (!is_ordinary && !question->is_ordinary_only && subject->seeks_edges &&
        (subject->sizes->len || question->if_ordinary))
        reaching = find_on_targets(subject, question, subject->strict, false, evidence);
    if (!evidence->target)
        return false;
    const Lint *lint = subject->lint;
    evidence->is_error =
        !uses_inputs(subject, question, evidence) ||
        (!question->thread_path && subject_impossible(subject, subject->launch->path, subject->strict,
                                                      sym_not(subject->sym, evidence->fault.condition)));
    evidence->is_edge = (!is_ordinary && !evidence->is_error) ||
                        (lint->job->default_targets && evidence->targets->len < reaching);
    evidence->is_error &= !evidence->is_edge;
    return true;
}

Evidence evidence_everywhere(const Lint *lint, const Box *witness) {
    const GArray *targets = lint->trace->targets;
    Evidence evidence = {
        .witness = witness, .target = &g_array_index(targets, Target, 0), .targets = arena_list(lint->arena)};
    for (guint i = 0; i < targets->len; i++)
        g_ptr_array_add(evidence.targets, &g_array_index(targets, Target, i));
    return evidence;
}

// A small index that overruns a fixed array is not excused by a problem too small to reach it.
static bool only_ends_the_work(const Subject *subject, const Access *access, const Term *input) {
    Sym *sym = subject->sym;
    if (sym_range(sym, subject->strict, access->offset).hi > SMALL_OFFSET ||
        sym_mentions(sym, access->offset, input))
        return false;
    for (const Path *step = access->path; step && step != subject->launch->kernel_path; step = step->before)
        if (sym_mentions(sym, step->condition, input) &&
            sym_mentions(sym, step->condition, subject->launch->block_index[0]))
            return !term_equals(subject->launch->grid[0]->term, 1);
    return false;
}

// Little is left to the caller where one input both sizes the buffer and bounds the access, or where
// the code itself says how large an input may be beside an array of fixed size.
static bool is_accounted_for(const Subject *subject, const Access *access, const Term *input) {
    const Term *size = access ? access->size : NULL;
    if (!size || !sym_mentions(subject->sym, size, input))
        return size && term_is_const(size) && access->object->space != SPACE_MEMORY &&
               (is_among(subject->stated, input) || only_ends_the_work(subject, access, input));
    for (const Path *step = access->path; step; step = step->before)
        if ((step->condition->flags & TERM_HAS_INDEX) && sym_mentions(subject->sym, step->condition, input))
            return true;
    return sym_mentions(subject->sym, access->offset, input);
}

// The inputs that the fault turns on, but that a caller could choose to suit the launch.
static GPtrArray *free_inputs(const Subject *subject, const Path *path, Fault fault) {
    GPtrArray *inputs = g_ptr_array_new();
    add_value_inputs(fault.condition, inputs);
    g_autoptr(GPtrArray) conditions = path_conditions(path);
    const Path *start = subject->launch->kernel_path;
    g_ptr_array_remove_range(conditions, 0, MIN(conditions->len, start ? (guint)start->length : 0));
    g_autoptr(GPtrArray) related = path_take_related(subject->sym, conditions, fault.condition);
    for (guint i = 0; i < related->len; i++)
        if (((const Term *)related->pdata[i])->flags & TERM_HAS_INDEX)
            add_value_inputs(related->pdata[i], inputs);
    for (guint i = inputs->len; i-- > 0;) {
        const Term *input = inputs->pdata[i];
        const bool is_size = is_among(subject->sizes, input);
        const bool in_shared = !is_size &&
                               sym_mentions(subject->sym, subject->launch->dynamic_shared, input) &&
                               !sym_mentions(subject->sym, subject_threads(subject), input);
        if ((is_among(subject->shaping, input) && !in_shared) ||
            (!is_size && !sym_mentions(subject->sym, fault.condition, input)) || input->range.hi <= 1)
            g_ptr_array_remove_index(inputs, i);
    }
    return inputs;
}

static bool is_safe_at(Subject *subject, const Path *path, Fault fault, const Box *box) {
    const Box *found;
    return subject_find(subject, subject->launch->kernel_path, box, sym_const(subject->sym, 1),
                        FIND_QUICKLY | FIND_WITH_OVERFLOW, &found) &&
           (subject_impossible(subject, path, box, fault.condition) ||
            !subject_find(subject, path, box, fault.condition, FIND_WITH_OVERFLOW, &found));
}

static const Box *with_value(const Subject *subject, const Box *box, const Term *input, Wide value) {
    const Interval range = box_range(subject->strict, input);
    return box_with(subject->sym, box, input, interval_point(CLAMP(value, range.lo, range.hi)));
}

static bool is_safe_with(Subject *subject, const Path *path, Fault fault, const Box *fixed,
                         const GPtrArray *inputs, Wide value) {
    const Box *all = fixed;
    for (guint i = 0; i < inputs->len; i++)
        all = with_value(subject, all, inputs->pdata[i], value);
    bool is_safe = inputs->len && is_safe_at(subject, path, fault, all);
    for (guint i = 0; i < MIN(inputs->len, MAX_SINGLE_VARIATIONS) && inputs->len > 1 && !is_safe; i++)
        is_safe = is_safe_at(subject, path, fault, with_value(subject, fixed, inputs->pdata[i], value));
    return is_safe;
}

bool relation_may_prevent(Subject *subject, const Path *path, Fault fault, const Access *access,
                          const Box *witness) {
    static const Wide extremes[] = {1, 1 << 10, 1 << 24};
    g_autoptr(GPtrArray) inputs = free_inputs(subject, path, fault);
    const Box *fixed = subject_fix_inputs(subject, witness);
    Wide largest = 0;
    for (guint i = 0; i < subject->shaping->len; i++)
        largest = MAX(largest, value_at_witness(subject, witness, subject->shaping->pdata[i]));
    // An input that is accounted for may still have to be large enough, as a row's pitch must.
    if (is_safe_with(subject, path, fault, fixed, inputs, MAX(largest, 1 << 10) * 2 + 1))
        return true;
    for (guint i = inputs->len; i-- > 0;)
        if (is_accounted_for(subject, access, inputs->pdata[i]))
            g_ptr_array_remove_index(inputs, i);
    bool is_safe = false;
    for (size_t i = 0; i < G_N_ELEMENTS(extremes) && !is_safe; i++)
        is_safe = is_safe_with(subject, path, fault, fixed, inputs, extremes[i]);
    for (guint i = 0; i < subject->shaping->len && !is_safe; i++)
        is_safe = is_safe_with(subject, path, fault, fixed, inputs,
                               value_at_witness(subject, witness, subject->shaping->pdata[i]));
    // An input that only shifts the index is a position, and 0 is as ordinary as 1.
    const Term *guards = path_since(subject->sym, path, subject->launch->kernel_path);
    for (guint i = inputs->len; i-- > 0 && access;) {
        const Term *stride = stride_of(subject, access->offset, inputs->pdata[i]);
        if (!stride || term_equals(stride, 0) || sym_mentions(subject->sym, guards, inputs->pdata[i]))
            g_ptr_array_remove_index(inputs, i);
    }
    return is_safe || (access && is_safe_with(subject, path, fault, fixed, inputs, 0));
}
