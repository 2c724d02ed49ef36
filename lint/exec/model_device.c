// Device functions: loads, stores and atomics by intrinsic, and cooperative groups.
#include "lint/exec/model.h"
#include "lint/exec/shape.h"
#include "lint/ir/walk.h"

// The second is from cudaSurfaceBoundaryMode.
enum { SURFACE_WRITE = 4, BOUNDARY_MODE_TRAP = 2 };

static const IrExpr *pointee_expr(const Call *call, int index) {
    const IrExpr *pointer = call->expr->args[index];
    return pointer->kind == IR_EXPR_ADDRESS ? pointer->a : pointer;
}

static const Value *cached_load(Call *call) {
    return load(call->exec, call->args[0], call->expr->type, pointee_expr(call, 0));
}

static const Value *cached_store(Call *call) {
    store(call->exec, call->args[0], call->expr->args[1]->type, call_value(call, 1), pointee_expr(call, 0));
    return value_unknown();
}

static const Value *atomic(Call *call) {
    const IrType *pointer = call->count ? call->expr->args[0]->type : NULL;
    if (!pointer || !pointer->element)
        return NULL;
    store(call->exec, call->args[0], pointer->element, value_unknown(), pointee_expr(call, 0));
    const Object *object = call->args[0]->kind == VALUE_POINTER ? call->args[0]->object : NULL;
    if (call->exec->launch &&
        !(object && (object->space == SPACE_SHARED || object->space == SPACE_DYNAMIC_SHARED)))
        call->exec->launch->draws_tickets = true;
    return call_result(call);
}

// A generator's state is the one record that is handed over.
static const Value *random_state(Call *call) {
    for (int i = call->count; i-- > 0 && call->exec->launch;) {
        const IrExpr *pointer = call->expr->args[i];
        if (pointer->type->kind != IR_TYPE_POINTER || pointer->type->element->kind != IR_TYPE_RECORD)
            continue;
        store(call->exec, call->args[i], pointer->type->element, value_unknown(), pointee_expr(call, i));
        return value_opaque(call->exec, call->expr->type, thread_source(call->exec));
    }
    return NULL;
}

// The coordinates come last but for the boundary mode, after the surface. Only the default mode traps.
static const Value *surface_access(Call *call) {
    Exec *exec = call->exec;
    const int dimensions = call->variant & ~SURFACE_WRITE, first = call->count - 1 - dimensions;
    if (first < 1 || !term_equals(call_term(call, call->count - 1), BOUNDARY_MODE_TRAP))
        return NULL;
    const bool is_write = call->variant & SURFACE_WRITE, has_output = !is_write && first > 1;
    const IrType *texel = is_write     ? call->expr->args[0]->type
                          : has_output ? call_pointee(call, 0)
                                       : call->expr->type;
    const IrExpr *surface = call->expr->args[first - 1];
    for (int i = 0; i < dimensions; i++) {
        // x counts bytes.
        const int64_t width = i ? 1 : texel->size;
        char *key = arena_printf(exec->arena, "surface %d %d", call_term(call, first - 1)->id, i);
        const Value *line = view_line(exec, key, ir_text(exec->arena, surface->range), width);
        record_access(exec, value_offset(exec, line, call_term(call, first + i)), width, is_write,
                      call->expr);
    }
    if (has_output)
        call_output(call, 0, value_unknown());
    return call_result(call);
}

static void note_teamwork(const Call *call, const Term *size) {
    Exec *exec = call->exec;
    if (exec->launch && !exec->rehearsals && term_is_const(size) && size->value > exec->launch->teamwork.size)
        exec->launch->teamwork = (Teamwork){(int64_t)size->value, call->expr, exec->state.path};
}

// The template arguments of a WMMA fragment.
enum { USE, TILE_M, TILE_N, TILE_K, ELEMENT, LAYOUT, FRAGMENT_ARGUMENTS };

static bool is_tag(const IrType *type, const char *name) {
    return type && type->name && g_str_has_suffix(type->name, name);
}

