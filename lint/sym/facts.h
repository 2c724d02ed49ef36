// A set of polynomial facts `p >= 0`, and the elimination that finds contradictions among them.
#pragma once

#include "lint/sym/poly.h"

enum { MAX_FACTS = 192 };

typedef struct {
    Arena *arena;
    Interval ranges[ATOM_LIMIT]; // of each atom
    const Poly *known[MAX_FACTS];
    int count;
    bool is_contradictory;
    int64_t steps;
} Facts;

// Adds `poly >= 0`. A fact about one atom narrows that atom's range instead.
void facts_add(Facts *facts, const Poly *poly);
// True if `poly >= 0` contradicts the facts, as found within `effort` eliminations.
bool facts_contradict(Facts *facts, const Poly *poly, int effort);
// True if `poly >= bound` follows from them, with little effort.
bool facts_show_at_least(Facts *facts, const Poly *poly, Wide bound);
