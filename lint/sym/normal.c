#include "lint/sym/normal.h"

enum { FIRST_INDEX_ATOM = ATOM_LIMIT / 2, CHOICE_DEPTH = 6 };

Normal *normal_new(Sym *sym, Arena *arena, const Box *box, bool is_ideal) {
    // Nearly all of it is tables that are written before they are read.
    Normal *normal = arena_own(arena, g_new(Normal, 1), g_free);
    normal->sym = sym;
    normal->box = box;
    normal->facts.arena = arena;
    normal->facts.count = 0;
    normal->facts.steps = 0;
    normal->facts.is_contradictory = false;
    normal->is_ideal = is_ideal;
    normal->polys = arena_table(arena, NULL, NULL);
    normal->outcomes = arena_table(arena, NULL, NULL);
    normal->multiples = arena_table(arena, NULL, NULL);
    normal->borrowing = arena_table(arena, NULL, NULL);
    normal->plain_atoms = 1;
    normal->index_atoms = FIRST_INDEX_ATOM;
    return normal;
}

static bool is_low_mask(const Term *mask) {
    return term_is_const(mask) && mask->value > 0 && (mask->value & (mask->value + 1)) == 0;
}

static void note_multiple(Normal *normal, const Term *a, const Term *b) {
    a = term_unwrapped(a);
    if (a->op == SYM_BIT_AND && is_low_mask(a->b))
        a = sym_intern(normal->sym, SYM_REM, a->a, sym_plus(normal->sym, a->b, 1), NULL, 0);
    const Term *multiple = NULL;
    if (a->op == SYM_REM && term_equals(b, 0))
        multiple = term_unwrapped(a->a);
    else if (a->op == SYM_MUL && term_is_const(a->b) && term_unwrapped(b)->op == SYM_VAR)
        multiple = term_unwrapped(b);
    const Term *known = multiple ? g_hash_table_lookup(normal->multiples, multiple) : NULL;
    if (multiple && !term_is_const(multiple) && (!known || known->range.lo < a->b->range.lo))
        g_hash_table_insert(normal->multiples, (gpointer)multiple, (gpointer)a->b);
}

void normal_note(Normal *normal, const Term *condition, bool holds) {
    if (condition->op == SYM_NOT) {
        normal_note(normal, condition->a, !holds);
        return;
    }
    normal->facts.is_contradictory |= normal_outcome(normal, condition) == !holds;
    g_hash_table_insert(normal->outcomes, (gpointer)condition, GINT_TO_POINTER(holds + 1));
    if (condition->op == (holds ? SYM_AND : SYM_OR)) {
        normal_note(normal, condition->a, holds);
        normal_note(normal, condition->b, holds);
    } else if (holds && condition->op == SYM_EQ && condition->a->op == SYM_VAR &&
               term_is_const(condition->b)) {
        const Box pinned = {normal->box, condition->a, condition->b->range};
        normal->facts.is_contradictory |= !interval_within(pinned.range, box_range(normal->box, pinned.var));
        normal->box = arena_copy(normal->facts.arena, &pinned, sizeof pinned);
    } else if (holds && condition->op == SYM_EQ) {
        note_multiple(normal, condition->a, condition->b);
        note_multiple(normal, condition->b, condition->a);
    }
}

int normal_outcome(const Normal *normal, const Term *condition) {
    if (term_is_const(condition))
        return condition->value != 0;
    if (condition->op != SYM_NOT)
        return GPOINTER_TO_INT(g_hash_table_lookup(normal->outcomes, condition)) - 1;
    const int outcome = normal_outcome(normal, condition->a);
    return outcome < 0 ? outcome : !outcome;
}

static const Poly *new_atom(Normal *normal, const Term *term, Interval range, const Term *resolved_by) {
    Arena *arena = normal->facts.arena;
    range = interval_meet(range, term->range);
    if (range.lo == range.hi && !normal->is_ideal)
        return poly_const(arena, range.lo);
    const bool has_index = term->flags & TERM_HAS_INDEX;
    int *next = has_index ? &normal->index_atoms : &normal->plain_atoms;
    if (*next == (has_index ? ATOM_LIMIT : FIRST_INDEX_ATOM))
        return NULL;
    const int atom = (*next)++;
    normal->atoms[atom] = term;
    normal->cases[atom] = resolved_by;
    normal->operands[atom][0] = NULL;
    normal->facts.ranges[atom] = range.lo <= range.hi ? range : term->range;
    return poly_term(arena, 1, monomial_of(atom));
}

