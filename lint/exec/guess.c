// Lost numbers. The host reads some sizes from files, or keeps them where they are not followed. They stay
// opaque on the host, but a launch gets a guessed input in place of each, so that its kernel can be checked.
// lint/evidence decides how little a witness may assume of a guess.
#include "lint/exec/exec.h"
#include "lint/ir/walk.h"

typedef struct {
    const char *name;  // how the code first reads it
    const Term *guess; // made by the first launch that needs it
} Lost;

typedef struct {
    Exec *exec;
    GHashTable *terms, *values; // what each becomes
    GHashTable *tied;           // Term: variables that an opaque branch on the way was decided by
} Guessing;

const Term *lose_term(Exec *exec, const Term *opaque) {
    if (!exec->launch && term_is_var(opaque, VAR_OPAQUE) && opaque->range.hi > UINT8_MAX)
        g_hash_table_insert(exec->lost, (gpointer)opaque, ARENA_NEW(exec->arena, Lost));
    return opaque;
}

const Value *value_lost(Exec *exec, const IrType *type) {
    const Value *value = value_opaque(exec, type, NULL);
    if (value->kind == VALUE_INT && !type->is_enum)
        lose_term(exec, value->term);
    if (value->kind == VALUE_POINTER && !exec->launch)
        value->object->fill = FILL_LOST;
    return value;
}

bool is_lost(const Exec *exec, const Term *term) {
    return g_hash_table_contains(exec->lost, term_unwrapped(term));
}

void name_lost(const Exec *exec, const Value *value, const IrExpr *expr) {
    Lost *lost = value->kind == VALUE_INT ? g_hash_table_lookup(exec->lost, value->term) : NULL;
    if (lost && !lost->name && expr && !expr->range.in_macro)
        lost->name = ir_text(exec->arena, expr->range);
}

static void add_guesses(Guessing *guessing, const Term *term, const char *name) {
    Exec *exec = guessing->exec;
    if (!term || !(term->flags & TERM_HAS_OPAQUE))
        return;
    const GPtrArray *vars = sym_vars(exec->sym, term);
    for (guint i = 0; i < vars->len; i++) {
        const Term *var = vars->pdata[i];
        Lost *lost = g_hash_table_lookup(exec->lost, var);
        if (!lost || g_hash_table_contains(guessing->tied, var))
            continue;
        if (!lost->guess) {
            const bool is_whole = var == term_unwrapped(term) && name && *name;
            lost->guess = guessed_input(exec, is_whole ? name : lost->name ? lost->name : "size", var->range);
        }
        g_hash_table_insert(guessing->terms, (gpointer)var, (gpointer)lost->guess);
    }
}

// A pointer into the middle of an allocation has a part of it, whose end is not known.
static const Term *lost_extent(const Value *value) {
    const bool is_start = value->kind == VALUE_POINTER && value->object && term_equals(value->term, 0);
    return is_start ? value->object->lost_size : NULL;
}

static void add_value_guesses(Guessing *guessing, const Value *value, const char *name) {
    add_guesses(guessing, value->kind == VALUE_CHOICE ? NULL : value->term, name);
    if (value->kind == VALUE_CHOICE) {
        add_value_guesses(guessing, value->left, NULL);
        add_value_guesses(guessing, value->right, NULL);
    }
    for (int i = 0; value->kind == VALUE_AGGREGATE && i < value->cell_count; i++)
        add_value_guesses(guessing, value->cells[i].value, NULL);
}

