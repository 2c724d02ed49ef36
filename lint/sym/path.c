#include "lint/sym/path.h"

// How far back a path is searched for a repeated condition.
enum { RECENT_STEPS = 48 };

static int length_of(const Path *path) {
    return path ? path->length : 0;
}

bool path_is_false(const Path *path) {
    return path && term_equals(path->condition, 0);
}

const Term *path_decide(Sym *sym, const Path *path, const Term *condition) {
    const bool is_negated = condition->op == SYM_NOT;
    const Term *positive = is_negated ? condition->a : condition;
    for (int i = 0; path && i < RECENT_STEPS && !term_is_const(condition); path = path->before, i++) {
        if (path->condition == positive)
            return sym_const(sym, !is_negated);
        if (path->condition->op == SYM_NOT && path->condition->a == positive)
            return sym_const(sym, is_negated);
    }
    return condition;
}

const Path *path_and(Sym *sym, const Path *path, const Term *condition) {
    if (condition->op == SYM_AND)
        return path_and(sym, path_and(sym, path, condition->a), condition->b);
    if (condition->op == SYM_NOT && condition->a->op == SYM_OR)
        return path_and(sym, path_and(sym, path, sym_not(sym, condition->a->a)),
                        sym_not(sym, condition->a->b));
    condition = path_decide(sym, path, condition);
    if (term_equals(condition, 1) || path_is_false(path))
        return path;
    const Path longer = {path, condition, length_of(path) + 1};
    return arena_copy(sym_arena(sym), &longer, sizeof longer);
}

const Path *path_common(const Path *a, const Path *b) {
    while (a != b) {
        if (a && length_of(a) >= length_of(b))
            a = a->before;
        else if (b)
            b = b->before;
    }
    return a;
}

const Term *path_since(Sym *sym, const Path *path, const Path *start) {
    const Term *all = sym_const(sym, 1);
    for (; path && path != start; path = path->before)
        all = sym_and(sym, path->condition, all);
    return all;
}

static const Term *first_since(const Path *path, const Path *start) {
    while (path->before != start)
        path = path->before;
    return path->condition;
}

const Path *path_either(Sym *sym, const Path *a, const Path *b, const Term **is_first) {
    const Path *common = path_common(a, b);
    const Term *only_a = path_since(sym, a, common), *only_b = path_since(sym, b, common);
    *is_first = a == common ? sym_not(sym, only_b) : only_a;
    if (a != common && b != common && first_since(a, common) == sym_not(sym, first_since(b, common)))
        *is_first = first_since(a, common);
    return path_and(sym, common, sym_or(sym, only_a, only_b));
}

GPtrArray *path_conditions(const Path *path) {
    GPtrArray *conditions = g_ptr_array_new();
    g_ptr_array_set_size(conditions, length_of(path));
    for (; path; path = path->before)
        conditions->pdata[path->length - 1] = (gpointer)path->condition;
    return conditions;
}

static bool shares_any(const GPtrArray *vars, GHashTable *reached) {
    for (guint i = 0; i < vars->len; i++)
        if (g_hash_table_contains(reached, vars->pdata[i]))
            return true;
    return vars->len == 0;
}

static void reach(const GPtrArray *vars, GHashTable *reached) {
    for (guint i = 0; i < vars->len; i++)
        g_hash_table_add(reached, vars->pdata[i]);
}

GPtrArray *path_take_related(Sym *sym, GPtrArray *conditions, const Term *seed) {
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autofree bool *is_related = g_new0(bool, conditions->len + 1);
    reach(sym_vars(sym, seed), reached);
    for (guint known = 0; known != g_hash_table_size(reached) + 1;) {
        known = g_hash_table_size(reached) + 1;
        for (guint i = conditions->len; i-- > 0;)
            if (!is_related[i] && shares_any(sym_vars(sym, conditions->pdata[i]), reached)) {
                is_related[i] = true;
                reach(sym_vars(sym, conditions->pdata[i]), reached);
            }
        *sym_steps(sym) += conditions->len;
    }
    GPtrArray *related = g_ptr_array_new();
    guint kept = 0;
    for (guint i = 0; i < conditions->len; i++) {
        if (is_related[i])
            g_ptr_array_add(related, conditions->pdata[i]);
        else
            conditions->pdata[kept++] = conditions->pdata[i];
    }
    g_ptr_array_set_size(conditions, (gint)kept);
    return related;
}

const Box *box_with(Sym *sym, const Box *box, const Term *var, Interval range) {
    const Box narrower = {box, var, range};
    return arena_copy(sym_arena(sym), &narrower, sizeof narrower);
}

const Box *box_find(const Box *box, const Term *var) {
    while (box && box->var != var)
        box = box->next;
    return box;
}

Interval box_range(const Box *box, const Term *var) {
    const Box *entry = box_find(box, var);
    return entry ? entry->range : var->range;
}
