// The attributes that cudaFuncSetAttribute gives a kernel. They are kept in memory, one object for each
// kernel, as the value plus one, so that they follow paths like any variable and start as "not set".
#include "lint/exec/exec.h"

typedef struct {
    const IrExpr *call;
    int entry;
    const IrFunction *kernel; // NULL where it may be any
    KernelAttribute attribute;
    const Term *value;
} OptIn;

static const Value *attribute_place(Exec *exec, const IrFunction *kernel, KernelAttribute attribute) {
    const Value *place = g_hash_table_lookup(exec->globals, kernel);
    if (!place) {
        place = value_start_of(
            exec, object_new(exec, (Object){.space = SPACE_LOCAL, .fill = FILL_ZERO, .is_lasting = true}));
        g_hash_table_insert(exec->globals, (gpointer)kernel, (gpointer)place);
    }
    return value_at(exec, place, attribute * size_type.size);
}

static void set_where(const Call *call, const Term *condition, const Value *kernel, KernelAttribute attribute,
                      const Term *value) {
    Exec *exec = call->exec;
    Sym *sym = exec->sym;
    if (kernel->kind == VALUE_CHOICE) {
        set_where(call, sym_and(sym, condition, kernel->term), kernel->left, attribute, value);
        set_where(call, sym_and(sym, condition, sym_not(sym, kernel->term)), kernel->right, attribute, value);
        return;
    }
    const OptIn opt_in = {call->expr, exec->entry, kernel->kind == VALUE_FUNCTION ? kernel->function : NULL,
                          attribute, value};
    if (!exec->rehearsals)
        g_ptr_array_add(exec->opt_ins, arena_copy(exec->arena, &opt_in, sizeof opt_in));
    if (!opt_in.kernel)
        return;
    const Value *place = attribute_place(exec, opt_in.kernel, attribute);
    const Value *stored = value_int(exec, sym_plus(sym, value, 1));
    store(exec, place, &size_type, value_merge(exec, condition, stored, load(exec, place, &size_type, NULL)),
          NULL);
}

void set_kernel_attribute(const Call *call, const Value *kernel, KernelAttribute attribute,
                          const Term *value) {
    Exec *exec = call->exec;
    if (!exec->rehearsals)
        g_hash_table_add(exec->reached, (gpointer)call->expr);
    set_where(call, sym_const(exec->sym, 1), kernel, attribute,
              value ? value : opaque_term(exec, (Interval){0, INT32_MAX}, NULL));
}

// An opt-in over the limit is refused. Where the program then launches something else, that is its way of
// choosing; otherwise it is taken to go on, so that the launch is reported. A flag leaves this open until
// all launches are known.
const Value *opt_in_status(Exec *exec, const Term *bytes) {
    Sym *sym = exec->sym;
    const Term *fits = sym_le(sym, bytes, target_limit(exec, offsetof(Device, shared_opt_in)));
    if (term_equals(fits, 1) || (fits->flags & TERM_HAS_OPAQUE))
        return value_const(exec, 0);
    const Term *allowance = opaque_term(exec, (Interval){0, 1}, NULL);
    g_ptr_array_add(exec->allowances, (gpointer)allowance);
    return value_int(exec, sym_not(sym, sym_or(sym, fits, sym_nonzero(sym, allowance))));
}

static const Path *path_with(Sym *sym, const Path *path, const Term *flag, bool value) {
    if (!path)
        return NULL;
    const Path *before = path_with(sym, path->before, flag, value);
    if (sym_mentions(sym, path->condition, flag))
        return path_and(sym, before, sym_replace(sym, path->condition, flag, sym_const(sym, value)));
    return before == path->before ? path : path_and(sym, before, path->condition);
}

static void settle_allowance(Exec *exec, const Term *allowance) {
    const GPtrArray *launches = exec->trace->launches;
    bool has_fallback = false;
    for (guint i = 0; i < launches->len; i++)
        has_fallback |=
            path_is_false(path_with(exec->sym, ((const Launch *)launches->pdata[i])->path, allowance, true));
    for (guint i = 0; i < launches->len; i++) {
        Launch *launch = launches->pdata[i];
        launch->path = path_with(exec->sym, launch->path, allowance, !has_fallback);
    }
}

// Code that sets an attribute behind a flag of its own does so once, on an earlier call.
static const Term *once_set(Sym *sym, const Term *stored) {
    if (stored->op != SYM_ITE)
        return stored;
    const Term *then = once_set(sym, stored->b), *otherwise = once_set(sym, stored->c);
    if ((stored->a->flags & TERM_HAS_OPAQUE) && (term_equals(then, 0) || term_equals(otherwise, 0)))
        return term_equals(then, 0) ? otherwise : then;
    return sym_ite(sym, stored->a, then, otherwise);
}

void read_kernel_attributes(Exec *exec, const IrFunction *kernel, Launch *launch) {
    const Term *shared = load(exec, attribute_place(exec, kernel, ATTRIBUTE_SHARED), &size_type, NULL)->term;
    const Term *cluster =
        load(exec, attribute_place(exec, kernel, ATTRIBUTE_LARGE_CLUSTER), &size_type, NULL)->term;
    launch->opt_in = sym_plus(exec->sym, once_set(exec->sym, shared), -1);
    launch->allows_large_cluster = cluster->range.hi > 1;
}

static bool ran_in_entry(const Exec *exec, const IrExpr *call, int entry) {
    for (guint i = 0; i < exec->opt_ins->len; i++) {
        const OptIn *opt_in = exec->opt_ins->pdata[i];
        if (opt_in->call == call && opt_in->entry == entry && opt_in->kernel)
            return true;
    }
    return false;
}

static bool is_for(const OptIn *opt_in, const Launch *launch) {
    return !opt_in->kernel || opt_in->kernel == launch->kernel ||
           (launch->kernel && opt_in->kernel->symbol &&
            g_strcmp0(opt_in->kernel->symbol, launch->kernel->symbol) == 0);
}

void settle_kernel_attributes(Exec *exec) {
    Sym *sym = exec->sym;
    for (guint i = 0; i < exec->allowances->len; i++)
        settle_allowance(exec, exec->allowances->pdata[i]);
    for (guint i = 0; i < exec->trace->launches->len; i++) {
        Launch *launch = exec->trace->launches->pdata[i];
        const Term *elsewhere = sym_const(sym, -1);
        for (guint j = 0; j < exec->opt_ins->len && launch->opt_in; j++) {
            const OptIn *opt_in = exec->opt_ins->pdata[j];
            if (!is_for(opt_in, launch) ||
                (opt_in->kernel && ran_in_entry(exec, opt_in->call, launch->entry)))
                continue;
            if (opt_in->attribute == ATTRIBUTE_LARGE_CLUSTER)
                launch->allows_large_cluster = true;
            else if (opt_in->kernel && term_is_const(opt_in->value))
                elsewhere = sym_binary(sym, SYM_MAX, elsewhere, opt_in->value);
            else
                launch->opt_in = NULL;
        }
        if (launch->opt_in && !term_equals(elsewhere, -1))
            launch->opt_in = sym_ite(sym, sym_is(sym, launch->opt_in, -1), elsewhere, launch->opt_in);
    }
}
