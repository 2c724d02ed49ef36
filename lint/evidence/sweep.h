// A sweep is one launch that a host loop makes many times over, as a benchmark does with sizes. Its first and
// last launches are checked in full, and those between share a small budget.
#pragma once

#include "lint/exec/trace.h"

// Launch -> the int64_t steps that are left to the middle of its sweep; other launches are not in it.
GHashTable *sweep_rations(Arena *arena, const Trace *trace);
