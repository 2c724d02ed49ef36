// Floating-point terms, as far as launch arithmetic needs them. They evaluate exactly as IEEE doubles.
#pragma once

#include "lint/sym/term.h"

typedef enum {
    REAL_FROM_INT,
    REAL_SINGLE, // rounded to float
    REAL_ADD,
    REAL_SUB,
    REAL_MUL,
    REAL_DIV,
    REAL_MIN,
    REAL_MAX,
    REAL_POW,
    REAL_CEIL,
    REAL_FLOOR,
    REAL_ROUND,
    REAL_SQRT,
    REAL_LOG,
    REAL_LOG2,
} RealOp;

const Term *real_const(Sym *sym, double value);
// `b` is NULL for an operation of one operand.
const Term *real_make(Sym *sym, RealOp op, const Term *a, const Term *b);
const Term *real_truncate(Sym *sym, const Term *real);
// The double that an evaluated real term holds.
double real_value(Wide bits);
bool real_apply(const Term *term, Wide a, Wide b, Wide *result);
