// What a query may assume: a path of conditions, and a box of ranges. Both are persistent lists, and NULL
// is the empty one.
#pragma once

#include "lint/sym/term.h"

typedef struct Path {
    const struct Path *before;
    const Term *condition; // never a conjunction
    int length;
} Path;

// Narrows variables to ranges; the first entry for a variable counts. A witness is a box of points.
typedef struct Box {
    const struct Box *next;
    const Term *var;
    Interval range;
} Box;

// A conjunction is added part by part.
const Path *path_and(Sym *sym, const Path *path, const Term *condition);
bool path_is_false(const Path *path);
// `condition`, or 0 or 1 where the path's latest steps already decide it.
const Term *path_decide(Sym *sym, const Path *path, const Term *condition);
const Path *path_common(const Path *a, const Path *b);
// The conditions of `path` that come after `start`, as one.
const Term *path_since(Sym *sym, const Path *path, const Path *start);
// The path on which either holds. `is_first` gets a condition that tells which, given that they exclude
// one another.
const Path *path_either(Sym *sym, const Path *a, const Path *b, const Term **is_first);
// The conditions, oldest first.
GPtrArray *path_conditions(const Path *path);
// Moves to the result the conditions that share variables with `seed`, directly or through one another.
GPtrArray *path_take_related(Sym *sym, GPtrArray *conditions, const Term *seed);

const Box *box_with(Sym *sym, const Box *box, const Term *var, Interval range);
const Box *box_find(const Box *box, const Term *var);
Interval box_range(const Box *box, const Term *var);
