// Sorts a launch's inputs into sizes and knobs, and gives them their ordinary and strict ranges.
#include "lint/evidence/subject.h"

#include "lint/sym/normal.h"

#include <string.h>

// Solver steps for one launch, and for one file.
#define LAUNCH_STEPS 30000000
#define FILE_STEPS 1000000000

enum { INSTANCES_WITH_EDGES = 3, WIDEST_VECTOR = 16 };

bool is_among(const GPtrArray *items, const void *item) {
    return g_ptr_array_find((GPtrArray *)items, item, NULL);
}

void add_once(GPtrArray *items, const void *item) {
    if (!is_among(items, item))
        g_ptr_array_add(items, (gpointer)item);
}

static void walk_values(const Term *term, GHashTable *seen, GPtrArray *inputs) {
    if (!term || !(term->flags & TERM_HAS_INPUT) || !g_hash_table_add(seen, (gpointer)term))
        return;
    if (term_is_var(term, VAR_INPUT) && term->var->name)
        add_once(inputs, term);
    walk_values(term->op == SYM_ITE ? NULL : term->a, seen, inputs);
    walk_values(term->b, seen, inputs);
    walk_values(term->c, seen, inputs);
}

void add_value_inputs(const Term *term, GPtrArray *inputs) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    walk_values(term, seen, inputs);
}

static void add_inputs(Sym *sym, const Term *term, GPtrArray *inputs) {
    const GPtrArray *vars = term && (term->flags & TERM_HAS_INPUT) ? sym_vars(sym, term) : NULL;
    for (guint i = 0; vars && i < vars->len; i++)
        if (term_is_var(vars->pdata[i], VAR_INPUT) && ((const Term *)vars->pdata[i])->var->name)
            add_once(inputs, vars->pdata[i]);
}

// What a kernel is handed, which is more than its arguments where they are closures.
static void add_argument_inputs(Sym *sym, const Value *value, GPtrArray *inputs) {
    add_inputs(sym, value->term, inputs);
    if (value->kind == VALUE_CHOICE) {
        add_argument_inputs(sym, value->left, inputs);
        add_argument_inputs(sym, value->right, inputs);
    }
    for (int i = 0; value->kind == VALUE_AGGREGATE && i < value->cell_count; i++)
        add_argument_inputs(sym, value->cells[i].value, inputs);
}

static void add_bounding_inputs(const Term *condition, GHashTable *seen, GPtrArray *inputs) {
    if (condition->op == SYM_NOT || condition->op == SYM_AND || condition->op == SYM_OR) {
        add_bounding_inputs(condition->a, seen, inputs);
        if (condition->b)
            add_bounding_inputs(condition->b, seen, inputs);
    } else if (condition->op != SYM_HINT && (condition->flags & TERM_HAS_INDEX)) {
        walk_values(condition, seen, inputs);
    }
}

// The inputs that bound or scale an index in the kernel.
static GPtrArray *index_inputs(Subject *subject) {
    const Launch *launch = subject->launch;
    GPtrArray *inputs = arena_list(subject->lint->arena);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < launch->accesses->len; i++) {
        const Access *access = launch->accesses->pdata[i];
        walk_values(access->offset, seen, inputs);
        add_inputs(subject->sym, access->offset, subject->inputs);
        add_inputs(subject->sym, access->size, subject->inputs);
        for (const Path *step = access->path;
             step && step != launch->kernel_path && g_hash_table_add(seen, (gpointer)step);
             step = step->before) {
            add_bounding_inputs(step->condition, seen, inputs);
            add_inputs(subject->sym, step->condition, subject->inputs);
        }
    }
    return inputs;
}

bool block_is_divided_by_grid(const Subject *subject, int axis) {
    const Rounding *block = subject->block[axis];
    const Term *grid = subject->launch->grid[axis]->term;
    // What was meant as the block may be cut down to a small size.
    const Term *least = term_unwrapped(grid), *full = least->op == SYM_MIN ? least->b : grid;
    // With a block for each head, say, the kernel may be told how wide a head is.
    if (!block->quotient || term_equals(grid, 1) ||
        (!term_is_const(grid) && size_parameter(subject, block->quotient)))
        return false;
    // Its threads may each take several elements.
    const int64_t warp = g_array_index(subject->lint->trace->targets, Target, 0).device->warp_size;
    if (term_is_const(grid) && term_is_const(block->divisor) && grid->value > 0 && grid->value % warp == 0)
        return block->divisor->value % grid->value == 0;
    return sym_same(subject->sym, block->divisor, grid) || sym_same(subject->sym, block->divisor, full);
}