// A fragment is moved line by line. Only shared memory is checked: WMMA takes whole tiles for granted, and
// sizes that are not would be no news. The variant is the pointer's position; the call is then left opaque.
static const Value *matrix_access(Call *call) {
    Exec *exec = call->exec;
    note_teamwork(call, target_limit(exec, offsetof(Device, warp_size)));
    const IrType *fragment = call->count > 2 ? call->expr->args[!call->variant]->type : NULL;
    const Value *start = fragment ? call->args[call->variant] : NULL;
    if (!start || start->kind != VALUE_POINTER || !start->object || start->object->space == SPACE_MEMORY ||
        fragment->template_arg_count != FRAGMENT_ARGUMENTS)
        return NULL;
    const IrTemplateArg *arguments = fragment->template_args;
    const IrType *element = call_param_type(call, call->variant)->element;
    const int64_t rows = arguments[is_tag(arguments[USE].type, "matrix_b") ? TILE_K : TILE_M].value,
                  columns = arguments[is_tag(arguments[USE].type, "matrix_a") ? TILE_K : TILE_N].value;
    const Term *layout = call->count > 3 ? call_term(call, 3)
                                         : sym_const(exec->sym, is_tag(arguments[LAYOUT].type, "col_major"));
    if (!element || !term_is_const(layout))
        return NULL;
    const int64_t lines = layout->value ? columns : rows, length = layout->value ? rows : columns;
    const Term *line =
        sym_var(exec->sym, (SymVar){.kind = VAR_INDEX, .last = sym_const(exec->sym, lines - 1)},
                (Interval){0, lines - 1});
    const Term *bytes = sym_times(exec->sym, sym_mul(exec->sym, line, call_term(call, 2)), element->size);
    record_access(exec, value_pointer(exec, start->object, sym_add(exec->sym, start->term, bytes)),
                  length * element->size, call->variant == 0, call->expr->args[call->variant]);
    return NULL;
}

// A group's handle has these as its dimensions.
enum { RANK, SIZE, META_RANK, META_SIZE, GROUP_FACTS };
enum { OF_BLOCK = 1 << 4, OF_GRID = 1 << 5, FACT_MASK = OF_BLOCK - 1 };

static const Term *flatten(Exec *exec, const char *index, const char *dimensions, const Term **count) {
    Sym *sym = exec->sym;
    const Term *flat = sym_const(sym, 0);
    *count = sym_const(sym, 1);
    for (int axis = 0; axis < AXES; axis++) {
        // A rank asks nothing of an axis that is not there.
        const Term *length = builtin_value(exec, dimensions, axis)->term;
        if (axis == 0 || !term_equals(length, 1))
            flat = sym_add(sym, flat, sym_mul(sym, builtin_value(exec, index, axis)->term, *count));
        *count = sym_mul(sym, *count, length);
    }
    return flat;
}

static void whole_group(Exec *exec, bool is_grid, const Term *facts[GROUP_FACTS]) {
    Sym *sym = exec->sym;
    facts[RANK] = flatten(exec, "threadIdx", "blockDim", &facts[SIZE]);
    facts[META_RANK] = sym_const(sym, 0);
    facts[META_SIZE] = sym_const(sym, 1);
    if (is_grid) {
        facts[META_RANK] = flatten(exec, "blockIdx", "gridDim", &facts[META_SIZE]);
        facts[RANK] = sym_add(sym, sym_mul(sym, facts[META_RANK], facts[SIZE]), facts[RANK]);
        facts[SIZE] = sym_mul(sym, facts[SIZE], facts[META_SIZE]);
    }
}

static const Value *this_group(Call *call) {
    const Term *facts[GROUP_FACTS];
    whole_group(call->exec, call->variant == OF_GRID, facts);
    return handle_with_dimensions(call->exec, facts, GROUP_FACTS, NULL);
}

static const Value *partition(Call *call) {
    Sym *sym = call->exec->sym;
    const Term *const *parent = handle_dimensions(call_value(call, 0), GROUP_FACTS);
    const IrFunction *function = call->function;
    const bool is_static = function->template_arg_count && function->template_args[0].has_value;
    if (!parent || (!is_static && call->count < 2))
        return NULL;
    const Term *size = is_static ? sym_const(sym, function->template_args[0].value) : call_term(call, 1);
    note_teamwork(call, size);
    const Term *facts[GROUP_FACTS] = {
        sym_binary(sym, SYM_REM, parent[RANK], size), size, sym_binary(sym, SYM_DIV, parent[RANK], size),
        sym_binary(sym, SYM_DIV, sym_plus(sym, sym_add(sym, parent[SIZE], size), -1), size)};
    return handle_with_dimensions(call->exec, facts, GROUP_FACTS, NULL);
}

