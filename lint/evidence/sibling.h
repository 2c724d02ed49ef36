// With a grid that was not rounded from anything, a guard on the same element elsewhere shows the size.
#pragma once

#include "lint/evidence/coordinate.h"

// Fills in the coordinate from a guard in the same kernel, or in another that is launched in its place.
void borrow_guard(const Subject *subject, const Access *access, int axis, Coordinate *coordinate);
