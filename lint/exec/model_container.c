// Standard and Thrust vectors, smart and device pointers, and std::function. A pointer-like object's handle
// is the raw pointer itself.
#include "lint/exec/model.h"
#include "lint/exec/shape.h"

static const IrType *element_of(const IrType *container) {
    return container && container->template_arg_count ? container->template_args[0].type : NULL;
}

static const Value *set_handle(const Call *call, const Value *handle) {
    store(call->exec, call->self, &handle_type, handle, NULL);
    return value_unknown();
}

static const Value *vector_data(Call *call) {
    Exec *exec = call->exec;
    const Value *handle = model_handle(call);
    const IrType *element = element_of(call->function->owner);
    if (handle->kind == VALUE_POINTER && handle->object && handle->object->fill == FILL_INPUT)
        handle_shape(exec, handle->object)->storage->count = handle_count(exec, handle, ".size()")->term;
    return handle_data(exec, handle, element);
}

static const Value *vector_size(Call *call) {
    const Value *size = handle_count(call->exec, model_handle(call), ".size()");

    return call->variant ? value_int(call->exec, sym_is(call->exec->sym, size->term, 0)) : size;
}

static const Value *vector_make(Call *call) {
    Exec *exec = call->exec;
    const IrType *first = call->count ? call->expr->args[0]->type : NULL;
    const IrType *element = element_of(call->function->owner);
    const Term *count = !first                         ? sym_const(exec->sym, 0)
                        : type_is_integer(first)       ? call_term(call, 0)
                        : first->kind == IR_TYPE_ARRAY ? sym_const(exec->sym, first->count)
                                                       : NULL;
    const bool is_copy =
        first && type_is_handle(first) && call->count == 1 && g_str_has_suffix(first->name, "vector");
    if (is_copy)
        count = handle_count(exec, call_value(call, 0), ".size()")->term;
    if (!count || !element)
        return set_handle(call, value_opaque(exec, &handle_type, NULL));
    const Value *handle = handle_with_dimensions(exec, &count, 1, storage_new(exec, count, call->expr));
    if (first && first->kind == IR_TYPE_ARRAY)
        store(exec, handle_data(exec, handle, element), first, load(exec, call->args[0], first, NULL), NULL);
    return set_handle(call, handle);
}

static const Value *step_from(const Call *call, const Value *start, const IrType *element) {
    if (!element || call->count != 1 || !type_is_integer(call->expr->args[0]->type))
        return NULL;
    return value_offset(call->exec, start, sym_times(call->exec->sym, call_term(call, 0), element->size));
}

static const Value *vector_element(Call *call) {
    return step_from(call, vector_data(call), element_of(call->function->owner));
}

static const Value *vector_end_element(Call *call) {
    Sym *sym = call->exec->sym;
    const IrType *element = element_of(call->function->owner);
    const Term *count = handle_count(call->exec, model_handle(call), ".size()")->term;
    return element ? value_offset(call->exec, vector_data(call),
                                  sym_times(sym, sym_plus(sym, count, -1), call->variant ? element->size : 0))
                   : NULL;
}

// Iterators are not followed, so whoever gets one may do anything with the elements.
static const Value *vector_iterator(Call *call) {
    overwrite(call->exec, vector_data(call), false);
    return call_result(call);
}

static const Value *pointer_make(Call *call) {
    const bool is_pointer = call->count && (call->expr->args[0]->type->kind == IR_TYPE_POINTER ||
                                            type_is_handle(call->expr->args[0]->type));
    return is_pointer ? set_handle(call, call_value(call, 0)) : NULL;
}

// The library's own choice of a constructor is not in sight, so only one that leaves no doubt is followed.
static const Value *pointer_make_new(Call *call) {
    Exec *exec = call->exec;
    const IrType *type = element_of(call->expr->type);
    if (!type)
        return NULL;
    if (type->kind == IR_TYPE_ARRAY && call->count == 1)
        return new_allocation(exec, sym_times(exec->sym, call_term(call, 0), type->element->size),
                              call->expr);
    const IrFunction *constructor = overview_only_constructor(exec->overview, type, call->count);
    if (!constructor)
        return NULL;
    const Value **args = ARENA_ARRAY(exec->arena, const Value *, call->count);
    for (int i = 0; i < call->count; i++) {
        const IrType *param = constructor->params[i]->type, *given = call->expr->args[i]->type;
        if (param->kind == IR_TYPE_REFERENCE && param->element == given)
            args[i] = call->args[i];
        else if (param == given || (param->kind != IR_TYPE_RECORD && param->kind != IR_TYPE_REFERENCE &&
                                    given->kind != IR_TYPE_RECORD))
            args[i] = value_convert(exec, call_value(call, i), param, NULL);
        else
            return NULL;
    }
    const Value *place = new_allocation(exec, sym_const(exec->sym, type->size), call->expr);
    const Value *made = run_function(&(Call){.exec = exec,
                                             .expr = call->expr,
                                             .function = constructor,
                                             .self = place,
                                             .args = args,
                                             .count = call->count});
    return made ? place : NULL;
}

static const Value *pointer_element(Call *call) {
    const IrType *element = element_of(call->expr->a->type);
    return step_from(call, model_handle(call),
                     element && element->kind == IR_TYPE_ARRAY ? element->element : element);
}

static const Value *function_make(Call *call) {
    return call->count == 1 ? set_handle(call, call_value(call, 0)) : NULL;
}

static const Value *function_call(Call *call) {
    return run_callable(call, model_handle(call));
}

const Model container_models[] = {
    {"vector::new vector::resize vector::assign vector::operator=", vector_make, 0, 0},
    {"vector::data", vector_data, 0, 0},
    {"vector::size", vector_size, false, 0},
    {"vector::empty", vector_size, true, 0},
    {"vector::operator[] vector::at", vector_element, 0, MODEL_GIVES_PLACE},
    {"vector::front", vector_end_element, false, MODEL_GIVES_PLACE},
    {"vector::back", vector_end_element, true, MODEL_GIVES_PLACE},
    {"vector::begin vector::end", vector_iterator, 0, 0},
    {"pointer::new pointer::reset", pointer_make, 0, 0},
    {"make_unique make_shared", pointer_make_new, 0, 0},
    {"pointer::get pointer::operator& pointer::operator->", model_handle, 0, 0},
    {"pointer::operator*", model_handle, 0, MODEL_GIVES_PLACE},
    {"pointer::operator[]", pointer_element, 0, MODEL_GIVES_PLACE},
    {"pointer::operator+", pointer_element, 0, 0},
    {"raw_pointer_cast device_pointer_cast", model_first_argument, 0, 0},
    {"function::new", function_make, 0, 0},
    {"function::operator()", function_call, 0, 0},
    {0},
};