static Interval range_of(Normal *normal, const Term *term) {
    if (!term)
        return INTERVAL_ALL;
    const Interval range = poly_range(normal_poly(normal, term), normal->facts.ranges);
    const Interval both = interval_meet(range, term->range);
    return both.lo <= both.hi ? both : term->range;
}

static const Poly *plain_atom(Normal *normal, const Term *term, const Term *resolved_by) {
    const Interval a = range_of(normal, term->a), b = range_of(normal, term->b);
    return new_atom(normal, term, term_range_from(term, a, b, range_of(normal, term->c)), resolved_by);
}

const Poly *normal_gap(Normal *normal, const Term *a, const Term *b) {
    const Poly *from = normal_poly(normal, a);
    return poly_combine(normal->facts.arena, 1, normal_poly(normal, b), -1, from);
}

static void add_at_most(Normal *normal, const Poly *a, const Poly *b) {
    facts_add(&normal->facts, poly_combine(normal->facts.arena, 1, b, -1, a));
}

// 1 or 0 where a condition's outcome is noted or quickly shown, else -1.
static int settle(Normal *normal, const Term *condition) {
    const int noted = normal_outcome(normal, condition);
    if (noted >= 0 || normal->is_ideal)
        return noted;
    if (condition->op == SYM_NOT) {
        const int outcome = settle(normal, condition->a);
        return outcome < 0 ? outcome : !outcome;
    }
    if (condition->op != SYM_LE && condition->op != SYM_EQ)
        return -1;
    const Poly *gap = normal_gap(normal, condition->a, condition->b);
    const Interval range = poly_range(gap, normal->facts.ranges);
    if (condition->op == SYM_EQ)
        return range.lo > 0 || range.hi < 0 ? 0 : range.lo == range.hi ? 1 : -1;
    return range.hi < 0 ? 0 : facts_show_at_least(&normal->facts, gap, 0) ? 1 : -1;
}

static const Poly *known_quotient(const Normal *normal, const Term *term, const Poly *a, const Poly *b) {
    const bool has_index = term->flags & TERM_HAS_INDEX;
    const int end = has_index ? normal->index_atoms : normal->plain_atoms;
    for (int atom = has_index ? FIRST_INDEX_ATOM : 1; atom < end; atom++)
        if (normal->atoms[atom]->op == term->op && poly_equal(normal->operands[atom][0], a) &&
            poly_equal(normal->operands[atom][1], b))
            return poly_term(normal->facts.arena, 1, monomial_of(atom));
    return NULL;
}

// k, where a = k * b + r with 0 <= r < b; else NULL.
static const Poly *evident_quotient(Normal *normal, const Poly *a, const Poly *b) {
    Arena *arena = normal->facts.arena;
    const Poly *rest;
    const Poly *whole = poly_divide_part(arena, a, b, &rest);
    if (!whole || !whole->count)
        return NULL;
    if (poly_range(rest, normal->facts.ranges).hi < 0) {
        whole = poly_plus(arena, whole, -1);
        rest = poly_combine(arena, 1, rest, 1, b);
    }
    const bool is_remainder = facts_show_at_least(&normal->facts, rest, 0) &&
                              facts_show_at_least(&normal->facts, poly_combine(arena, 1, b, -1, rest), 1);
    return is_remainder ? whole : NULL;
}