static void find_sizes(Subject *subject) {
    const Launch *launch = subject->launch;
    g_autoptr(GPtrArray) covered = g_ptr_array_new(), divisors = g_ptr_array_new();
    g_autoptr(GPtrArray) in_block = g_ptr_array_new(), handed = g_ptr_array_new();
    for (int axis = 0; axis < AXES; axis++) {
        const Rounding *grid = rounding_innermost(subject->grid[axis]),
                       *block = rounding_innermost(subject->block[axis]);
        add_value_inputs(grid->size, covered);
        add_value_inputs(subject->grid[axis]->divisor, divisors);
        add_value_inputs(launch->block[axis]->term, in_block);
        if (block_is_divided_by_grid(subject, axis)) {
            add_value_inputs(block->size, covered);
            add_value_inputs(launch->grid[axis]->term, divisors);
        }
        add_value_inputs(launch->grid[axis]->term, subject->shaping);
        add_value_inputs(launch->block[axis]->term, subject->shaping);
        add_inputs(subject->sym, launch->grid[axis]->term, subject->inputs);
        add_inputs(subject->sym, launch->block[axis]->term, subject->inputs);
    }
    add_value_inputs(launch->dynamic_shared, subject->shaping);
    add_inputs(subject->sym, launch->dynamic_shared, subject->inputs);
    for (int i = 0; i < launch->arg_count; i++)
        add_argument_inputs(subject->sym, launch->args[i], handed);
    for (guint i = 0; i < handed->len; i++)
        add_once(subject->inputs, handed->pdata[i]);
    for (const Path *step = launch->path; step; step = step->before)
        add_inputs(subject->sym, step->condition, subject->inputs);
    const GPtrArray *indexing = index_inputs(subject);
    for (guint i = 0; i < subject->inputs->len; i++) {
        const Term *input = subject->inputs->pdata[i];
        const InputInfo *info = input_info(subject, input);
        // blockDim scales every index, so a block's input counts only where the kernel is handed it too.
        const bool indexes =
            is_among(indexing, input) && (is_among(handed, input) || !is_among(in_block, input));
        // A buffer with an element for each thread of a given grid and block follows their shape.
        const bool follows_shape = input == term_unwrapped(launch->block[0]->term) &&
                                   !is_among(handed, input) &&
                                   term_is_var(term_unwrapped(launch->grid[0]->term), VAR_INPUT);
        const bool is_knob = (is_among(divisors, input) && !is_among(covered, input)) || follows_shape;
        if (info->is_guessed)
            g_ptr_array_add(subject->guesses, (gpointer)input);
        if (!info->is_setting && input->range.hi > 1 && !is_knob &&
            (is_among(covered, input) || indexes || info->sizes_allocation))
            g_ptr_array_add(subject->sizes, (gpointer)input);
    }
}

static bool is_type_maximum(Wide bound) {
    return bound == INT32_MAX || bound == UINT32_MAX || bound >= INT64_MAX;
}

static bool is_factor(const Term *product, const Term *input) {
    product = term_unwrapped(product);
    return product == input ||
           (product->op == SYM_MUL && (is_factor(product->a, input) || is_factor(product->b, input)));
}

// The range that the code's own checks speak of; `hi` is 0 where they give no upper bound.
static Interval stated_range(const Launch *launch, const Term *input) {
    Interval stated = {0, 0};
    for (const Path *step = launch->path; step; step = step->before) {
        const bool is_strict = step->condition->op == SYM_NOT;
        const Term *comparison = is_strict ? step->condition->a : step->condition;
        if (comparison->op != SYM_LE)
            continue;
        const Term *less = is_strict ? comparison->b : comparison->a,
                   *more = is_strict ? comparison->a : comparison->b;
        if (term_is_const(more) && is_factor(less, input) && !is_type_maximum(more->value - is_strict) &&
            !is_type_maximum(more->value))
            stated.hi = stated.hi ? MIN(stated.hi, more->value - is_strict) : more->value - is_strict;
        if (term_is_const(less) && term_unwrapped(more) == input)
            stated.lo = MAX(stated.lo, less->value);
    }
    return stated;
}

