// Relations between inputs that the code does not state, but that its callers may keep.
#pragma once

#include "lint/evidence/weigh.h"

// Whether other values of the inputs that do not shape the launch would avoid the fault.
// `access`, which may be NULL, is the one at fault.
bool relation_may_prevent(Subject *subject, const Path *path, Fault fault, const Access *access,
                          const Box *witness);
