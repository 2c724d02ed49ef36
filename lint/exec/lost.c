// Lost numbers: sizes that the host reads from files, or keeps where they are not followed. They are opaque
// variables with a mark, for which a launch may guess.
#include "lint/exec/exec.h"

void lose_term(Exec *exec, const Term *opaque, bool is_read_in) {
    if (!exec->launch && term_is_var(opaque, VAR_OPAQUE) && opaque->range.hi > UINT8_MAX)
        g_hash_table_insert(exec->lost, (gpointer)opaque, GINT_TO_POINTER(is_read_in));
}

const Value *value_lost(Exec *exec, const IrType *type, bool is_read_in) {
    const Value *value = value_opaque(exec, type, NULL);
    if (value->kind == VALUE_INT && !type->is_enum)
        lose_term(exec, value->term, is_read_in);
    if (value->kind == VALUE_POINTER && !exec->launch)
        value->object->fill = FILL_LOST;
    return value;
}

bool is_lost(const Exec *exec, const Term *term) {
    return g_hash_table_contains(exec->lost, term_unwrapped(term));
}

bool is_only_lost(const Exec *exec, const Term *term) {
    const GPtrArray *vars = sym_vars(exec->sym, term);
    for (guint i = 0; i < vars->len; i++)
        if (term_is_var(vars->pdata[i], VAR_OPAQUE) && !is_lost(exec, vars->pdata[i]))
            return false;
    return true;
}

void name_lost(const Exec *exec, const Value *value, const IrExpr *expr) {
    if (value->kind == VALUE_INT && (value->term->flags & TERM_HAS_OPAQUE) && !exec->launch && expr &&
        !expr->range.in_macro && !g_hash_table_contains(exec->read_as, value->term))
        g_hash_table_insert(exec->read_as, (gpointer)value->term, (gpointer)expr);
}
