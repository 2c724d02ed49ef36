// Decides for each access of a launch whether it stays inside its extent.
#pragma once

#include "lint/evidence/weigh.h"

// In order of how much the user must know.
typedef enum { ACCESS_UNBOUNDED, ACCESS_SAFE, ACCESS_UNDECIDED, ACCESS_FAULTY } Outcome;

typedef enum { CAUSE_MISSING_GUARD, CAUSE_WRONG_GUARD, CAUSE_OTHER } Cause;

typedef struct {
    const Access *access;
    Outcome outcome;
    // The rest is for a faulty access.
    Cause cause;
    Evidence evidence;
    int axis;        // on which the thread is surplus, or -1
    bool is_implied; // no allocation is in sight
    bool is_inner;   // it leaves only a member array or a row
    Wide offset, extent;
} Verdict;

// Verdict, one for each access. None for a launch that no target accepts.
const GPtrArray *verdicts_of(Subject *subject);
// The end of the last byte of `object` that the launch reaches within `box`, by the threads that its size
// calls for or else by all of them; 0 if none is found.
Wide reach_into(Subject *subject, const Object *object, const Box *box, bool without_surplus);
