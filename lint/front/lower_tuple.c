// std::tuple. It becomes a plain record with a field for each element, and the library's ways to make, read
// and assign one become aggregates, members and assignments.
#include "lint/front/lower_parts.h"

#include <string.h>

// Whether `name` is `word` in the standard library or in the toolkit's copy of it.
static bool is_standard(const char *name, const char *word) {
    if (g_str_has_prefix(name, "cuda::"))
        name += strlen("cuda::");
    return g_str_has_prefix(name, "std::") && strcmp(name + strlen("std::"), word) == 0;
}

static bool is_standard_record(const IrType *type, const char *word) {
    return type->is_system && !type->is_opaque && is_standard(type->name, word);
}

bool type_is_tuple(const IrType *type) {
    return is_standard_record(type, "tuple");
}

static int64_t rounded_up(int64_t size, int64_t align) {
    return align > 0 ? (size + align - 1) / align * align : size;
}

// A tuple whose size this layout does not explain, as with an empty element, stays opaque.
void tuple_lay_out(Lowering *lw, Record *record) {
    IrType *type = record->type;
    const int count = type->template_arg_count;
    if (!type->is_system || !type->size || !is_standard(type->name, "tuple"))
        return;
    // libstdc++ puts the last element first. The other libraries have an inline namespace, and keep the
    // order.
    const bool is_reversed = cursor_is_named(clang_getCursorSemanticParent(record->decl), "std");
    IrField *fields = ARENA_ARRAY(lw->arena, IrField, count);
    int64_t end = 0;
    for (int i = 0; i < count; i++) {
        const int index = is_reversed ? count - 1 - i : i;
        const IrType *element = type->template_args[index].type;
        if (!element || !element->size)
            return;
        fields[index] = (IrField){.name = arena_printf(lw->arena, "get<%d>()", index),
                                  .type = element,
                                  .offset = rounded_up(end, element->align)};
        end = fields[index].offset + element->size;
    }
    if (rounded_up(end, type->align) != type->size)
        return;
    type->fields = record->fields = fields;
    type->field_count = count;
    type->is_opaque = false;
    record->field_decls = ARENA_ARRAY(lw->scratch, CXCursor, count);
    record->has_constructors = true;
}

// Adds the elements of a tuple or pair to `parts`. Declares a name for it, so that it is evaluated once.
static void unpack(Lowering *lw, GPtrArray *statements, const IrExpr *whole, GPtrArray *parts) {
    const IrVar *var = variable_new(lw, "", type_reference_to(lw, whole->type), whole, whole->range);
    stmt_add(lw, statements, IR_STMT_DECL, whole->range)->var = var;
    for (int i = 0; i < whole->type->field_count; i++)
        if (!whole->type->fields[i].is_base)
            g_ptr_array_add(parts, expr_member(lw, expr_var(lw, var, whole->range), &whole->type->fields[i]));
}

static bool has_elements_for(const IrType *source, const IrType *tuple) {
    return type_is_tuple(source) ? source->field_count == tuple->field_count
                                 : is_standard_record(source, "pair") && tuple->field_count == 2;
}

static const IrExpr *after(Lowering *lw, const GPtrArray *statements, const IrExpr *value, IrRange range) {
    IrExpr *expr = expr_new(lw, IR_EXPR_STATEMENT, value->type, range);
    expr->body = stmt_block(lw, statements, range);
    expr->a = value;
    return expr;
}

// A reference is bound by way of the address, which shows that the variable may be written from here on.
static const IrExpr *element_from(Lowering *lw, const IrExpr *value, const IrType *type) {
    if (type->kind != IR_TYPE_REFERENCE)
        return lower_implicit_conversion(lw, value, type);
    if (type->element != value->type)
        return NULL;
    return expr_of(lw, IR_EXPR_DEREF, value->type,
                   expr_of(lw, IR_EXPR_ADDRESS, type_pointer_to(lw, value->type), value));
}

static const IrExpr *from_elements(Lowering *lw, const IrType *type, const IrExpr *const *args, int count,
                                   IrRange range) {
    if (count != 0 && count != type->field_count)
        return NULL;
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    for (int i = 0; i < type->field_count; i++) {
        const IrType *element = type->fields[i].type;
        const IrExpr *value =
            count ? element_from(lw, args[i], element) : lower_omitted_value(lw, element, range);
        if (count && !value)
            return NULL;
        g_ptr_array_add(elements, (void *)value);
    }
    IrExpr *aggregate = expr_new(lw, IR_EXPR_AGGREGATE, type, range);
    expr_set_args(lw, aggregate, elements);
    return aggregate;
}

const IrExpr *tuple_construct(Lowering *lw, const IrType *type, const IrExpr *const *args, int count,
                              IrRange range) {
    if (!type_is_tuple(type))
        return NULL;
    if (count != 1 || args[0]->type == type->fields[0].type || !has_elements_for(args[0]->type, type))
        return from_elements(lw, type, args, count, range);
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    unpack(lw, statements, args[0], parts);
    const IrExpr *tuple =
        from_elements(lw, type, (const IrExpr *const *)parts->pdata, (int)parts->len, range);
    return tuple ? after(lw, statements, tuple, range) : NULL;
}

static const IrExpr *assign_elements(Lowering *lw, const IrExpr *target, const IrExpr *source,
                                     IrRange range) {
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    unpack(lw, statements, source, values);
    unpack(lw, statements, target, places);
    const IrExpr *result = ((const IrExpr *)places->pdata[0])->a;
    for (guint i = 0; i < MIN(places->len, values->len); i++) {
        const IrExpr *place = places->pdata[i];
        IrExpr *assign = expr_of(lw, IR_EXPR_ASSIGN, place->type, place);
        assign->b = lower_implicit_conversion(lw, values->pdata[i], place->type);
        stmt_add(lw, statements, IR_STMT_EXPR, range)->expr = assign;
    }
    return after(lw, statements, result, range);
}

// `get<1>(tuple)` or `get<dim3>(tuple)`.
static const IrExpr *element_named(Lowering *lw, const IrExpr *tuple, IrTemplateArg key, IrRange range) {
    const IrField *found = NULL;
    for (int i = 0; i < tuple->type->field_count; i++) {
        if (key.has_value ? key.value != i : key.type != tuple->type->fields[i].type)
            continue;
        if (found)
            return NULL;
        found = &tuple->type->fields[i];
    }
    return found ? expr_copy(lw, expr_member(lw, tuple, found), range) : NULL;
}

const IrExpr *tuple_call(Lowering *lw, const IrExpr *call) {
    const IrFunction *function = call->function;
    const char *name = function->name;
    if (type_is_tuple(call->type) && (is_standard(name, "make_tuple") || is_standard(name, "tie") ||
                                      is_standard(name, "forward_as_tuple")))
        return from_elements(lw, call->type, call->args, call->arg_count, call->range);
    if (call->arg_count != 1)
        return NULL;
    const IrExpr *source = call->args[0];
    if (is_standard(name, "get") && type_is_tuple(source->type) && function->template_arg_count)
        return element_named(lw, source, function->template_args[0], call->range);
    if (is_standard(name, "tuple::operator=") && call->a && type_is_tuple(call->a->type) &&
        has_elements_for(source->type, call->a->type))
        return assign_elements(lw, call->a, source, call->range);
    return NULL;
}
