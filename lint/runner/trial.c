// Carries out trials: loads the kernel afresh, builds its arguments, launches it and waits.
#include "lint/runner/trial.h"

#include "lint/runner/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    POLL_MICROSECONDS = 200,
    // A kernel counts as stuck only once it has also taken this many times as long as its control.
    WATCHDOG_FACTOR = 100,
};

Batch *batch_map(const char *path, bool create) {
    const int file = open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT | O_TRUNC : 0), 0600);
    if (file < 0)
        return NULL;
    errno = posix_fallocate(file, 0, sizeof(Batch));
    void *batch = errno ? MAP_FAILED : mmap(NULL, sizeof(Batch), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return batch == MAP_FAILED ? NULL : batch;
}

void batch_unmap(Batch *batch) {
    munmap(batch, sizeof *batch);
}

// The driver copies as many arguments, of such sizes, as the kernel has. So each gets the room of the
// largest, and there are as many as a kernel can have, whatever the witness says.
typedef struct {
    unsigned char bytes[MAX_ARGUMENTS + 1][MAX_ARGUMENT_BYTES];
    void *pointers[MAX_ARGUMENT_BYTES];
} ArgumentBlock;

static ArgumentBlock *build_arguments(const Launch *launch, const Memory *memory) {
    ArgumentBlock *block = plain_checked(calloc(1, sizeof *block));
    for (size_t i = 0; i < PLAIN_COUNT(block->pointers); i++)
        block->pointers[i] = block->bytes[MIN(i, MAX_ARGUMENTS)];
    for (int i = 0; i < launch->field_count; i++) {
        const Field *field = &launch->fields[i];
        const CuAddress base = field->buffer == NO_BUFFER ? 0 : memory->regions[field->buffer].start;
        const uint64_t value = base + (uint64_t)field->value;
        unsigned char *place = &block->bytes[field->argument][field->offset];
        memset(place, field->value < 0 ? UCHAR_MAX : 0, field->size);
        memcpy(place, &value, MIN((size_t)field->size, sizeof value));
    }
    return block;
}

static bool check_arguments(const Driver *driver, CuFunction *function, const Launch *launch, Note *error) {
    for (int i = 0; driver->cuFuncGetParamInfo && i <= launch->argument_count; i++) {
        size_t offset = 0, size = 0;
        const bool exists = driver->cuFuncGetParamInfo(function, i, &offset, &size) == CU_OK;
        if (exists != (i < launch->argument_count))
            return note_set(
                error, "an argument cannot be built: the witness has %d, and the compiled kernel takes %s",
                launch->argument_count, exists ? "more" : "fewer");
        if (exists && (int64_t)size != launch->arguments[i].size)
            return note_set(
                error, "argument '%s' cannot be built: it has %lld bytes, and %zu in the compiled kernel",
                launch->arguments[i].name, (long long)launch->arguments[i].size, size);
    }
    return true;
}

// One block, or one cluster where the launch or the kernel has those.
static void shrink_grid(const Driver *driver, CuFunction *function, Shape *shape) {
    for (int axis = 0; axis < 3; axis++) {
        int required = 0;
        driver->cuFuncGetAttribute(&required, FUNCTION_CLUSTER_X + axis, function);
        shape->grid[axis] = MAX(MAX(shape->cluster[axis], (uint32_t)required), 1);
    }
}

static Shape shape_of(const Driver *driver, CuFunction *function, const Trial *trial, const Launch *launch,
                      int static_shared) {
    Shape shape = launch->shape;
    if (trial->run == RUN_ONE_THREAD || trial->run == RUN_IDLE)
        shape = (Shape){.block = {1, 1, 1}, .shared_opt_in = NO_OPT_IN, .non_portable_cluster = true};
    if (trial->run == RUN_ONE_THREAD || trial->run == RUN_IDLE || trial->run == RUN_FIRST_BLOCK)
        shrink_grid(driver, function, &shape);
    const Space space = launch->fault.space;
    if (trial->run == RUN_ROOMY && (space == SPACE_SHARED || space == SPACE_DYNAMIC_SHARED)) {
        shape.shared_opt_in = driver_attribute(driver, GPU_SHARED_OPT_IN) - static_shared;
        shape.shared_bytes = shape.shared_opt_in;
    }
    return shape;
}

