// Lowers a translation unit to the IR.
#pragma once

#include "lint/ir/ir.h"

#include <clang-c/Index.h>

// `index` must exclude declarations from precompiled headers: only then does libclang list template
// instances. `tu` must have a detailed preprocessing record. Never fails: parse errors show in the IR. The
// result does not refer to `tu`.
const IrUnit *lower_unit(CXIndex index, CXTranslationUnit tu, Arena *arena);
