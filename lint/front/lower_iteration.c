// A range-for over a class, as the language defines it. libclang shows only the loop variable's initialiser,
// which leads to the hidden iterator and range. `end`, `!=` and `++` are looked up here among the user's
// functions; where one is missing or ambiguous, the loop stays unknown.
#include "lint/front/lower_parts.h"

typedef struct {
    const char *name;
    const IrType *first, *second; // the operands, a method's object among them; `second` may be NULL
    bool prefers_const;
} Lookup;

void iteration_note_function(Lowering *lw, CXCursor decl) {
    static const char *const names[] = {"end", "operator!=", "operator==", "operator++", NULL};
    if (g_strv_contains(names, cursor_name(lw->scratch, decl)))
        g_array_append_val(lw->iteration_functions, decl);
}

static enum CXChildVisitResult find_variable(CXCursor cursor, CXCursor parent, CXClientData found) {
    (void)parent;
    if (cursor.kind != CXCursor_DeclRefExpr || clang_getCursorReferenced(cursor).kind != CXCursor_VarDecl)
        return CXChildVisit_Recurse;
    *(CXCursor *)found = clang_getCursorReferenced(cursor);
    return CXChildVisit_Break;
}

// The compiler's own variable that `decl` is initialised from, or a null cursor.
static CXCursor hidden_source(Lowering *lw, CXCursor decl, const char *prefix) {
    CXCursor found = clang_getNullCursor();
    const CXCursor init = clang_Cursor_getVarDeclInitializer(decl);
    if (!clang_Cursor_isNull(init))
        clang_visitChildren(init, find_variable, &found);
    return g_str_has_prefix(cursor_name(lw->scratch, found), prefix) ? found : clang_getNullCursor();
}

static bool is_method(CXCursor decl) {
    return decl.kind == CXCursor_CXXMethod && !clang_CXXMethod_isStatic(decl);
}

static const IrType *operand_type(Lowering *lw, CXCursor decl, int index) {
    if (is_method(decl) && index == 0)
        return type_of(lw, clang_getCursorSemanticParent(decl));
    return type_referred(type_of(lw, clang_Cursor_getArgument(decl, (unsigned)(index - is_method(decl)))));
}

// Higher is better; 0 where `decl` cannot be meant.
static int fitness(Lowering *lw, CXCursor decl, const Lookup *lookup) {
    const int count = lookup->second ? 2 : 1;
    if (!cursor_is_function(decl) || !cursor_is_named(decl, lookup->name) ||
        clang_Cursor_getNumArguments(decl) + is_method(decl) != count || clang_CXXMethod_isDefaulted(decl))
        return 0;
    int score = 1 + (is_method(decl) && (clang_CXXMethod_isConst(decl) != 0) == lookup->prefers_const);
    for (int i = 0; i < count; i++) {
        const IrType *given = i ? lookup->second : lookup->first;
        const IrType *wanted = operand_type(lw, decl, i);
        int64_t offset = 0;
        if (given != wanted && !record_base_offset(lw, given, wanted, &offset))
            return 0;
        score += given == wanted ? 2 : 0;
    }
    return score;
}

static const IrFunction *look_up(Lowering *lw, Lookup lookup) {
    g_autoptr(GArray) candidates = g_array_copy(lw->iteration_functions);
    // The members of a local class are not among those noted.
    const Record *record = record_of(lw, lookup.first);
    const Cursors members =
        record && !lookup.first->is_system ? cursor_children(lw, record->decl) : (Cursors){0};
    g_array_append_vals(candidates, members.at, (guint)members.count);
    CXCursor best = clang_getNullCursor();
    int best_score = 0;
    bool is_ambiguous = false;
    for (guint i = 0; i < candidates->len; i++) {
        const CXCursor decl = clang_getCanonicalCursor(g_array_index(candidates, CXCursor, i));
        const int score = fitness(lw, decl, &lookup);
        if (score < best_score || clang_equalCursors(decl, best))
            continue;
        is_ambiguous = score == best_score;
        best = decl;
        best_score = score;
    }
    return best_score && !is_ambiguous ? lower_function(lw, best) : NULL;
}

static const IrExpr *call_with(Lowering *lw, const IrFunction *function, const IrExpr *first,
                               const IrExpr *second) {
    IrExpr *call = expr_new(lw, IR_EXPR_CALL, type_referred(function->result), first->range);
    call->function = function;
    if (function->owner)
        call->a = convert(lw, first, function->owner);
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    for (int i = 0; i < function->param_count; i++)
        g_ptr_array_add(args, (void *)convert(lw, second && i == function->param_count - 1 ? second : first,
                                              type_referred(function->params[i]->type)));
    expr_set_args(lw, call, args);
    return call;
}

static const IrExpr *differ(Lowering *lw, const IrExpr *position, const IrExpr *end) {
    if (position->type->kind == IR_TYPE_POINTER && end->type->kind == IR_TYPE_POINTER)
        return expr_binary(lw, IR_OP_NE, lw->bool_type, position, end);
    const IrFunction *unequal = look_up(lw, (Lookup){"operator!=", position->type, end->type, false});
    if (unequal)
        return call_with(lw, unequal, position, end);
    // Since C++20 `==` serves for both.
    const IrFunction *equal = look_up(lw, (Lookup){"operator==", position->type, end->type, false});
    if (!equal)
        return NULL;
    IrExpr *negated = expr_of(lw, IR_EXPR_UNARY, lw->bool_type, call_with(lw, equal, position, end));
    negated->op = IR_OP_NOT;
    return negated;
}

static const IrExpr *advance(Lowering *lw, const IrExpr *position) {
    if (position->type->kind == IR_TYPE_POINTER) {
        IrExpr *step = expr_of(lw, IR_EXPR_INCREMENT, position->type, position);
        step->integer = 1;
        return step;
    }
    const IrFunction *increment = look_up(lw, (Lookup){"operator++", position->type, NULL, false});
    return increment ? call_with(lw, increment, position, NULL) : NULL;
}

bool iterate_through(Lowering *lw, GPtrArray *into, IrStmt *loop, CXCursor element, const IrExpr *sequence) {
    const CXCursor begin_decl = hidden_source(lw, element, "__begin");
    const CXCursor range_decl = hidden_source(lw, begin_decl, "__range");
    if (clang_Cursor_isNull(range_decl) || sequence->type->kind != IR_TYPE_RECORD)
        return false;
    const IrRange range = sequence->range;
    IrVar *whole = lower_variable(lw, range_decl);
    IrVar *begin = lower_variable(lw, begin_decl);
    const IrFunction *end_of =
        look_up(lw, (Lookup){"end", sequence->type, NULL, whole->type->element_is_const});
    if (!end_of)
        return false;
    const IrExpr *last = call_with(lw, end_of, expr_var(lw, whole, range), NULL);
    const IrVar *end = variable_new(lw, "", last->type, last, range);
    const IrExpr *test = differ(lw, expr_var(lw, begin, range), expr_var(lw, end, range));
    const IrExpr *step = advance(lw, expr_var(lw, begin, range));
    if (!test || !step)
        return false;
    whole->name = begin->name = "";
    whole->init = sequence;
    begin->init = lower_initialiser(lw, begin, begin_decl);
    variable_declare(lw, into, whole);
    variable_declare(lw, into, begin);
    variable_declare(lw, into, end);
    loop->expr = convert(lw, test, lw->bool_type);
    loop->step = step;
    return true;
}