static const Value *group_fact(Call *call) {
    const Term *whole[GROUP_FACTS];
    const Term *const *facts = whole;
    if (call->variant & (OF_BLOCK | OF_GRID))
        whole_group(call->exec, call->variant & OF_GRID, whole);
    else
        facts = call->self ? handle_dimensions(model_handle(call), GROUP_FACTS) : NULL;
    return facts ? value_convert(call->exec, value_int(call->exec, facts[call->variant & FACT_MASK]),
                                 call->expr->type, call->expr)
                 : NULL;
}

static const Value *group_shape(Call *call) {
    static const char *const builtins[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    const IrType *type = call->expr->type;
    Cell *cells = ARENA_ARRAY(call->exec->arena, Cell, AXES);
    for (int axis = 0; axis < AXES && type->field_count == AXES; axis++)
        cells[axis] = (Cell){type->fields[axis].offset, type->fields[axis].type,
                             builtin_value(call->exec, builtins[call->variant], axis)};
    return type->field_count == AXES
               ? value_new(call->exec, (Value){.kind = VALUE_AGGREGATE, .cells = cells, .cell_count = AXES})
               : NULL;
}

const Model device_models[] = {
    {"__ldg __ldca __ldcg __ldcs __ldcv __ldlu", cached_load, 0, 0},
    {"__stcg __stcs __stwb __stwt", cached_store, 0, 0},
    {"atomicAdd~ atomicSub~ atomicExch~ atomicMin~ atomicMax~ atomicInc~ atomicDec~ atomicCAS~ atomicAnd~ "
     "atomicOr~ atomicXor~ gpuAtomic~",
     atomic, 0, 0},
    {"curand curand4 curand_init curand_uniform~ curand_normal~ curand_log_normal~ curand_poisson~",
     random_state, 0, 0},
    {"surf1Dread", surface_access, 1, 0},
    {"surf2Dread surf1DLayeredread", surface_access, 2, 0},
    {"surf3Dread surf2DLayeredread", surface_access, 3, 0},
    {"surf1Dwrite", surface_access, SURFACE_WRITE | 1, 0},
    {"surf2Dwrite surf1DLayeredwrite", surface_access, SURFACE_WRITE | 2, 0},
    {"surf3Dwrite surf2DLayeredwrite", surface_access, SURFACE_WRITE | 3, 0},
    {"load_matrix_sync", matrix_access, 1, 0},
    {"store_matrix_sync", matrix_access, 0, 0},
    {"this_thread_block", this_group, OF_BLOCK, 0},
    {"this_grid", this_group, OF_GRID, 0},
    {"tiled_partition", partition, 0, 0},
    {"block::thread_rank", group_fact, OF_BLOCK | RANK, 0},
    {"block::size block::num_threads", group_fact, OF_BLOCK | SIZE, 0},
    {"grid::thread_rank", group_fact, OF_GRID | RANK, 0},
    {"grid::size grid::num_threads", group_fact, OF_GRID | SIZE, 0},
    {"grid::block_rank", group_fact, OF_GRID | META_RANK, 0},
    {"grid::num_blocks", group_fact, OF_GRID | META_SIZE, 0},
    {"group::thread_rank", group_fact, RANK, 0},
    {"group::size group::num_threads", group_fact, SIZE, 0},
    {"group::meta_group_rank", group_fact, META_RANK, 0},
    {"group::meta_group_size", group_fact, META_SIZE, 0},
    {"group::convert", model_handle, 0, 0},
    {"block::thread_index", group_shape, 0, 0},
    {"block::group_index grid::block_index", group_shape, 1, 0},
    {"block::group_dim block::dim_threads", group_shape, 2, 0},
    {"grid::group_dim grid::dim_blocks", group_shape, 3, 0},
    {0},
};
