// Types. Each canonical, unqualified type is lowered once.
#include "lint/front/lower_parts.h"

#include <string.h>

enum { POINTER_BYTES = 8, MAX_TYPE_NESTING = 500 };

static guint hash_type(gconstpointer type) {
    return g_direct_hash(((const CXType *)type)->data[0]);
}

static gboolean equal_types(gconstpointer left, gconstpointer right) {
    return clang_equalTypes(*(const CXType *)left, *(const CXType *)right) != 0;
}

static guint hash_derived(gconstpointer type) {
    return g_direct_hash(((const IrType *)type)->element);
}

static gboolean equal_derived(gconstpointer left, gconstpointer right) {
    const IrType *a = left;
    const IrType *b = right;
    return a->kind == b->kind && a->element == b->element && a->element_is_const == b->element_is_const;
}

static const IrType *basic_type(Lowering *lw, IrTypeKind kind, const char *spelling, int size,
                                bool is_signed) {
    const IrType type = {
        .kind = kind, .spelling = spelling, .size = size, .align = size, .is_signed = is_signed};
    return arena_copy(lw->arena, &type, sizeof type);
}

// Lowering makes nodes of these types by itself, and libclang cannot be asked for a type by name.
void types_start(Lowering *lw) {
    lw->types = arena_table(lw->scratch, hash_type, equal_types);
    lw->derived_types = arena_table(lw->scratch, hash_derived, equal_derived);
    lw->records = arena_table(lw->scratch, NULL, NULL);
    lw->unknown_type = basic_type(lw, IR_TYPE_UNKNOWN, "?", 0, false);
    lw->void_type = basic_type(lw, IR_TYPE_VOID, "void", 0, false);
    lw->bool_type = basic_type(lw, IR_TYPE_BOOL, "bool", 1, false);
    lw->int_type = basic_type(lw, IR_TYPE_INT, "int", 4, true);
    lw->unsigned_type = basic_type(lw, IR_TYPE_INT, "unsigned int", 4, false);
    lw->long_type = basic_type(lw, IR_TYPE_INT, "long", 8, true);
    lw->size_type = basic_type(lw, IR_TYPE_INT, "unsigned long", 8, false);
}

static const IrType *derived_type(Lowering *lw, IrTypeKind kind, const IrType *element, bool is_const) {
    IrType wanted = {.kind = kind, .element = element, .element_is_const = is_const};
    IrType *type = g_hash_table_lookup(lw->derived_types, &wanted);
    if (type)
        return type;
    wanted.size = wanted.align = POINTER_BYTES;
    const bool is_nested = element->kind == IR_TYPE_POINTER;
    wanted.spelling =
        arena_printf(lw->arena, "%s%s%s%c", is_const && !is_nested ? "const " : "", element->spelling,
                     is_nested ? (is_const ? "const " : "") : " ", kind == IR_TYPE_POINTER ? '*' : '&');
    type = arena_copy(lw->arena, &wanted, sizeof wanted);
    g_hash_table_add(lw->derived_types, type);
    return type;
}

const IrType *type_pointer_to(Lowering *lw, const IrType *element) {
    return derived_type(lw, IR_TYPE_POINTER, element, false);
}

const IrType *type_reference_to(Lowering *lw, const IrType *element) {
    return derived_type(lw, IR_TYPE_REFERENCE, element, false);
}

const IrType *type_referred(const IrType *type) {
    return type->kind == IR_TYPE_REFERENCE ? type->element : type;
}

bool type_is_arithmetic(const IrType *type) {
    return type->kind == IR_TYPE_BOOL || type->kind == IR_TYPE_INT || type->kind == IR_TYPE_FLOAT;
}

static const IrType *lower_indirection(Lowering *lw, IrTypeKind kind, CXType source) {
    const CXType pointee = clang_getPointeeType(source);
    return derived_type(lw, kind, lower_type(lw, pointee), clang_isConstQualifiedType(pointee));
}

// NULL for a type that needs an IrType of its own.
static const IrType *shared_type(Lowering *lw, CXType source) {
    switch (source.kind) {
    case CXType_Void:
        return lw->void_type;
    case CXType_Bool:
        return lw->bool_type;
    case CXType_Int:
        return lw->int_type;
    case CXType_UInt:
        return lw->unsigned_type;
    case CXType_Long:
        return clang_Type_getSizeOf(source) == lw->long_type->size ? lw->long_type : NULL;
    case CXType_ULong:
        return clang_Type_getSizeOf(source) == lw->size_type->size ? lw->size_type : NULL;
    case CXType_NullPtr:
        return type_pointer_to(lw, lw->void_type);
    case CXType_Pointer:
        return lower_indirection(lw, IR_TYPE_POINTER, source);
    case CXType_LValueReference:
    case CXType_RValueReference:
        return lower_indirection(lw, IR_TYPE_REFERENCE, source);
    case CXType_Record:
    case CXType_Enum:
        return clang_isInvalidDeclaration(clang_getTypeDeclaration(source)) ? lw->unknown_type : NULL;
    case CXType_Invalid:
    case CXType_Unexposed:
    case CXType_Dependent:
    case CXType_Overload:
    case CXType_Auto:
    case CXType_DependentSizedArray:
        return lw->unknown_type;
    default:
        return NULL;
    }
}