// q = a / b enters as a - b < q * b <= a.
static const Poly *quotient(Normal *normal, const Term *term) {
    Arena *arena = normal->facts.arena;
    const Poly *a = normal_poly(normal, term->a), *b = normal_poly(normal, term->b);
    const Poly *result = poly_divide(arena, a, b);
    if (result || (result = known_quotient(normal, term, a, b)))
        return result;
    const bool is_defined = !normal->is_ideal && facts_show_at_least(&normal->facts, b, 1);
    const Term *is_natural = sym_le(normal->sym, sym_const(normal->sym, 0), term->a);
    const int natural = is_defined ? settle(normal, is_natural) : -1;
    const bool floors = natural == 1 || term->op == SYM_FLOOR_DIV;
    if (is_defined && floors && (result = evident_quotient(normal, a, b)))
        return result;
    Interval above = range_of(normal, term->a), below = range_of(normal, term->b);
    above.lo = natural == 1 ? MAX(above.lo, 0) : above.lo;
    below.lo = is_defined ? MAX(below.lo, 1) : below.lo;
    result = new_atom(normal, term, term_range_from(term, above, below, below),
                      is_defined && !floors && natural < 0 ? is_natural : NULL);
    if (result && result->count && result->terms[0].monomial) {
        normal->operands[monomial_top(result->terms[0].monomial)][0] = a;
        normal->operands[monomial_top(result->terms[0].monomial)][1] = b;
    }
    if (is_defined) {
        const Poly *product = poly_mul(arena, result, b), *slack = poly_plus(arena, b, -1);
        Wide divisor;
        if (natural == 1 && !poly_is_const(b, &divisor))
            add_at_most(normal, poly_combine(arena, below.lo, result, 0, result), a);
        add_at_most(normal, product, poly_combine(arena, 1, a, !floors, slack));
        add_at_most(normal, poly_combine(arena, 1, a, floors || natural < 0 ? -1 : 0, slack), product);
    }
    return result;
}

static const Poly *remainder_of(Normal *normal, SymOp division, const Term *a, const Term *b) {
    Arena *arena = normal->facts.arena;
    const Poly *whole = normal_poly(normal, sym_binary(normal->sym, division, a, b));
    return poly_combine(arena, 1, normal_poly(normal, a), -1, poly_mul(arena, whole, normal_poly(normal, b)));
}

static const Poly *wrapped(Normal *normal, const Term *term) {
    Sym *sym = normal->sym;
    const Poly *inner = normal_poly(normal, term->a);
    if (normal->is_ideal)
        return inner;
    const Interval type = term_wrap_type(term);
    const bool is_trusted = (term->flags & TERM_IS_OPEN) && wide_abs(term->value) >= 32 &&
                            !g_hash_table_contains(normal->borrowing, term->a);
    if (is_trusted && type.lo < 0)
        return inner;
    const Term *fits_above = sym_le(sym, term->a, sym_const(sym, type.hi));
    const int above = is_trusted ? 1 : settle(normal, fits_above);
    if (above != 1)
        return new_atom(normal, term, type, above < 0 ? fits_above : NULL);
    const Term *fits_below = sym_le(sym, sym_const(sym, type.lo), term->a);
    const int below = settle(normal, fits_below);
    const Wide size = type.hi - type.lo + 1;
    if (below == 1)
        return inner;
    g_hash_table_add(normal->borrowing, (gpointer)term);
    if (below == 0 && (is_trusted || facts_show_at_least(&normal->facts, inner, type.lo - size)))
        return poly_plus(normal->facts.arena, inner, size);
    const Poly *atom = new_atom(normal, term, type, below < 0 ? fits_below : NULL);
    add_at_most(normal, inner, atom);
    return atom;
}

static const Poly *extremum(Normal *normal, const Term *term) {
    const Term *in_order = sym_le(normal->sym, term->a, term->b);
    const int outcome = settle(normal, in_order);
    if (outcome >= 0)
        return normal_poly(normal, outcome == (term->op == SYM_MIN) ? term->a : term->b);
    const Poly *atom = plain_atom(normal, term, in_order);
    const Poly *operands[] = {normal_poly(normal, term->a), normal_poly(normal, term->b)};
    for (int i = 0; i < 2; i++)
        add_at_most(normal, term->op == SYM_MIN ? atom : operands[i],
                    term->op == SYM_MIN ? operands[i] : atom);
    return atom;
}