static void narrow(Subject *subject, const Term *input, Interval ordinary, Interval strict) {
    ordinary = interval_meet(ordinary, input->range);
    strict = interval_meet(strict, input->range);
    if (ordinary.lo <= ordinary.hi)
        subject->ordinary = box_with(subject->sym, subject->ordinary, input, ordinary);
    if (strict.lo <= strict.hi)
        subject->strict = box_with(subject->sym, subject->strict, input, strict);
}

static void set_ranges(Subject *subject, const Term *input) {
    Sym *sym = subject->sym;
    const LintJob *job = subject->lint->job;
    Interval ordinary = INTERVAL_ALL, strict = INTERVAL_ALL;
    if (is_among(subject->sizes, input)) {
        const Interval stated = stated_range(subject->launch, input);
        ordinary = (Interval){1, stated.hi > 0 ? stated.hi : MAX(job->max_size, 2 * stated.lo)};
        strict.lo = 0;
        if (stated.hi > 0)
            add_once(subject->stated, input);
    }
    if (is_among(subject->shaping, input) && input->range.hi > 1 && !is_among(subject->sizes, input))
        ordinary.lo = 0;
    for (guint i = 0; i < job->assumptions->len; i++) {
        const Assumption *assumption = &g_array_index(job->assumptions, Assumption, i);
        if (strcmp(assumption->input, input->var->name) != 0)
            continue;
        strict = interval_meet(strict, (Interval){assumption->min, assumption->max});
        ordinary.hi =
            assumption->max < INT64_MAX && !is_among(subject->stated, input) ? assumption->max : ordinary.hi;
        ordinary = interval_meet(ordinary, strict);
        if (assumption->max < INT64_MAX)
            add_once(subject->stated, input);
        if (assumption->multiple_of > 1)
            subject->assumed = sym_and(
                sym, subject->assumed,
                sym_is(sym, sym_binary(sym, SYM_REM, input, sym_const(sym, assumption->multiple_of)), 0));
    }
    narrow(subject, input, ordinary, strict);
}

// A size that need not fill a block may still have to fill a vector, so a guessed one does.
static void assume_whole_vectors(Subject *subject, const Rounding *outermost) {
    Sym *sym = subject->sym;
    const Rounding *rounding = rounding_innermost(outermost);
    const Wide share = term_is_const(rounding->divisor) ? rounding->divisor->value : WIDEST_VECTOR;
    const Wide lanes = wide_gcd(share, WIDEST_VECTOR) / (share <= WIDEST_VECTOR && share % 2 == 0 ? 2 : 1);
    if (rounding->quotient && has_guess(subject, rounding->size) && !(rounding->size->flags & TERM_IS_OPAQUE))
        subject->whole_vectors =
            sym_and(sym, subject->whole_vectors,
                    sym_is(sym, sym_binary(sym, SYM_REM, rounding->size, sym_const(sym, lanes)), 0));
}

