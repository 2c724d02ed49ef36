// Closed intervals of integers. The ends saturate at WIDE_MAX, which stands for infinity.
#pragma once

#include <stdbool.h>

typedef __int128 Wide;
typedef unsigned __int128 UnsignedWide;

#define WIDE_MAX ((Wide)1 << 120)

typedef struct {
    Wide lo, hi;
} Interval;

#define INTERVAL_ALL ((Interval){-WIDE_MAX, WIDE_MAX})

static inline Interval interval_point(Wide value) {
    return (Interval){value, value};
}

static inline bool interval_within(Interval inner, Interval outer) {
    return inner.lo >= outer.lo && inner.hi <= outer.hi;
}

static inline Wide wide_abs(Wide value) {
    return value < 0 ? -value : value;
}

Wide wide_floor_div(Wide a, Wide b);
Wide wide_gcd(Wide a, Wide b);
int wide_bit_length(Wide value);
// `value` reduced modulo the size of `type`, the range of a C integer type.
Wide wide_wrap(Wide value, Interval type);

Interval interval_of_type(int bits, bool is_signed);
Interval interval_join(Interval a, Interval b);
Interval interval_meet(Interval a, Interval b);
Interval interval_add(Interval a, Interval b);
Interval interval_mul(Interval a, Interval b);
Interval interval_div(Interval a, Interval b);
Interval interval_rem(Interval a, Interval b);
Interval interval_power_of_two(Interval exponent);
Interval interval_floor_div(Interval a, Interval positive);
Interval interval_bit_and(Interval a, Interval b);
// Holds both `a | b` and `a ^ b`.
Interval interval_bit_mix(Interval a, Interval b);
Interval interval_wrap(Interval a, Interval type);
