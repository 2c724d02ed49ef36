// Proof by exhaustion, for conditions whose variables have small ranges.
#pragma once

#include "lint/sym/path.h"

// True if the conditions cannot all hold within `box`, with exact C semantics. Otherwise `survivor`, unless
// it is NULL, gets the indices of a part that could not be ruled out, put before `box`.
bool exhaust_refutes(Sym *sym, const GPtrArray *conditions, const Box *box, const Box **survivor);
