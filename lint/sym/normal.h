// Reads terms as polynomials. What is not polynomial becomes an atom, with the facts that define it.
#pragma once

#include "lint/sym/facts.h"
#include "lint/sym/path.h"

typedef struct {
    Sym *sym;
    const Box *box;
    Facts facts;
    // Read as the author meant it: nothing wraps, and a remainder is an atom of its own. Not for proofs.
    bool is_ideal;
    GHashTable *polys;                   // Term -> Poly
    GHashTable *multiples;               // Term -> a Term that is noted to divide it
    GHashTable *borrowing;               // terms in which a negative number may have been taken as unsigned
    GHashTable *outcomes;                // condition -> 1 for false, 2 for true
    const Term *atoms[ATOM_LIMIT];       // the term of each atom
    const Term *cases[ATOM_LIMIT];       // the condition that would resolve it, or NULL
    const Poly *operands[ATOM_LIMIT][2]; // of a quotient
    int plain_atoms, index_atoms;        // atoms that depend on an index are numbered above all others
} Normal;

// It lives in `arena`.
Normal *normal_new(Sym *sym, Arena *arena, const Box *box, bool is_ideal);
// Notes a condition's outcome, so that terms which branch on it are resolved.
void normal_note(Normal *normal, const Term *condition, bool holds);
// 1 or 0 where that is noted, else -1.
int normal_outcome(const Normal *normal, const Term *condition);
const Poly *normal_poly(Normal *normal, const Term *term);
// b - a
const Poly *normal_gap(Normal *normal, const Term *a, const Term *b);
const Term *normal_term(const Normal *normal, const Poly *poly);
// Whether two terms are the same polynomial, read ideally.
bool sym_same(Sym *sym, const Term *a, const Term *b);
// The term multiplied out, read ideally.
const Term *sym_expand(Sym *sym, const Term *term);
// whole / part, read ideally; NULL unless that is a polynomial.
const Term *sym_quotient(Sym *sym, const Term *whole, const Term *part);
// Whether `whole` is `part` times a polynomial, read ideally.
bool sym_divides(Sym *sym, const Term *part, const Term *whole);
