// Buffers that the code shows to be padded, so that surplus threads have room in them.
#pragma once

#include "lint/evidence/coordinate.h"

bool is_padded(Subject *subject, const Access *access);
// The rows along this axis are as long as an input of their own says, which may leave room.
bool has_own_pitch(Subject *subject, const Access *access, int axis);
