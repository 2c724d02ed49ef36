// PyTorch tensors. A list of sizes is a handle like a tensor's. An accessor is its tensor's handle, offset
// by the number of dimensions already subscripted.
#include "lint/exec/model.h"
#include "lint/exec/shape.h"

enum { MAX_RANK = 12 };

static const Value *subject(Call *call) {
    return call->self ? model_handle(call) : call_value(call, 0);
}

static const Shape *shape_of(Exec *exec, const Value *handle) {
    return handle->kind == VALUE_POINTER && handle->object ? handle_shape(exec, handle->object) : NULL;
}

static const Value *dimension(Call *call) {
    const Value *handle = model_handle(call);
    const Term *skipped = handle->kind == VALUE_POINTER ? handle->term : sym_const(call->exec->sym, 0);
    const Value *size =
        handle_dimension(call->exec, handle, sym_add(call->exec->sym, call_term(call, 0), skipped));
    return value_convert(call->exec, size, call->expr->type, NULL);
}

static const Value *element_count(Call *call) {
    return handle_count(call->exec, subject(call), ".numel()");
}

static const Value *rank(Call *call) {
    const Value *handle = model_handle(call);
    const Shape *shape = shape_of(call->exec, handle);
    return shape && shape->rank >= 0 ? value_const(call->exec, shape->rank)
                                     : handle_answer(call->exec, handle, ".dim()");
}

static const Value *data(Call *call) {
    const IrType *type = call->expr->type;
    if (type->kind != IR_TYPE_POINTER)
        return model_handle(call);
    return handle_data(call->exec, model_handle(call), type->element->size > 0 ? type->element : NULL);
}

static const Value *sizes_make(Call *call) {
    Exec *exec = call->exec;
    const IrType *list = call->count == 1 ? call->expr->args[0]->type : NULL;
    const bool is_one = list && type_is_integer(list);
    if (!is_one &&
        (!list || list->kind != IR_TYPE_ARRAY || list->count > MAX_RANK || !type_is_integer(list->element))) {
        store(exec, call->self, &handle_type,
              list && list->name && g_str_has_suffix(list->name, "ArrayRef") ? call_value(call, 0)
                                                                             : value_unknown(),
              NULL);
        return value_unknown();
    }
    const Term *sizes[MAX_RANK];
    const int count = is_one ? 1 : (int)list->count;
    for (int i = 0; i < count; i++) {
        sizes[i] =
            is_one ? call_term(call, 0)
                   : load(exec, value_at(exec, call->args[0], i * list->element->size), list->element, NULL)
                         ->term;
        // -1 asks view() to work the size out.
        if (term_equals(sizes[i], -1))
            sizes[i] = opaque_term(exec, (Interval){0, INT64_MAX}, sym_const(exec->sym, 0));
    }
    store(exec, call->self, &handle_type, handle_with_dimensions(exec, sizes, count, NULL), NULL);
    return value_unknown();
}

static const Value *allocated_as(const Call *call, const Value *model) {
    Exec *exec = call->exec;
    const Shape *shape = shape_of(exec, model);
    const Term *count = shape && shape->rank >= 0 ? handle_count(exec, model, "")->term : NULL;
    return handle_like(exec, model, storage_new(exec, count, call->expr));
}

static const Value *allocate(Call *call) {
    return call->count && type_is_handle(call->expr->args[0]->type) ? allocated_as(call, call_value(call, 0))
                                                                    : NULL;
}

static const Value *copy(Call *call) {
    return allocated_as(call, subject(call));
}

static const Value *resize(Call *call) {
    const Value *handle = allocated_as(call, call_value(call, 0));
    store(call->exec, call->self, &handle_type, handle, NULL);
    return handle;
}

static const Value *reshape(Call *call) {
    const Shape *shape = shape_of(call->exec, model_handle(call));
    return shape && type_is_handle(call->expr->args[0]->type)
               ? handle_like(call->exec, call_value(call, 0), shape->storage)
               : NULL;
}

// Each dimension of an accessor is checked as an array of bytes of its own.
static const Value *subscript(Call *call) {
    Exec *exec = call->exec;
    const Value *handle = model_handle(call);
    if (handle->kind != VALUE_POINTER || !handle->object || !term_is_const(handle->term))
        return NULL;
    char *key = arena_printf(exec->arena, "%d:%d", handle->object->id, (int)handle->term->value);
    const Value *row = view_line(exec, key, handle->object->name, 1);
    if (!row->object->size)
        row->object->size = allocation_size(exec, handle_dimension(exec, handle, handle->term)->term);
    record_access(exec, value_offset(exec, row, call_term(call, 0)), 1, false, call->expr);
    return type_is_handle(call->expr->type) ? value_at(exec, handle, 1) : value_unknown();
}

const Model tensor_models[] = {
    {"tensor::size sizes::operator[] sizes::at view::size", dimension, 0, 0},
    {"tensor::numel at::numel", element_count, 0, 0},
    {"tensor::dim tensor::ndimension sizes::size", rank, 0, 0},
    {"tensor::data_ptr tensor::data tensor::const_data_ptr tensor::mutable_data_ptr view::data", data, 0, 0},
    {"tensor::sizes tensor::contiguous tensor::detach tensor::cuda tensor::zero_ tensor::fill_ "
     "tensor::packed_accessor~ tensor::generic_packed_accessor tensor::accessor",
     model_handle, 0, 0},
    {"sizes::new", sizes_make, 0, 0},
    {"at::empty at::zeros at::ones at::full at::rand at::randn tensor::new_empty tensor::new_zeros "
     "tensor::new_ones tensor::new_full",
     allocate, 0, 0},
    {"at::empty_like at::zeros_like at::ones_like at::full_like tensor::clone tensor::to tensor::toType",
     copy, 0, 0},
    {"tensor::view tensor::reshape", reshape, 0, 0},
    {"tensor::resize_ tensor::resize_as_", resize, 0, 0},
    {"view::operator[]", subscript, 0, MODEL_GIVES_PLACE},
    {0},
};
