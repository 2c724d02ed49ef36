// The IR as readable text, for tests and for finding out what the analysis was given.
#pragma once

#include "lint/ir/ir.h"

// Each result is the caller's to g_free.
char *ir_dump_function(const IrFunction *function);
char *ir_dump_unit(const IrUnit *unit);
