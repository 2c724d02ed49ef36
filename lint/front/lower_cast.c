// Conversions. libclang does not say what a cast does, so that is read from the types on its two sides.
#include "lint/front/lower_parts.h"

static bool offset_between(Lowering *lw, const IrType *from, const IrType *to, int64_t *offset) {
    if (record_base_offset(lw, from, to, offset))
        return true;
    if (!record_base_offset(lw, to, from, offset))
        return false;
    *offset = -*offset;
    return true;
}

static bool decays_to(const IrType *from, const IrType *to) {
    if (to->kind != IR_TYPE_POINTER)
        return false;
    return from->kind == IR_TYPE_FUNCTION || (from->kind == IR_TYPE_ARRAY && from->element == to->element);
}

static bool is_initializer_list(const IrType *type) {
    return type->is_system && g_str_has_suffix(type->name, "std::initializer_list");
}

const IrExpr *convert(Lowering *lw, const IrExpr *value, const IrType *type) {
    const IrType *from = value->type;
    if (from == type || decays_to(from, type) || value->kind == IR_EXPR_FUNCTION ||
        (from->kind == IR_TYPE_ARRAY && (type->kind == IR_TYPE_ARRAY || is_initializer_list(type))))
        return value;
    if (value->kind == IR_EXPR_UNKNOWN && from == lw->unknown_type) {
        IrExpr *typed = expr_copy(lw, value, value->range);
        typed->type = type;
        return typed;
    }
    const IrExpr *part =
        from->kind == IR_TYPE_RECORD && type->kind == IR_TYPE_RECORD ? record_part(lw, value, type) : NULL;
    if (part)
        return part;
    IrExpr *cast = expr_of(lw, IR_EXPR_CAST, type, value);
    if (from->element && type->kind == IR_TYPE_POINTER)
        offset_between(lw, from->element, type->element, &cast->integer);
    return cast;
}

// A cast to a value has a conversion between it and such an operand; a cast to a reference has none.
static bool is_bare_place(Lowering *lw, CXCursor operand) {
    while (operand.kind == CXCursor_ParenExpr && cursor_operands(lw, operand).count == 1)
        operand = cursor_operands(lw, operand).at[0];
    if (operand.kind == CXCursor_DeclRefExpr || operand.kind == CXCursor_MemberRefExpr) {
        const CXCursor decl = clang_getCursorReferenced(operand);
        return cursor_is_variable(decl) || decl.kind == CXCursor_FieldDecl;
    }
    return operand.kind == CXCursor_ArraySubscriptExpr ||
           clang_getCursorUnaryOperatorKind(operand) == CXUnaryOperator_Deref;
}

static IrExpr *reinterpret_place(Lowering *lw, const IrExpr *place, const IrType *type) {
    const IrExpr *address = expr_of(lw, IR_EXPR_ADDRESS, type_pointer_to(lw, place->type), place);
    IrExpr *cast = expr_of(lw, IR_EXPR_CAST, type_pointer_to(lw, type), address);
    cast->is_explicit_cast = true;
    return expr_of(lw, IR_EXPR_DEREF, type, cast);
}

static IrExpr *change_type(Lowering *lw, CXCursor cast, CXCursor operand, const IrExpr *value,
                           const IrType *type) {
    const bool keeps_address = cast.kind == CXCursor_CXXReinterpretCastExpr;
    int64_t offset = 0;
    const bool are_related = !keeps_address && (offset_between(lw, value->type, type, &offset) ||
                                                (value->type->is_opaque && type->is_opaque));
    const bool has_object =
        value->type->kind == IR_TYPE_RECORD || type->kind == IR_TYPE_RECORD || type->kind == IR_TYPE_ARRAY;
    if (type != lw->void_type && !are_related && (has_object || is_bare_place(lw, operand)))
        return reinterpret_place(lw, value, type);
    IrExpr *result = expr_of(lw, IR_EXPR_CAST, type, value);
    result->integer = offset;
    if (!keeps_address && value->type->element && type->kind == IR_TYPE_POINTER)
        offset_between(lw, value->type->element, type->element, &result->integer);
    return result;
}

const IrExpr *lower_cast(Lowering *lw, CXCursor cursor, const IrType *type, IrRange range) {
    // Expressions inside the type come before the operand.
    const Cursors operands = cursor_operands(lw, cursor);
    if (operands.count == 0)
        return expr_new(lw, IR_EXPR_UNKNOWN, type, range);
    const CXCursor operand = operands.at[operands.count - 1];
    const IrExpr *value = lower_expr(lw, operand);
    if (value->kind == IR_EXPR_FUNCTION ||
        (value->type == lw->unknown_type && value->kind == IR_EXPR_UNKNOWN))
        return convert(lw, value, type);
    if (value->type == type && value->kind != IR_EXPR_CAST && type->kind != IR_TYPE_RECORD)
        return value;
    // Where the types agree, clang has put the conversion in the operand.
    IrExpr *result =
        value->type == type ? expr_copy(lw, value, range) : change_type(lw, cursor, operand, value, type);
    result->range = range;
    result->is_explicit_cast = result->kind == IR_EXPR_CAST;
    return result;
}
