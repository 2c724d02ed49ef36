// A stencil that keeps its first element from reading before the buffer has no halo, so its last element may
// not read beyond it either.
#pragma once

#include "lint/evidence/coordinate.h"

// The condition under which the access is such a last element's, to its next neighbour; or NULL.
const Term *past_last_border(Subject *subject, const Access *access);