Subject *subject_new(Lint *lint, const Launch *launch) {
    Arena *arena = lint->arena;
    Subject *subject = ARENA_NEW(arena, Subject);
    *subject = (Subject){.lint = lint,
                         .sym = lint->sym,
                         .launch = launch,
                         .inputs = arena_list(arena),
                         .sizes = arena_list(arena),
                         .shaping = arena_list(arena),
                         .stated = arena_list(arena),
                         .guesses = arena_list(arena),
                         .assumed = sym_const(lint->sym, 1),
                         .whole_vectors = sym_const(lint->sym, 1),
                         .last_step = MIN(*sym_steps(lint->sym) + LAUNCH_STEPS, FILE_STEPS),
                         .coordinates = arena_table(arena, NULL, NULL),
                         .tilings = arena_table(arena, NULL, NULL)};
    for (int axis = 0; axis < AXES; axis++) {
        subject->grid[axis] = rounding_of(lint->sym, launch, launch->grid[axis]);
        subject->block[axis] = rounding_of(lint->sym, launch, launch->block[axis]);
    }
    gpointer site =
        launch->expr->site && !launch->caller.file ? (gpointer)launch->expr->site : (gpointer)launch;
    const int earlier = GPOINTER_TO_INT(g_hash_table_lookup(lint->instances, site));
    g_hash_table_insert(lint->instances, site, GINT_TO_POINTER(earlier + 1));
    find_sizes(subject);
    subject->seeks_edges = earlier < INSTANCES_WITH_EDGES && !subject->guesses->len;
    for (guint i = 0; i < subject->inputs->len; i++)
        set_ranges(subject, subject->inputs->pdata[i]);
    for (int axis = 0; axis < AXES; axis++)
        assume_whole_vectors(subject, subject->grid[axis]);
    for (guint i = 0; i < launch->counters->len && subject->guesses->len; i++)
        assume_whole_vectors(
            subject, rounding_of(lint->sym, launch, ((const Counter *)launch->counters->pdata[i])->count));
    return subject;
}

void subject_renew_budget(Subject *subject) {
    subject->last_step = *sym_steps(subject->sym) + LAUNCH_STEPS / 4;
    subject->is_over_budget = false;
}

static bool has_budget(Subject *subject) {
    subject->is_over_budget |= *sym_steps(subject->sym) > subject->last_step;
    return !subject->is_over_budget;
}

bool subject_impossible(Subject *subject, const Path *path, const Box *box, const Term *goal) {
    return term_equals(goal, 0) ||
           (has_budget(subject) &&
            sym_impossible(subject->sym, path_and(subject->sym, path, subject->assumed), box, goal));
}

bool subject_find(Subject *subject, const Path *path, const Box *box, const Term *goal, unsigned flags,
                  const Box **witness) {
    return !term_equals(goal, 0) && has_budget(subject) &&
           sym_find(
               subject->sym,
               path_and(subject->sym, path, sym_and(subject->sym, subject->assumed, subject->whole_vectors)),
               box, goal, flags, witness);
}

const Box *subject_fix_inputs(const Subject *subject, const Box *witness) {
    const Box *fixed = subject->ordinary;
    for (const Box *entry = witness; entry; entry = entry->next) {
        const Term *var = entry->var;
        const bool is_hosts = var->id < subject->launch->first_kernel_term;
        const bool is_fixed = var->var->kind == VAR_INPUT ||
                              (is_hosts && (var->var->kind == VAR_OPAQUE || subject->guesses->len));
        if (is_fixed && entry->range.lo == entry->range.hi && box_find(witness, var) == entry)
            fixed = box_with(subject->sym, fixed, var, entry->range);
    }
    return fixed;
}

bool subject_is_threaded(const Subject *subject, const Term *term) {
    const GPtrArray *vars =
        term->flags & (TERM_HAS_INDEX | TERM_HAS_OPAQUE) ? sym_vars(subject->sym, term) : NULL;
    for (guint i = 0; vars && i < vars->len; i++) {
        const Term *var = vars->pdata[i];
        if (var->id >= subject->launch->first_kernel_term && var->var->kind != VAR_INPUT)
            return true;
    }
    return false;
}

const Term *shape_volume(Sym *sym, const Value *const shape[AXES]) {
    return sym_mul(sym, sym_mul(sym, shape[0]->term, shape[1]->term), shape[2]->term);
}

const Term *subject_threads(const Subject *subject) {
    return shape_volume(subject->sym, subject->launch->block);
}

static const Term *is_within(Sym *sym, const Term *count, int64_t limit) {
    const Term *is_positive = sym_above(sym, count, 0);
    return limit == LIMIT_UNKNOWN ? is_positive
                                  : sym_and(sym, is_positive, sym_not(sym, sym_above(sym, count, limit)));
}

