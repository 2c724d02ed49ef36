// Buffers that the code shows to be padded, so that surplus threads have room in them.
#pragma once

#include "lint/evidence/coordinate.h"

bool is_padded(Subject *subject, const Access *access);