static const Value *with_guesses(Guessing *guessing, Launch *launch, const Value *value) {
    Exec *exec = guessing->exec;
    const Value *known = value ? g_hash_table_lookup(guessing->values, value) : NULL;
    if (known || !value)
        return known;
    Value guessed = *value;
    guessed.term = sym_substitute(exec->sym, value->term, guessing->terms);
    const bool is_number = value->kind == VALUE_INT || value->kind == VALUE_REAL;
    if (value->kind == VALUE_CHOICE || (is_number && guessed.term != value->term)) {
        guessed.left = with_guesses(guessing, launch, value->left);
        guessed.right = with_guesses(guessing, launch, value->right);
    } else if (value->kind == VALUE_AGGREGATE) {
        Cell *cells = arena_copy(exec->arena, value->cells, sizeof(Cell) * (size_t)value->cell_count);
        for (int i = 0; i < value->cell_count; i++)
            cells[i].value = with_guesses(guessing, launch, cells[i].value);
        guessed.cells = cells;
    }
    const Term *extent = sym_substitute(exec->sym, lost_extent(value), guessing->terms);
    if (extent && !(extent->flags & TERM_IS_OPAQUE))
        g_hash_table_insert(launch->guessed_sizes, value->object, (gpointer)allocation_size(exec, extent));
    known = value_new(exec, guessed);
    g_hash_table_insert(guessing->values, (gpointer)value, (gpointer)known);
    return known;
}

static const Path *path_with_guesses(const Guessing *guessing, const Path *path) {
    Sym *sym = guessing->exec->sym;
    g_autoptr(GPtrArray) conditions = path_conditions(path);
    const Path *guessed = NULL;
    for (guint i = 0; i < conditions->len; i++)
        guessed = path_and(sym, guessed, sym_substitute(sym, conditions->pdata[i], guessing->terms));
    return guessed;
}

static void find_tied(Guessing *guessing, const Path *path) {
    Sym *sym = guessing->exec->sym;
    for (; path; path = path->before) {
        const GPtrArray *vars = sym_vars(sym, path->condition);
        for (guint i = 0; i < vars->len; i++) {
            const Term *source = ((const Term *)vars->pdata[i])->var->source;
            const GPtrArray *behind = source ? sym_vars(sym, source) : NULL;
            for (guint j = 0; behind && j < behind->len; j++)
                g_hash_table_add(guessing->tied, behind->pdata[j]);
        }
    }
}

void guess_lost_numbers(Exec *exec, Launch *launch) {
    if (!g_hash_table_size(exec->lost))
        return;
    g_autoptr(Arena) scratch = arena_new();
    Guessing guessing = {exec, arena_table(scratch, NULL, NULL), arena_table(scratch, NULL, NULL),
                         arena_table(scratch, NULL, NULL)};
    find_tied(&guessing, launch->path);
    for (int i = 0; i < launch->arg_count; i++) {
        // A closure reads its captures from memory, where they would stay opaque.
        if (launch->args[i]->kind == VALUE_CLOSURE)
            return;
        add_value_guesses(&guessing, launch->args[i], launch->kernel->params[i]->name);
    }
    for (int axis = 0; axis < AXES; axis++) {
        add_guesses(&guessing, launch->grid[axis]->term, NULL);
        add_guesses(&guessing, launch->block[axis]->term, NULL);
    }
    add_guesses(&guessing, launch->dynamic_shared, NULL);
    if (!g_hash_table_size(guessing.terms))
        return;
    launch->guessed_sizes = arena_table(exec->arena, NULL, NULL);
    const Value **args = ARENA_ARRAY(exec->arena, const Value *, launch->arg_count);
    for (int i = 0; i < launch->arg_count; i++)
        args[i] = with_guesses(&guessing, launch, launch->args[i]);
    launch->args = args;
    for (int axis = 0; axis < AXES; axis++) {
        launch->grid[axis] = with_guesses(&guessing, launch, launch->grid[axis]);
        launch->block[axis] = with_guesses(&guessing, launch, launch->block[axis]);
    }
    launch->dynamic_shared = sym_substitute(exec->sym, launch->dynamic_shared, guessing.terms);
    launch->opt_in = sym_substitute(exec->sym, launch->opt_in, guessing.terms);
    launch->path = path_with_guesses(&guessing, launch->path);
}
