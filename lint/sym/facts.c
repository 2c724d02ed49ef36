// Elimination in a chain. To refute g >= 0, add a non-negative multiple of a fact that cancels g's highest
// monomial, round off, and go on until ranges alone show the sum to be negative. Atoms are numbered so that
// what depends on others comes first, which makes most chains run straight down.
#include "lint/sym/facts.h"

enum { LONGEST_CHAIN = 24, SIDE_EFFORT = 40, MAX_DETOURS = 2, STEPS_PER_ELIMINATION = 40 };

typedef struct {
    Facts *facts;
    int effort;
    bool in_use[MAX_FACTS];
} Chain;

void facts_add(Facts *facts, const Poly *poly) {
    poly = poly_tighten(facts->arena, poly);
    const Interval range = poly_range(poly, facts->ranges);
    facts->is_contradictory |= range.hi < 0;
    if (!poly || range.lo >= 0 || range.hi < 0)
        return;
    const PolyTerm first = poly->terms[0];
    if (!monomial_rest(first.monomial)) {
        const Poly *rest = poly_combine(facts->arena, 1, poly, -first.coefficient,
                                        poly_term(facts->arena, 1, first.monomial));
        const Wide most = poly_range(rest, facts->ranges).hi;
        Interval *atom = &facts->ranges[monomial_top(first.monomial)];
        if (most < WIDE_MAX && first.coefficient < 0)
            atom->hi = MIN(atom->hi, wide_floor_div(most, -first.coefficient));
        else if (most < WIDE_MAX)
            atom->lo = MAX(atom->lo, -wide_floor_div(most, first.coefficient));
        if (poly->count == 1 || !poly->terms[1].monomial)
            return;
    }
    for (int i = 0; i < facts->count; i++)
        if (poly_equal(facts->known[i], poly))
            return;
    if (facts->count < MAX_FACTS)
        facts->known[facts->count++] = poly;
}

// The non-negative multiple of a fact's monomial `part` that is to be cancelled from `goal`, or NULL.
static const Poly *multiplier(const Facts *facts, const Poly *goal, Monomial part) {
    const int sign = goal->terms[0].coefficient > 0 ? 1 : -1;
    const Poly *zero = poly_const(facts->arena, 0);
    const Poly *whole = poly_combine(facts->arena, sign, poly_cofactor(facts->arena, goal, part), 0, zero);
    if (!whole || poly_range(whole, facts->ranges).lo >= 0)
        return whole;
    const PolyTerm first = whole->terms[0];
    if (monomial_range(first.monomial, facts->ranges).lo < 0)
        return NULL;
    return poly_term(facts->arena, first.coefficient, first.monomial);
}

static const Poly *eliminate(const Facts *facts, const Poly *goal, const Poly *fact, bool is_detour) {
    const PolyTerm lead = goal->terms[0];
    const int top = monomial_top(lead.monomial);
    if ((monomial_top(fact->terms[0].monomial) > top) != is_detour)
        return NULL;
    for (int i = 0; i < fact->count && monomial_top(fact->terms[i].monomial) >= top; i++) {
        const PolyTerm part = fact->terms[i];
        Monomial quotient;
        if (monomial_top(part.monomial) != top || (part.coefficient > 0) == (lead.coefficient > 0) ||
            !monomial_divide(lead.monomial, part.monomial, &quotient))
            continue;
        const Poly *scaled = poly_mul(facts->arena, fact, multiplier(facts, goal, part.monomial));
        return poly_combine(facts->arena, wide_abs(part.coefficient), goal, 1, scaled);
    }
    return NULL;
}

// The end of the highest atom's range, as a fact that can cancel it.
static const Poly *range_fact(const Facts *facts, const Poly *goal) {
    const int top = monomial_top(goal->terms[0].monomial);
    const bool upper = goal->terms[0].coefficient > 0;
    const Wide end = upper ? facts->ranges[top].hi : facts->ranges[top].lo;
    if (wide_abs(end) >= WIDE_MAX)
        return NULL;
    return poly_plus(facts->arena, poly_term(facts->arena, upper ? -1 : 1, monomial_of(top)),
                     upper ? end : -end);
}

static bool refutes(Chain *chain, const Poly *goal, int length, int detours);

// A detour uses a fact that brings a higher atom back in.
static bool refutes_with_fact(Chain *chain, const Poly *goal, int length, int detours, bool is_detour) {
    const Facts *facts = chain->facts;
    for (int i = facts->count - 1; i >= 0 && chain->effort > 0; i--) {
        const Poly *next =
            chain->in_use[i] && is_detour ? NULL : eliminate(facts, goal, facts->known[i], is_detour);
        if (!next)
            continue;
        const bool was_in_use = chain->in_use[i];
        chain->in_use[i] = true;
        const bool refuted = refutes(chain, next, length + 1, detours - is_detour);
        chain->in_use[i] = was_in_use;
        if (refuted)
            return true;
    }
    return false;
}

static bool refutes(Chain *chain, const Poly *goal, int length, int detours) {
    Facts *facts = chain->facts;
    goal = poly_tighten(facts->arena, goal);
    const Interval range = poly_range(goal, facts->ranges);
    facts->steps += STEPS_PER_ELIMINATION;
    if (range.hi < 0)
        return true;
    if (!goal || range.lo >= 0 || length == LONGEST_CHAIN || chain->effort-- <= 0)
        return false;
    if (refutes_with_fact(chain, goal, length, detours, false))
        return true;
    const Poly *end = range_fact(facts, goal);
    if (end && refutes(chain, eliminate(facts, goal, end, false), length + 1, detours))
        return true;
    return detours > 0 && refutes_with_fact(chain, goal, length, detours, true);
}

bool facts_contradict(Facts *facts, const Poly *poly, int effort) {
    for (int detours = 0; detours <= MAX_DETOURS && !facts->is_contradictory; detours++) {
        Chain chain = {.facts = facts, .effort = effort};
        if (refutes(&chain, poly, 0, detours))
            return true;
        if (chain.effort <= 0 && detours > 0)
            break;
    }
    return facts->is_contradictory;
}

bool facts_show_at_least(Facts *facts, const Poly *poly, Wide bound) {
    const Poly *below = poly_combine(facts->arena, -1, poly, 1, poly_const(facts->arena, bound - 1));
    return facts_contradict(facts, below, SIDE_EFFORT);
}
