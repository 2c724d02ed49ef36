// Hill climbing on the distance of conditions from being true.
//
// An index is counted from its first or its last value, so that it stays on the last block or iteration
// while the sizes move.
#pragma once

#include "lint/sym/tape.h"

typedef struct {
    Tape tape;
    GArray *roots; // int: the slots of the conditions
    double cost;
    uint64_t blamed; // the variables behind the conditions that fail
    int64_t last_step;
    uint32_t random;
    Wide period; // a divisor that is no power of two, or 0
} Search;

// Which variables move first. A thread that is to land on one element needs its longest strides, a loop's,
// first.
typedef enum { INDICES_FIRST, INPUTS_FIRST, ITERATIONS_FIRST } Order;

static inline uint64_t bit_of(guint number) {
    return (uint64_t)1 << (number % 64);
}

// Evaluates what depends on the `changed` variables, and returns the sum of the distances.
double score(Search *search, uint64_t changed);
bool is_spent(const Search *search);
// Moves the variables from their present settings. Returns whether every condition holds.
bool climb(Search *search, Order order);
