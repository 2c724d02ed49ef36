// Which element of a launch's size a thread stands for, as one access shows it.
#pragma once

#include "lint/evidence/subject.h"

typedef struct {
    const Term *position; // NULL where the access shows none on this axis
    const Term *size;     // that the grid was rounded from
    int64_t lanes;        // the elements that one vector access covers
    bool is_sparse;       // the buffer has fewer elements than the size: one for each thread or group
    bool has_threads;     // else it is the block's first element
} Coordinate;

// One for each axis.
const Coordinate *coordinates_of(Subject *subject, const Access *access);
// The thread stands for something past the size.
const Term *coordinate_is_surplus(Sym *sym, const Coordinate *coordinate);
// The same on any axis.
const Term *access_is_surplus(Subject *subject, const Access *access);

// The latest condition before an access that limits a block index from above, or NULL. `bound` gets the n
// of `index < n` where it has that form, else NULL.
const Term *guard_of(const Subject *subject, const Access *access, int axis, const Term **bound);
// What a term gains from one step of a variable, read ideally; NULL if that varies.
const Term *stride_of(const Subject *subject, const Term *term, const Term *variable);
// The access has no guard on this axis, though another in its kernel has.
bool is_left_unguarded(const Subject *subject, const Access *access, int axis);
// Where that condition is written; no file if that is not known.
IrRange guard_range(const Subject *subject, const Access *access, int axis);