static IrTypeKind kind_of(enum CXTypeKind kind) {
    if (kind >= CXType_Char_U && kind <= CXType_Int128)
        return IR_TYPE_INT;
    switch (kind) {
    case CXType_Enum:
        return IR_TYPE_INT;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
    case CXType_Float128:
    case CXType_Half:
    case CXType_Float16:
    case CXType_BFloat16:
        return IR_TYPE_FLOAT;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        return IR_TYPE_ARRAY;
    case CXType_Record:
        return IR_TYPE_RECORD;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return IR_TYPE_FUNCTION;
    default:
        return IR_TYPE_UNKNOWN;
    }
}

static void describe(Lowering *lw, IrType *type, CXType source) {
    type->kind = kind_of(source.kind);
    type->spelling = parse_string(clang_getTypeSpelling(source), lw->arena);
    type->is_enum = source.kind == CXType_Enum;
    type->is_signed = source.kind >= CXType_Char_S && source.kind <= CXType_Int128;
    if (type->is_enum)
        type->is_signed =
            lower_type(lw, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(source)))->is_signed;
    if (type->kind == IR_TYPE_ARRAY) {
        type->element = lower_type(lw, clang_getArrayElementType(source));
        type->count = clang_getArraySize(source);
    }
    if (type->kind == IR_TYPE_FUNCTION)
        type->element = lower_type(lw, clang_getResultType(source));
    if (type->kind == IR_TYPE_FUNCTION || type->element == lw->unknown_type)
        return;
    const long long size = clang_Type_getSizeOf(source);
    const long long align = clang_Type_getAlignOf(source);
    type->size = MAX(size, 0);
    type->align = MAX(align, 0);
    if (type->kind == IR_TYPE_RECORD)
        lower_record(lw, type, source);
}

const IrType *lower_type(Lowering *lw, CXType type) {
    if (type.kind == CXType_Invalid)
        return lw->unknown_type;
    const CXType source = clang_getUnqualifiedType(clang_getCanonicalType(type));
    const IrType *known = g_hash_table_lookup(lw->types, &source);
    if (known || lw->depth > MAX_NESTING + MAX_TYPE_NESTING)
        return known ? known : lw->unknown_type;
    lw->depth++;
    known = shared_type(lw, source);
    IrType *own = known ? NULL : ARENA_NEW(lw->arena, IrType);
    // Entered before it is described, since a record may point to itself.
    g_hash_table_insert(lw->types, arena_copy(lw->scratch, &source, sizeof source),
                        own ? own : (void *)known);
    if (own)
        describe(lw, own, source);
    lw->depth--;
    return own ? own : known;
}

const IrType *type_of(Lowering *lw, CXCursor cursor) {
    return lower_type(lw, clang_getCursorType(cursor));
}

// libclang gives a parameter written as an array or a function that type, and so too what is computed from
// it.
const IrType *type_decayed(Lowering *lw, CXCursor cursor) {
    const CXType source = clang_getCanonicalType(clang_getCursorType(cursor));
    const IrType *type = lower_type(lw, source);
    if (type->kind == IR_TYPE_ARRAY)
        return derived_type(lw, IR_TYPE_POINTER, type->element, clang_isConstQualifiedType(source));
    return type->kind == IR_TYPE_FUNCTION ? type_pointer_to(lw, type) : type;
}

IrTemplateArg lower_template_arg(Lowering *lw, CXCursor instance, unsigned index) {
    switch (clang_Cursor_getTemplateArgumentKind(instance, index)) {
    case CXTemplateArgumentKind_Type:
        return (IrTemplateArg){.type = lower_type(lw, clang_Cursor_getTemplateArgumentType(instance, index))};
    case CXTemplateArgumentKind_Integral: {
        // libclang hides the value's type. Extending the sign is wrong only for `true`, which is one bit.
        const unsigned long long bits = clang_Cursor_getTemplateArgumentUnsignedValue(instance, index);
        const int64_t value = bits == 1 ? 1 : clang_Cursor_getTemplateArgumentValue(instance, index);
        return (IrTemplateArg){.value = value, .has_value = true};
    }
    default:
        return (IrTemplateArg){0};
    }
}
