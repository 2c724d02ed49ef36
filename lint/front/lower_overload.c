// Overloaded names and template instances in a braced list. libclang gives such a list as written, before
// the names are resolved. Only its indexer walks the resolved list, so that is asked, once and only if
// needed.
#include "lint/front/lower_parts.h"

static void note_reference(CXClientData data, const CXIdxEntityRefInfo *reference) {
    const CXCursor use = reference->cursor;
    if (use.kind == CXCursor_DeclRefExpr && !(reference->role & CXSymbolRole_Call) &&
        !cursor_is_system(use) && cursor_is_function(clang_getCursorReferenced(use)))
        g_array_append_val((GArray *)data, use);
}

static const GArray *function_uses(Lowering *lw) {
    if (lw->function_uses)
        return lw->function_uses;
    lw->function_uses =
        arena_own(lw->scratch, g_array_new(FALSE, FALSE, sizeof(CXCursor)), (GDestroyNotify)g_array_unref);
    IndexerCallbacks callbacks = {.indexEntityReference = note_reference};
    CXIndexAction action = clang_IndexAction_create(lw->index);
    const int muted = parse_mute();
    clang_indexTranslationUnit(action, lw->function_uses, &callbacks, sizeof callbacks,
                               CXIndexOpt_IndexImplicitTemplateInstantiations |
                                   CXIndexOpt_IndexFunctionLocalSymbols | CXIndexOpt_SuppressWarnings,
                               lw->tu);
    parse_unmute(muted);
    clang_IndexAction_dispose(action);
    return lw->function_uses;
}

// The function or class that `scope` is or stands in. To the indexer a lambda is part of its surroundings.
static CXCursor container_of(Lowering *lw, CXCursor scope) {
    CXCursor container = clang_getNullCursor();
    for (; clang_isDeclaration(scope.kind); scope = clang_getCursorSemanticParent(scope)) {
        if (cursor_is_record(scope) && type_of(lw, scope)->is_closure)
            container = clang_getNullCursor();
        else if (clang_Cursor_isNull(container) && (cursor_is_function(scope) || cursor_is_record(scope)))
            container = clang_getCanonicalCursor(scope);
    }
    return container;
}

// The name in `name`, `&name` or `(name)`.
static CXCursor bare_name(Lowering *lw, CXCursor cursor) {
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnaryOperator) {
        const Cursors operands = cursor_operands(lw, cursor);
        if (operands.count != 1)
            break;
        cursor = operands.at[0];
    }
    return cursor;
}

// The first use at `name` in the code being lowered that no name has claimed: the elements of an expanded
// pack are all written in one place. Failing that, the only use there in any instance.
static const CXCursor *use_at(Lowering *lw, CXCursor name) {
    const CXCursor container = container_of(lw, lw->frame->decl);
    // Nothing tells the instances of a variable template apart.
    const bool has_container =
        cursor_is_function(lw->frame->decl) || lw->frame->decl.kind == CXCursor_VarDecl;
    const GArray *uses = function_uses(lw);
    const CXCursor *only = NULL;
    bool is_ambiguous = false;
    for (guint i = 0; i < uses->len; i++) {
        const CXCursor *use = &g_array_index(uses, CXCursor, i);
        if (!clang_equalLocations(clang_getCursorLocation(*use), clang_getCursorLocation(name)))
            continue;
        if (has_container && !g_hash_table_contains(lw->declared, use) &&
            clang_equalCursors(container_of(lw, clang_getCursorSemanticParent(*use)), container))
            return use;
        is_ambiguous |=
            only && !clang_equalCursors(clang_getCursorReferenced(*only), clang_getCursorReferenced(*use));
        only = use;
    }
    return is_ambiguous ? NULL : only;
}

CXCursor overload_chosen(Lowering *lw, CXCursor item) {
    if (clang_getCursorType(item).kind != CXType_Overload)
        return item;
    const CXCursor *use = g_hash_table_lookup(lw->declared, &item);
    if (!use)
        use = use_at(lw, bare_name(lw, item));
    if (!use)
        return item;
    cursor_table_put(lw, lw->declared, item, use);
    cursor_table_put(lw, lw->declared, *use, use);
    return *use;
}

// The indexer leaves out the static members and variables that templates make. There the name stands for any
// instance of it, so that those are still read.
const IrExpr *lower_unchosen(Lowering *lw, CXCursor item, IrRange range) {
    const CXCursor overloads = clang_getCursorReferenced(bare_name(lw, item));
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (unsigned i = 0; i < clang_getNumOverloadedDecls(overloads); i++) {
        const CXCursor pattern = clang_getCanonicalCursor(clang_getOverloadedDecl(overloads, i));
        for (guint j = 0; j < lw->instances->len; j++) {
            const CXCursor instance = g_array_index(lw->instances, CXCursor, j);
            if (!clang_equalCursors(clang_getCanonicalCursor(clang_getSpecializedCursorTemplate(instance)),
                                    pattern))
                continue;
            IrExpr *candidate = expr_new(lw, IR_EXPR_FUNCTION, type_of(lw, instance), range);
            candidate->function = lower_function(lw, instance);
            g_ptr_array_add(candidates, candidate);
        }
    }
    IrExpr *unknown = expr_new(lw, IR_EXPR_UNKNOWN, lw->unknown_type, range);
    expr_set_args(lw, unknown, candidates);
    return unknown;
}
