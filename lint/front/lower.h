// Lowers a translation unit to the IR.
#pragma once

#include "lint/ir/ir.h"

#include <clang-c/Index.h>

// `tu` must have been parsed with a detailed preprocessing record. Never fails: parse errors show in the IR.
// The result does not refer to `tu`.
const IrUnit *lower_unit(CXIndex index, CXTranslationUnit tu, Arena *arena);
