// How a witness is put to the test. A trial is one launch. An attempt is the witness's trial with its
// controls, all under one method. A plan is the attempts in order of cost; most replays end at the first.
#pragma once

#include "lint/runner/witness.h"

typedef enum {
    METHOD_REFUSAL,   // the driver turns the launch down
    METHOD_FENCE,     // the access meets an unmapped page
    METHOD_CANARY,    // bytes beside the buffer change
    METHOD_TRAP,      // the GPU catches an access outside the block's shared memory
    METHOD_MEMCHECK,  // compute-sanitizer reports the access
    METHOD_PATTERN,   // the element keeps the pattern that it was given
    METHOD_INITCHECK, // compute-sanitizer sees no read of the element
    METHOD_WATCHDOG,  // the kernel does not end
} Method;

// What buffers hold. A kernel may branch on its data, so each is tried before a finding is refuted.
typedef enum { FILL_ZERO, FILL_INT_ONE, FILL_FLOAT_ONE, FILL_ALL_BITS, FILL_COUNT } Fill;

typedef enum {
    RUN_WITNESS,
    RUN_CONTROL,     // the nearby safe input that came with the witness
    RUN_ROOMY,       // the witness, with room where it overruns
    RUN_FIRST_BLOCK, // likewise, but its first block only
    RUN_ONE_THREAD,  // the least launch that the kernel can take
    RUN_IDLE,        // an empty kernel
} Run;

// Where the buffer under test lies. All others have room on both sides, so that a fault points to this one.
typedef enum {
    PLACE_ROOMY,
    PLACE_FENCE_AFTER,
    PLACE_FENCE_BEFORE,
    PLACE_EXACT, // an allocation of its own size, for memcheck
    PLACE_TOKEN, // all buffers are small, since only the driver's answer counts
} Placement;

typedef struct {
    Method method;
    Run run;
    Fill fill;
    Placement placement;
    int buffer;                // the one under test, or NO_BUFFER
    int64_t alignment;         // of its start
    int64_t distance;          // from its edge to the far end of the faulty access
    int64_t watch, watch_size; // bytes from its start that are looked at after the launch
} Trial;

enum { MAX_CONTROLS = 2, MAX_ATTEMPTS = 3 * FILL_COUNT };

typedef struct {
    Trial trial, controls[MAX_CONTROLS];
    int control_count;
} Attempt;

typedef struct {
    Attempt attempts[MAX_ATTEMPTS];
    int count;
} Plan;

// The memory of one buffer: mapped bytes on each side of it, and unmapped ones beyond those.
typedef struct {
    int64_t before, bytes, after, fence;
    bool ends_at_fence; // what whole pages add goes before the buffer, not after it
} Layout;

// Returns false, with the reason, where no run on a GPU could tell.
bool plan_make(const Witness *witness, Plan *plan, Note *reason);
const Launch *plan_launch(const Witness *witness, const Trial *trial);
Layout plan_layout(const Trial *trial, const Launch *launch, int buffer);
bool method_needs_sanitizer(Method method);
const char *method_name(Method method);
int64_t round_up(int64_t value, int64_t unit);