// How long to wait. Where that is for ever, the parent's time limit applies.
static double patience(const Batch *batch, int index) {
    const Trial *trial = &batch->trials[index];
    if (trial->method == METHOD_REFUSAL)
        return 0;
    if (trial->method == METHOD_WATCHDOG && trial->run == RUN_WITNESS)
        return MAX(batch->watchdog, WATCHDOG_FACTOR * batch->outcomes[0].waited);
    return INFINITY;
}

static void await(const Driver *driver, double seconds, Outcome *outcome) {
    outcome->result = RESULT_RUNNING;
    if (seconds == 0)
        return;
    const double start = plain_seconds();
    CuResult result = CU_NOT_READY;
    if (isinf(seconds))
        result = driver->cuStreamSynchronize(NULL);
    while (result == CU_NOT_READY && plain_seconds() - start < seconds) {
        usleep(POLL_MICROSECONDS);
        result = driver->cuStreamQuery(NULL);
    }
    outcome->waited = plain_seconds() - start;
    if (result == CU_NOT_READY)
        return;
    outcome->result = result == CU_OK                ? RESULT_FINISHED
                      : result == CU_ILLEGAL_ADDRESS ? RESULT_ILLEGAL_ADDRESS
                                                     : RESULT_FAILED;
    note_set(&outcome->note, "%s", driver_error_name(driver, result));
}

static void launch_kernel(const Driver *driver, Batch *batch, int index, CuFunction *function,
                          const Memory *memory) {
    const Trial *trial = &batch->trials[index];
    Outcome *outcome = &batch->outcomes[index];
    driver->cuFuncGetAttribute(&outcome->static_shared, FUNCTION_STATIC_SHARED, function);
    const Shape shape = shape_of(driver, function, trial, memory->launch, outcome->static_shared);
    PLAIN_FREE ArgumentBlock *arguments = build_arguments(memory->launch, memory);
    const CuResult result = driver_launch(driver, function, &shape, arguments->pointers);
    if (result != CU_OK) {
        // Under compute-sanitizer a launch can wait for its kernel, and return the kernel's error.
        outcome->result = driver_is_refusal(result) ? RESULT_REFUSED : RESULT_FAILED;
        note_set(&outcome->note, "%s", driver_error_name(driver, result));
        return;
    }
    await(driver, patience(batch, index), outcome);
    if (outcome->result == RESULT_FINISHED && !memory_read_watch(memory, &outcome->noticed, &outcome->note))
        outcome->result = RESULT_UNREADY;
}

// Returns whether another trial can follow.
static bool run_trial(const Driver *driver, Batch *batch, int index) {
    const Trial *trial = &batch->trials[index];
    const Launch *launch = plan_launch(&batch->witness, trial);
    Outcome *outcome = &batch->outcomes[index];
    const bool is_idle = trial->run == RUN_IDLE;
    CuModule *module = NULL;
    CuFunction *function = NULL;
    Memory memory;
    outcome->result = RESULT_UNREADY;
    const CuResult loaded =
        is_idle ? driver_load_idle(driver, 1, &module) : driver->cuModuleLoad(&module, batch->cubin);
    const char *symbol = is_idle ? IDLE_KERNEL : batch->witness.symbol;
    if (!driver_check(driver, loaded, "load the compiled file", &outcome->note) ||
        !driver_check(driver, driver->cuModuleGetFunction(&function, module, symbol), "load the kernel",
                      &outcome->note) ||
        !(is_idle || trial->method == METHOD_REFUSAL ||
          check_arguments(driver, function, launch, &outcome->note)) ||
        !memory_open(&memory, driver, trial, launch, &outcome->note))
        return false;
    launch_kernel(driver, batch, index, function, &memory);
    if (outcome->result != RESULT_FINISHED && outcome->result != RESULT_REFUSED)
        return false;
    memory_close(&memory);
    driver->cuModuleUnload(module);
    return true;
}

_Noreturn void batch_run(const char *path) {
    Batch *batch = batch_map(path, false);
    if (!batch) {
        perror(path);
        _exit(2);
    }
    Driver driver;
    Outcome *first = &batch->outcomes[0];
    if (driver_open(&driver, batch->device, &first->note) && driver_enter(&driver, &first->note)) {
        for (int i = 0; i < batch->count && run_trial(&driver, batch, i);)
            i++;
    } else {
        first->result = RESULT_UNREADY;
    }
    // Not exit: the driver's handlers would wait for a kernel that may never end. This ends it.
    _exit(0);
}
