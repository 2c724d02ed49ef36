// The size that a launch axis was worked out from.
#pragma once

#include "lint/exec/trace.h"

// An axis that is no quotient covers its own value, with a divisor of 1.
typedef struct Rounding {
    const Term *size, *divisor;
    const Term *own_divisor; // without those of the divisions after it
    const Term *quotient;    // NULL where nothing was divided
    const IrExpr *division;  // where, or NULL
    bool is_given_divisor;   // the divisor is an input, though the path may have fixed it
    bool rounds_up;
    bool has_spare;               // it also covers the element after the last, as `n / d + 1` does
    bool is_clamped;              // it may be cut down to a limit
    const struct Rounding *inner; // where the size is a quotient itself: its size, and the divisors' product
} Rounding;

const Rounding *rounding_of(Sym *sym, const Launch *launch, const Value *axis);
const Rounding *rounding_innermost(const Rounding *rounding);
// The axis as the program gave it, before dim3 cut it to 32 bits.
const Term *axis_as_given(Sym *sym, const Value *axis);
