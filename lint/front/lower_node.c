// Constructors for IR nodes.
#include "lint/front/lower_parts.h"

IrExpr *expr_new(Lowering *lw, IrExprKind kind, const IrType *type, IrRange range) {
    IrExpr *expr = ARENA_NEW(lw->arena, IrExpr);
    expr->kind = kind;
    expr->type = type;
    expr->range = range;
    lw->frame->unmodelled += kind == IR_EXPR_UNKNOWN;
    return expr;
}

IrExpr *expr_of(Lowering *lw, IrExprKind kind, const IrType *type, const IrExpr *a) {
    IrExpr *expr = expr_new(lw, kind, type, a->range);
    expr->a = a;
    return expr;
}

IrExpr *expr_copy(Lowering *lw, const IrExpr *expr, IrRange range) {
    IrExpr *copy = arena_copy(lw->arena, expr, sizeof *expr);
    copy->range = range;
    return copy;
}

IrExpr *expr_int(Lowering *lw, int64_t value, const IrType *type, IrRange range) {
    IrExpr *expr = expr_new(lw, IR_EXPR_INT, type, range);
    expr->integer = value;
    return expr;
}

IrExpr *expr_var(Lowering *lw, const IrVar *var, IrRange range) {
    IrExpr *expr = expr_new(lw, IR_EXPR_VAR, type_referred(var->type), range);
    expr->var = var;
    return expr;
}

IrExpr *expr_member(Lowering *lw, const IrExpr *object, const IrField *field) {
    IrExpr *expr = expr_of(lw, IR_EXPR_MEMBER, type_referred(field->type), object);
    expr->field = field;
    return expr;
}

IrExpr *expr_index(Lowering *lw, const IrExpr *array, const IrExpr *index) {
    IrExpr *expr = expr_of(lw, IR_EXPR_INDEX, array->type->element, array);
    expr->b = index;
    return expr;
}

IrExpr *expr_binary(Lowering *lw, IrOp op, const IrType *type, const IrExpr *a, const IrExpr *b) {
    IrExpr *expr = expr_of(lw, IR_EXPR_BINARY, type, a);
    expr->op = op;
    expr->b = b;
    return expr;
}

const IrExpr *expr_this(Lowering *lw, IrRange range) {
    const IrType *self = lw->frame->self;
    return expr_new(lw, self ? IR_EXPR_THIS : IR_EXPR_UNKNOWN,
                    type_pointer_to(lw, self ? self : lw->unknown_type), range);
}

// Only for leaves and constant expressions: clang's evaluation drops side effects and hides wraps.
const IrExpr *expr_constant(Lowering *lw, CXCursor cursor, const IrType *type, IrRange range) {
    int64_t value = 0;
    if (type->kind == IR_TYPE_INT || type->kind == IR_TYPE_BOOL)
        return type->size <= (int64_t)sizeof value && cursor_integer(cursor, &value)
                   ? expr_int(lw, value, type, range)
                   : NULL;
    CXEvalResult result = type->kind == IR_TYPE_FLOAT ? clang_Cursor_Evaluate(cursor) : NULL;
    if (!result)
        return NULL;
    IrExpr *expr = NULL;
    if (clang_EvalResult_getKind(result) == CXEval_Float) {
        expr = expr_new(lw, IR_EXPR_FLOAT, type, range);
        expr->real = clang_EvalResult_getAsDouble(result);
    }
    clang_EvalResult_dispose(result);
    return expr;
}

void *list_copy(Lowering *lw, const GPtrArray *list) {
    return list->len ? arena_copy(lw->arena, (const void *)list->pdata, list->len * sizeof(void *)) : NULL;
}

void expr_set_args(Lowering *lw, IrExpr *expr, const GPtrArray *args) {
    expr->args = (const IrExpr *const *)list_copy(lw, args);
    expr->arg_count = (int)args->len;
}

IrStmt *stmt_new(Lowering *lw, IrStmtKind kind, IrRange range) {
    IrStmt *stmt = ARENA_NEW(lw->arena, IrStmt);
    stmt->kind = kind;
    stmt->range = range;
    return stmt;
}

IrStmt *stmt_add(Lowering *lw, GPtrArray *into, IrStmtKind kind, IrRange range) {
    IrStmt *stmt = stmt_new(lw, kind, range);
    g_ptr_array_add(into, stmt);
    return stmt;
}

IrStmt *stmt_block(Lowering *lw, const GPtrArray *children, IrRange range) {
    IrStmt *block = stmt_new(lw, IR_STMT_BLOCK, range);
    block->children = (const IrStmt *const *)list_copy(lw, children);
    block->child_count = (int)children->len;
    return block;
}
