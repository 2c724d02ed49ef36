// The ways to launch a kernel without <<<>>>.
#include "lint/exec/model.h"

// From cudaLaunchAttributeID.
enum { COOPERATIVE_ATTRIBUTE = 2, CLUSTER_ATTRIBUTE = 4, MAX_ATTRIBUTES = 16 };

static const Value *submit(Call *call, LaunchRequest *request) {
    request->expr = call->expr;
    run_launch(call->exec, request);
    return call_result(call);
}

static const Value *launch_kernel(Call *call) {
    return submit(call, &(LaunchRequest){.kernel = call_value(call, 0),
                                         .grid = call_value(call, 1),
                                         .block = call_value(call, 2),
                                         .arg_pointers = call_value(call, 3),
                                         .shared = call->count > 4 ? call_value(call, 4) : NULL,
                                         .is_cooperative = call->variant});
}

static const Value *shape_of(Exec *exec, const Value *x, const Value *y, const Value *z) {
    const Cell cells[AXES] = {
        {0, &int_type, x}, {int_type.size, &int_type, y}, {2 * int_type.size, &int_type, z}};
    return value_new(exec, (Value){.kind = VALUE_AGGREGATE,
                                   .cells = arena_copy(exec->arena, cells, sizeof cells),
                                   .cell_count = AXES});
}

static void read_attributes(Exec *exec, const Value *config, const IrType *type, LaunchRequest *request) {
    const Value *count = load_field(exec, config, type, "numAttrs");
    const IrField *list = type_field(type, "attrs");
    const IrType *attribute = list ? list->type->element : NULL;
    const IrField *payload = attribute ? type_field(attribute, "val") : NULL;
    for (int i = 0; payload && count->kind == VALUE_INT && i < MIN(count->term->range.lo, MAX_ATTRIBUTES);
         i++) {
        const Value *place = value_at(exec, load_field(exec, config, type, "attrs"), i * attribute->size);
        const Term *id = value_term(exec, load_field(exec, place, attribute, "id"), &int_type);
        const Value *words[AXES];
        for (int axis = 0; axis < AXES; axis++)
            words[axis] =
                load(exec, value_at(exec, place, payload->offset + axis * int_type.size), &int_type, NULL);
        if (term_equals(id, CLUSTER_ATTRIBUTE))
            request->cluster = shape_of(exec, words[0], words[1], words[2]);
        request->is_cooperative |= term_equals(id, COOPERATIVE_ATTRIBUTE) && !term_equals(words[0]->term, 0);
    }
}

static const Value *launch_configured(Call *call) {
    Exec *exec = call->exec;
    const Value *config = call_value(call, 0);
    const IrType *type = call_pointee(call, 0);
    const Value **args = ARENA_ARRAY(exec->arena, const Value *, call->count);
    LaunchRequest request = {.kernel = call_value(call, 1),
                             .grid = load_field(exec, config, type, "gridDim"),
                             .block = load_field(exec, config, type, "blockDim"),
                             .shared = load_field(exec, config, type, "dynamicSmemBytes"),
                             .args = args,
                             .arg_pointers = call->variant ? call_value(call, 2) : NULL};
    for (int i = 2; i < call->count && !call->variant; i++)
        args[request.arg_count++] = call_value(call, i);
    read_attributes(exec, config, type, &request);
    return submit(call, &request);
}

static const Value *launch_node(Call *call) {
    Exec *exec = call->exec;
    const Value *node = call_value(call, call->count - 1);
    const IrType *type = call_pointee(call, call->count - 1);
    if (call->variant)
        call_output(call, 0, value_unknown());
    return submit(call, &(LaunchRequest){.kernel = load_field(exec, node, type, "func"),
                                         .grid = load_field(exec, node, type, "gridDim"),
                                         .block = load_field(exec, node, type, "blockDim"),
                                         .shared = load_field(exec, node, type, "sharedMemBytes"),
                                         .arg_pointers = load_field(exec, node, type, "kernelParams")});
}

static const Value *launch_by_driver(Call *call) {
    Exec *exec = call->exec;
    return submit(call,
                  &(LaunchRequest){
                      .kernel = value_unknown(),
                      .grid = shape_of(exec, call_value(call, 1), call_value(call, 2), call_value(call, 3)),
                      .block = shape_of(exec, call_value(call, 4), call_value(call, 5), call_value(call, 6)),
                      .shared = call_value(call, 7),
                      .is_cooperative = call->variant});
}

const Model launch_models[] = {
    {"cudaLaunchKernel", launch_kernel, false, MODEL_LAUNCHES},
    {"cudaLaunchCooperativeKernel", launch_kernel, true, MODEL_LAUNCHES},
    {"cudaLaunchKernelEx", launch_configured, false, MODEL_LAUNCHES},
    {"cudaLaunchKernelExC", launch_configured, true, MODEL_LAUNCHES},
    {"cudaGraphAddKernelNode", launch_node, true, MODEL_LAUNCHES},
    {"cudaGraphKernelNodeSetParams cudaGraphExecKernelNodeSetParams", launch_node, false, MODEL_LAUNCHES},
    {"cuLaunchKernel", launch_by_driver, false, MODEL_LAUNCHES},
    {"cuLaunchCooperativeKernel", launch_by_driver, true, MODEL_LAUNCHES},
    {0},
};