const Term *shape_is_legal(Sym *sym, const Device *device, const Value *const grid[AXES],
                           const Value *const block[AXES]) {
    const Term *is_legal = is_within(sym, shape_volume(sym, block), device->max_threads_per_block);
    for (int axis = 0; axis < AXES; axis++)
        is_legal = sym_and(sym, is_legal,
                           sym_and(sym, is_within(sym, grid[axis]->term, device->max_grid[axis]),
                                   is_within(sym, block[axis]->term, device->max_block[axis])));
    return is_legal;
}

Wide value_at_witness(const Subject *subject, const Box *witness, const Term *term) {
    Wide value;
    return sym_value(subject->sym, witness, term, &value) ? value : 0;
}

const char *text_at_witness(const Subject *subject, const Box *witness, const Term *term) {
    Wide value;
    return sym_value(subject->sym, witness, term, &value) ? sym_number_text(subject->sym, value) : "?";
}

int64_t subject_registers(const Subject *subject, const Device *device) {
    const IrFunction *kernel = subject->launch->kernel;
    const RegisterTable *table = subject->lint->registers;
    return table && kernel && kernel->symbol ? registers_of(table, kernel->symbol, device) : LIMIT_UNKNOWN;
}

const Term *sizes_are_positive(const Subject *subject) {
    Sym *sym = subject->sym;
    const Term *all = sym_const(sym, 1);
    for (int part = 0; part < 2 * AXES; part++)
        for (const Rounding *level = (part < AXES ? subject->grid : subject->block)[part % AXES]; level;
             level = level->inner) {
            const Term *fills =
                sym_le(sym, level->rounds_up ? sym_const(sym, 1) : level->divisor, level->size);
            const Term *holds = sym_and(sym, sym_above(sym, level->divisor, 0), fills);
            if (!(holds->flags & TERM_HAS_OPAQUE) && !term_is_const(holds))
                all = sym_and(sym, all, holds);
        }
    // A witness cannot decide a product of inputs that is beyond the ordinary.
    const Term *area = sym_mul(sym, subject->grid[0]->size, subject->grid[1]->size);
    const bool is_product = subject->grid[0]->size->flags & subject->grid[1]->size->flags & TERM_HAS_INPUT;
    return is_product && !(area->flags & TERM_IS_OPAQUE) ? sym_and_known(sym, all, area) : all;
}

bool has_iteration(const Subject *subject, const Term *term) {
    const GPtrArray *vars = sym_vars(subject->sym, term);
    for (guint i = 0; i < vars->len; i++)
        if (term_is_var(vars->pdata[i], VAR_INDEX) && !((const Term *)vars->pdata[i])->var->name)
            return true;
    return false;
}

bool has_guess(const Subject *subject, const Term *term) {
    for (guint i = 0; i < subject->guesses->len; i++)
        if (sym_mentions(subject->sym, term, subject->guesses->pdata[i]))
            return true;
    return false;
}

const InputInfo *input_info(const Subject *subject, const Term *input) {
    return g_hash_table_lookup(subject->lint->trace->inputs, input);
}

bool counts_processors(const Subject *subject, const Value *const shape[AXES]) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (int axis = 0; axis < AXES; axis++)
        add_value_inputs(shape[axis]->term, inputs);
    for (guint i = 0; i < inputs->len; i++)
        if (input_info(subject, inputs->pdata[i])->counts_processors)
            return true;
    return false;
}

bool machine_picks_block(const Subject *subject) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    add_value_inputs(subject_threads(subject), inputs);
    for (guint i = 0; i < inputs->len; i++)
        if (input_info(subject, inputs->pdata[i])->is_machines)
            return true;
    return false;
}

bool has_inputs_of(const Subject *subject, const Term *term, const Term *other) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    add_value_inputs(other, inputs);
    for (guint i = 0; i < inputs->len; i++)
        if (!sym_mentions(subject->sym, term, inputs->pdata[i]))
            return false;
    return inputs->len > 0;
}

const IrVar *size_parameter(const Subject *subject, const Term *size) {
    const Launch *launch = subject->launch;
    for (int i = 0; i < launch->arg_count; i++)
        if (launch->args[i]->kind == VALUE_INT && *launch->kernel->params[i]->name &&
            sym_same(subject->sym, launch->args[i]->term, size))
            return launch->kernel->params[i];
    return NULL;
}
