// A stencil that keeps from crossing one border has no halo there, and may well have none at the other.
#pragma once

#include "lint/evidence/coordinate.h"

typedef enum { BORDER_FIRST, BORDER_LAST } Border;

typedef struct {
    const Term *condition; // under which the access crosses; NULL if it is no such neighbour's
    bool is_certain;       // else a longer buffer, or a mask, may be meant to allow it
} Overstep;

Overstep overstep_of(Subject *subject, const Access *access, Border border);
