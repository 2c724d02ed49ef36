#include "lint/sym/poly.h"

enum { MAX_TERMS = 96 };
#define LARGEST_COEFFICIENT ((Wide)1 << 100)

static Monomial append_atom(Monomial monomial, int position, int atom) {
    return monomial | (monomial_of(atom) >> (ATOM_BITS * position));
}

static bool monomial_mul(Monomial a, Monomial b, Monomial *product) {
    *product = 0;
    for (int position = 0; a || b; position++) {
        if (position == MAX_DEGREE)
            return false;
        Monomial *higher = monomial_top(a) >= monomial_top(b) ? &a : &b;
        *product = append_atom(*product, position, monomial_top(*higher));
        *higher = monomial_rest(*higher);
    }
    return true;
}

bool monomial_divide(Monomial whole, Monomial part, Monomial *quotient) {
    *quotient = 0;
    for (int position = 0; whole; whole = monomial_rest(whole)) {
        if (monomial_top(whole) == monomial_top(part))
            part = monomial_rest(part);
        else
            *quotient = append_atom(*quotient, position++, monomial_top(whole));
    }
    return part == 0;
}

static Poly *with_room(Arena *arena, int count) {
    return arena_alloc(arena, sizeof(Poly) + sizeof(PolyTerm) * (size_t)count);
}

static void append(Poly *poly, Wide coefficient, Monomial monomial) {
    if (coefficient)
        poly->terms[poly->count++] = (PolyTerm){coefficient, monomial};
}

static bool scale(Wide a, Wide b, Wide *product) {
    if (a == (int32_t)a && b == (int32_t)b) {
        *product = a * b;
        return true;
    }
    return !__builtin_mul_overflow(a, b, product) && *product < LARGEST_COEFFICIENT &&
           *product > -LARGEST_COEFFICIENT;
}

const Poly *poly_term(Arena *arena, Wide coefficient, Monomial monomial) {
    Poly *poly = with_room(arena, 1);
    append(poly, coefficient, monomial);
    return poly;
}

const Poly *poly_const(Arena *arena, Wide value) {
    return poly_term(arena, value, 0);
}

const Poly *poly_combine(Arena *arena, Wide a, const Poly *x, Wide b, const Poly *y) {
    if (!x || !y)
        return NULL;
    Poly *sum = with_room(arena, x->count + y->count);
    for (int i = 0, j = 0; i < x->count || j < y->count;) {
        const bool in_x = i < x->count && (j == y->count || x->terms[i].monomial >= y->terms[j].monomial);
        const bool in_y = j < y->count && (i == x->count || y->terms[j].monomial >= x->terms[i].monomial);
        const Monomial monomial = in_x ? x->terms[i].monomial : y->terms[j].monomial;
        Wide from_x = 0, from_y = 0;
        if ((in_x && !scale(a, x->terms[i++].coefficient, &from_x)) ||
            (in_y && !scale(b, y->terms[j++].coefficient, &from_y)))
            return NULL;
        append(sum, from_x + from_y, monomial);
    }
    return sum->count <= MAX_TERMS ? sum : NULL;
}

const Poly *poly_plus(Arena *arena, const Poly *x, Wide constant) {
    return poly_combine(arena, 1, x, 1, poly_const(arena, constant));
}

// Multiplying by one monomial keeps the order.
static const Poly *shifted(Arena *arena, const Poly *x, Monomial by) {
    if (!by)
        return x;
    Poly *product = with_room(arena, x->count);
    for (int i = 0; i < x->count; i++) {
        Monomial monomial;
        if (!monomial_mul(x->terms[i].monomial, by, &monomial))
            return NULL;
        append(product, x->terms[i].coefficient, monomial);
    }
    return product;
}

const Poly *poly_mul(Arena *arena, const Poly *x, const Poly *y) {
    if (!x || !y)
        return NULL;
    if (x->count < y->count)
        return poly_mul(arena, y, x);
    const Poly *product = with_room(arena, 0);
    for (int i = 0; i < y->count && product; i++)
        product =
            poly_combine(arena, 1, product, y->terms[i].coefficient, shifted(arena, x, y->terms[i].monomial));
    return product;
}

const Poly *poly_cofactor(Arena *arena, const Poly *x, Monomial part) {
    if (!x)
        return NULL;
    Poly *cofactor = with_room(arena, x->count);
    for (int i = 0; i < x->count; i++) {
        Monomial quotient;
        if (monomial_divide(x->terms[i].monomial, part, &quotient))
            append(cofactor, x->terms[i].coefficient, quotient);
    }
    return cofactor;
}

const Poly *poly_divide_part(Arena *arena, const Poly *x, const Poly *y, const Poly **rest) {
    if (!y || !y->count)
        return NULL;
    const Poly *quotient = with_room(arena, 0);
    for (int i = 0; x && quotient && i < x->count;) {
        Monomial monomial;
        if (!monomial_divide(x->terms[i].monomial, y->terms[0].monomial, &monomial) ||
            x->terms[i].coefficient % y->terms[0].coefficient) {
            i++;
            continue;
        }
        const Poly *step = poly_term(arena, x->terms[i].coefficient / y->terms[0].coefficient, monomial);
        quotient = poly_combine(arena, 1, quotient, 1, step);
        x = poly_combine(arena, 1, x, -1, poly_mul(arena, y, step));
    }
    *rest = x;
    return x ? quotient : NULL;
}

const Poly *poly_divide(Arena *arena, const Poly *x, const Poly *y) {
    const Poly *rest;
    const Poly *quotient = poly_divide_part(arena, x, y, &rest);
    return quotient && !rest->count ? quotient : NULL;
}

const Poly *poly_tighten(Arena *arena, const Poly *x) {
    Wide factor = 0;
    for (int i = 0; x && i < x->count && x->terms[i].monomial && factor != 1; i++)
        factor = wide_gcd(x->terms[i].coefficient, factor);
    if (factor <= 1)
        return x;
    Poly *tight = with_room(arena, x->count);
    for (int i = 0; i < x->count; i++)
        append(tight, wide_floor_div(x->terms[i].coefficient, factor), x->terms[i].monomial);
    return tight;
}

bool poly_equal(const Poly *x, const Poly *y) {
    if (!x || !y || x->count != y->count)
        return false;
    for (int i = 0; i < x->count; i++)
        if (x->terms[i].monomial != y->terms[i].monomial ||
            x->terms[i].coefficient != y->terms[i].coefficient)
            return false;
    return true;
}

bool poly_is_const(const Poly *x, Wide *value) {
    if (!x || (x->count && x->terms[0].monomial))
        return false;
    *value = x->count ? x->terms[0].coefficient : 0;
    return true;
}

Interval monomial_range(Monomial monomial, const Interval *atom_ranges) {
    if (!monomial)
        return interval_point(1);
    Interval range = atom_ranges[monomial_top(monomial)];
    while ((monomial = monomial_rest(monomial)))
        range = interval_mul(range, atom_ranges[monomial_top(monomial)]);
    return range;
}

Interval poly_range(const Poly *x, const Interval *atom_ranges) {
    if (!x)
        return INTERVAL_ALL;
    Interval range = interval_point(0);
    for (int i = 0; i < x->count; i++) {
        const Interval factors = monomial_range(x->terms[i].monomial, atom_ranges);
        range = interval_add(range, interval_mul(factors, interval_point(x->terms[i].coefficient)));
    }
    return range;
}
