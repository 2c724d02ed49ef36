// Proof by exhaustion, for conditions whose variables have small ranges.
#pragma once

#include "lint/sym/path.h"

// True if the conditions cannot all hold within `box`, with exact C semantics.
bool exhaust_refutes(Sym *sym, const GPtrArray *conditions, const Box *box);