static const Poly *bitwise(Normal *normal, const Term *term) {
    const Term *mask = term->b;
    if (term->op == SYM_BIT_AND && !normal->is_ideal && is_low_mask(mask))
        return remainder_of(normal, SYM_FLOOR_DIV, term->a, sym_const(normal->sym, mask->value + 1));
    const Poly *a = normal_poly(normal, term->a), *b = normal_poly(normal, term->b);
    const bool a_natural = facts_show_at_least(&normal->facts, a, 0);
    const bool b_natural = facts_show_at_least(&normal->facts, b, 0);
    const Poly *atom = plain_atom(normal, term, NULL);
    if (term->op == SYM_BIT_AND ? a_natural || b_natural : a_natural && b_natural)
        facts_add(&normal->facts, atom);
    if (term->op == SYM_BIT_AND && a_natural)
        add_at_most(normal, atom, a);
    if (term->op == SYM_BIT_AND && b_natural)
        add_at_most(normal, atom, b);
    if (term->op != SYM_BIT_AND && a_natural && b_natural)
        add_at_most(normal, atom, poly_combine(normal->facts.arena, 1, a, 1, b));
    return atom;
}

// The power of two just above y is more than y, and at most 2y + 1.
static const Poly *power_of_two(Normal *normal, const Term *term) {
    const Poly *atom = plain_atom(normal, term, NULL);
    const Poly *below = term->a->op == SYM_BIT_LENGTH ? normal_poly(normal, term->a->a) : NULL;
    if (below && facts_show_at_least(&normal->facts, below, 0)) {
        add_at_most(normal, poly_plus(normal->facts.arena, below, 1), atom);
        add_at_most(normal, atom,
                    poly_combine(normal->facts.arena, 2, below, 1, poly_const(normal->facts.arena, 1)));
    }
    return atom;
}

static const Poly *truncated(Normal *normal, const Term *term) {
    if (!term->b)
        return new_atom(normal, term, term->range, NULL);
    const Interval largest = range_of(normal, term->c);
    if (normal->is_ideal || (largest.hi < term->value && range_of(normal, term->b).lo >= 0))
        return normal_poly(normal, term->b);
    return new_atom(normal, term, (Interval){range_of(normal, term->b).lo >= 0 ? 0 : -WIDE_MAX, WIDE_MAX},
                    NULL);
}

static const Poly *read_term(Normal *normal, const Term *term) {
    Arena *arena = normal->facts.arena;
    int outcome;
    switch (term->op) {
    case SYM_CONST:
        return poly_const(arena, term->value);
    case SYM_VAR:
        return new_atom(normal, term, box_range(normal->box, term), NULL);
    case SYM_ADD:
    case SYM_MUL: {
        const Poly *a = normal_poly(normal, term->a), *b = normal_poly(normal, term->b);
        const Poly *result = term->op == SYM_ADD ? poly_combine(arena, 1, a, 1, b) : poly_mul(arena, a, b);
        return result ? result : plain_atom(normal, term, NULL);
    }
    case SYM_DIV:
    case SYM_FLOOR_DIV:
        return quotient(normal, term);
    case SYM_REM:
        return normal->is_ideal ? plain_atom(normal, term, NULL)
                                : remainder_of(normal, SYM_DIV, term->a, term->b);
    case SYM_WRAP:
        return wrapped(normal, term);
    case SYM_MIN:
    case SYM_MAX:
        return extremum(normal, term);
    case SYM_BIT_AND:
    case SYM_BIT_OR:
    case SYM_BIT_XOR:
        return bitwise(normal, term);
    case SYM_POW2:
        return power_of_two(normal, term);
    case SYM_BIT_LENGTH:
        return plain_atom(normal, term, NULL);
    case SYM_TRUNCATE:
        return truncated(normal, term);
    case SYM_ITE:
        outcome = settle(normal, term->a);
        return outcome >= 0 ? normal_poly(normal, outcome ? term->b : term->c)
                            : new_atom(normal, term, term->range, term->a);
    case SYM_REAL:
    case SYM_REAL_CONST:
        return NULL;
    default:
        outcome = settle(normal, term);
        return outcome >= 0 ? poly_const(arena, outcome) : new_atom(normal, term, term->range, term);
    }
}

// Whether a huge operand makes the result huge.
static bool passes_on(const Term *term, bool is_a_huge, bool is_b_huge) {
    if (term->op == SYM_MIN || term->op == SYM_BIT_AND || term->op == SYM_REM)
        return is_a_huge && is_b_huge;
    return term->op < SYM_ITE && (is_a_huge || is_b_huge);
}

