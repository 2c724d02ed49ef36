// Polynomials with integer coefficients over numbered atoms. NULL stands for one that grew too large, and
// passes through every operation.
#pragma once

#include "lint/sym/term.h"

enum { ATOM_BITS = 9, ATOM_LIMIT = 1 << ATOM_BITS, MAX_DEGREE = 7 };

// A product of atoms, which count from 1. They are packed highest first, so that monomials compare as
// numbers. 0 is the empty product.
typedef uint64_t Monomial;

typedef struct {
    Wide coefficient;
    Monomial monomial;
} PolyTerm;

// Highest monomial first.
typedef struct {
    int count;
    PolyTerm terms[];
} Poly;

static inline Monomial monomial_of(int atom) {
    return (Monomial)atom << (ATOM_BITS * (MAX_DEGREE - 1));
}

static inline int monomial_top(Monomial monomial) {
    return (int)(monomial >> (ATOM_BITS * (MAX_DEGREE - 1)));
}

// Without its highest atom.
static inline Monomial monomial_rest(Monomial monomial) {
    return (monomial << ATOM_BITS) & (((Monomial)1 << (ATOM_BITS * MAX_DEGREE)) - 1);
}

bool monomial_divide(Monomial whole, Monomial part, Monomial *quotient);

const Poly *poly_term(Arena *arena, Wide coefficient, Monomial monomial);
const Poly *poly_const(Arena *arena, Wide value);
// a * x + b * y
const Poly *poly_combine(Arena *arena, Wide a, const Poly *x, Wide b, const Poly *y);
const Poly *poly_plus(Arena *arena, const Poly *x, Wide constant);
const Poly *poly_mul(Arena *arena, const Poly *x, const Poly *y);
// What multiplies `part` in `x`.
const Poly *poly_cofactor(Arena *arena, const Poly *x, Monomial part);
// The quotient of the terms of x that y's highest term divides; `rest` gets what remains.
const Poly *poly_divide_part(Arena *arena, const Poly *x, const Poly *y, const Poly **rest);
// x / y, or NULL unless that is a polynomial.
const Poly *poly_divide(Arena *arena, const Poly *x, const Poly *y);
// For a fact x >= 0: the same fact with the common factor of its coefficients divided out and rounded off.
const Poly *poly_tighten(Arena *arena, const Poly *x);
bool poly_equal(const Poly *x, const Poly *y);
bool poly_is_const(const Poly *x, Wide *value);
Interval monomial_range(Monomial monomial, const Interval *atom_ranges);
Interval poly_range(const Poly *x, const Interval *atom_ranges);
