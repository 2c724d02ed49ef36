// What other accesses show of one: in the same kernel, or in a kernel that is launched in its place.
#pragma once

#include "lint/evidence/coordinate.h"

// The nearest launches from the same call that exclude this one, as the cases of a switch do. Launches in a
// row may well work on different parts of a buffer, but alternatives do the same job.
const GPtrArray *alternatives_of(Subject *subject);
bool is_written_alike(const Term *const a[AXES], const Term *const b[AXES]);
// With a grid that was not rounded from anything, takes the coordinate from a guard on the same element.
void borrow_guard(Subject *subject, const Access *access, int axis, Coordinate *coordinate);
// Whether several alternatives index the access's buffer only behind a test that the index is below `count`.
bool alternatives_stop_before(Subject *subject, const Access *access, const Term *count);