static bool may_borrow(const Term *term, int depth) {
    if (!term || !term->a || depth == 0)
        return false;
    if (term->op == SYM_ITE)
        return may_borrow(term->b, depth - 1) || may_borrow(term->c, depth - 1);
    return (term->op == SYM_WRAP && term->value > 0 && term->a->range.lo < 0) ||
           passes_on(term, may_borrow(term->a, depth - 1), may_borrow(term->b, depth - 1));
}

// A choice that is still open has not had its branches read.
static bool borrows(Normal *normal, const Term *term) {
    GHashTable *known = normal->borrowing;
    if (term->op != SYM_ITE)
        return passes_on(term, g_hash_table_contains(known, term->a), g_hash_table_contains(known, term->b));
    const int outcome = normal_outcome(normal, term->a);
    return outcome < 0 ? may_borrow(term, CHOICE_DEPTH)
                       : g_hash_table_contains(known, outcome ? term->b : term->c);
}

// A known multiple is read as a product, which elimination can round.
static const Poly *as_multiple(Normal *normal, const Term *term, const Poly *poly) {
    const Term *divisor = g_hash_table_lookup(normal->multiples, term);
    g_hash_table_remove(normal->multiples, term);
    const Poly *factor = divisor ? normal_poly(normal, divisor) : NULL;
    if (!factor || !poly || poly_divide(normal->facts.arena, poly, factor) ||
        !facts_show_at_least(&normal->facts, factor, 1))
        return poly;
    const Interval whole = poly_range(poly, normal->facts.ranges);
    Interval times = interval_div(whole, poly_range(factor, normal->facts.ranges));
    times.lo = whole.lo > 0 ? MAX(times.lo, 1) : times.lo;
    const Term *quotient = sym_intern(normal->sym, SYM_FLOOR_DIV, term, divisor, NULL, 0);
    const Poly *product = poly_mul(normal->facts.arena, new_atom(normal, quotient, times, NULL), factor);
    add_at_most(normal, poly, product);
    add_at_most(normal, product, poly);
    return product ? product : poly;
}

const Poly *normal_poly(Normal *normal, const Term *term) {
    gpointer poly;
    if (!g_hash_table_lookup_extended(normal->polys, term, NULL, &poly)) {
        poly = (gpointer)as_multiple(normal, term, read_term(normal, term));
        g_hash_table_insert(normal->polys, (gpointer)term, poly);
        normal->facts.steps += 10;
        if (borrows(normal, term))
            g_hash_table_add(normal->borrowing, (gpointer)term);
    }
    return poly;
}

const Term *normal_term(const Normal *normal, const Poly *poly) {
    const Term *sum = sym_const(normal->sym, 0);
    for (int sign = 1; sign >= -1; sign -= 2)
        for (int i = 0; i < poly->count; i++) {
            const Term *product = sym_const(normal->sym, 1);
            for (Monomial rest = poly->terms[i].monomial; rest; rest = monomial_rest(rest))
                product = sym_mul(normal->sym, normal->atoms[monomial_top(rest)], product);
            if (poly->terms[i].coefficient * sign > 0)
                sum = sym_add(normal->sym, sum, sym_times(normal->sym, product, poly->terms[i].coefficient));
        }
    return sum;
}

const Term *sym_expand(Sym *sym, const Term *term) {
    if (!term->a)
        return term;
    g_autoptr(Arena) arena = arena_new();
    Normal *normal = normal_new(sym, arena, NULL, true);
    const Poly *poly = normal_poly(normal, term);
    return poly ? normal_term(normal, poly) : term;
}

bool sym_same(Sym *sym, const Term *a, const Term *b) {
    return term_equals(sym_expand(sym, sym_sub(sym, a, b)), 0);
}

const Term *sym_quotient(Sym *sym, const Term *whole, const Term *part) {
    g_autoptr(Arena) arena = arena_new();
    Normal *normal = normal_new(sym, arena, NULL, true);
    const Poly *divisor = normal_poly(normal, part);
    const Poly *quotient = poly_divide(arena, normal_poly(normal, whole), divisor);
    return quotient ? normal_term(normal, quotient) : NULL;
}

bool sym_divides(Sym *sym, const Term *part, const Term *whole) {
    return sym_quotient(sym, whole, part) != NULL;
}
