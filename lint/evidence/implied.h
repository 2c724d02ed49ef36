// With no allocation in sight, the extent is what the threads that the size calls for reach, and a fault
// is another thread that reaches further.
#pragma once

#include "lint/evidence/verdict.h"

// For threads beyond the size that the grid was rounded from.
void check_implied(Subject *subject, Verdict *verdict);
// For the thread that `index <= count` lets through, or that reads past a stencil's last border.
void check_inclusive(Subject *subject, Verdict *verdict);
// For the thread that reads before a stencil's first border.
void check_first_border(Subject *subject, Verdict *verdict);
// For an inclusive guard whose thread reaches the next part of a buffer that is carved up.
void check_part(Subject *subject, Verdict *verdict);
enum { REACH_UNKNOWN = -1 };
// The end of the last byte of `object` that the launch reaches within `box`, by all threads or by those that
// its size calls for; 0 if none is found. The latter may be too costly, and then unknown.
Wide reach_into(Subject *subject, const Object *object, const Box *box, bool without_surplus);
