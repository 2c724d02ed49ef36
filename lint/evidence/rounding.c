// Reads the steps by which a number was computed. They hold even where constants folded the term away.
#include "lint/evidence/rounding.h"

#include "lint/sym/normal.h"
#include "lint/sym/real.h"

enum { MAX_STEPS = 24, MAX_ADDENDS = 12, MAX_BRANCHES = 6 };

// What was done to the quotient on its way to the launch.
typedef struct {
    int steps;
    bool has_ceil, adds_one, may_add_one, is_clamped;
} Way;

typedef struct {
    const Value *values[MAX_ADDENDS];
    int signs[MAX_ADDENDS];
    int count;
} Sum;

static const Value *unconverted(const Value *value) {
    while (value->step == STEP_CONVERT && (value->kind == VALUE_REAL || value->left->kind == VALUE_INT) &&
           value->left->step != STEP_CEIL)
        value = value->left;
    return value;
}

// NULL for a real that is no whole number.
static const Term *whole_term(Sym *sym, const Value *value) {
    value = unconverted(value);
    if (value->kind == VALUE_INT)
        return value->term;
    const Term *whole = real_truncate(sym, value->term);
    if (value->term->op == SYM_REAL_CONST)
        return term_is_const(whole) && (double)whole->value == real_value(value->term->value) ? whole : NULL;
    return whole->op == SYM_TRUNCATE ? whole->b : NULL;
}

static void add_addends(Sum *sum, const Value *value, int sign, const Term *divisor, int depth) {
    const Value *plain = unconverted(value);
    const bool is_sum = (plain->step == STEP_ADD || plain->step == STEP_SUB) && plain->term != divisor;
    if (is_sum && depth > 0) {
        add_addends(sum, plain->left, sign, divisor, depth - 1);
        add_addends(sum, plain->right, plain->step == STEP_SUB ? -sign : sign, divisor, depth - 1);
    } else {
        sum->values[sum->count] = plain;
        sum->signs[sum->count++] = sign;
    }
}

static bool take_addend(Sym *sym, Sum *sum, const Term *wanted) {
    for (int i = sum->count - 1; i >= 0 && sum->count > 1; i--) {
        const Term *term = whole_term(sym, sum->values[i]);
        if (term && sym_same(sym, sym_times(sym, term, sum->signs[i]), wanted)) {
            sum->count--;
            sum->values[i] = sum->values[sum->count];
            sum->signs[i] = sum->signs[sum->count];
            return true;
        }
    }
    return false;
}

static const Rounding *find_division(Sym *sym, const Value *value, Way way);

static const Rounding *scaled(Sym *sym, const Rounding *inner, const Term *factor) {
    if (!inner)
        return NULL;
    Rounding copy = *inner;
    copy.divisor = sym_mul(sym, inner->divisor, factor);
    copy.inner = scaled(sym, inner->inner, factor);
    return arena_copy(sym_arena(sym), &copy, sizeof copy);
}

static const Rounding *read_division(Sym *sym, const Value *division, Way way) {
    const Term *divisor = whole_term(sym, division->right);
    if (!divisor || divisor->range.hi < 1)
        return NULL;
    Sum sum = {0};
    add_addends(&sum, division->left, 1, divisor, 3);
    const Term *minus_one = sym_const(sym, -1);
    Rounding rounding = {.divisor = divisor,
                         .own_divisor = divisor,
                         .is_given_divisor = term_is_var(term_unwrapped(divisor), VAR_INPUT),
                         .quotient = division->term,
                         .division = division->origin,
                         .is_clamped = way.is_clamped,
                         .rounds_up = true};
    if (way.has_ceil || way.may_add_one)
        rounding.has_spare = false;
    else if (way.adds_one)
        rounding.has_spare = !take_addend(sym, &sum, minus_one);
    else if (term_equals(divisor, 1) || !take_addend(sym, &sum, sym_plus(sym, divisor, -1))) {
        rounding.rounds_up = take_addend(sym, &sum, divisor);
        rounding.has_spare = rounding.rounds_up && !take_addend(sym, &sum, minus_one);
    }
    rounding.size = sym_const(sym, 0);
    for (int i = 0; i < sum.count; i++) {
        const Term *term = whole_term(sym, sum.values[i]);
        if (!term)
            return NULL;
        rounding.size = sym_add(sym, rounding.size, sym_times(sym, term, sum.signs[i]));
    }
    if (sum.count == 1 && sum.signs[0] > 0)
        rounding.inner =
            scaled(sym, find_division(sym, sum.values[0], (Way){.steps = way.steps + 1}), divisor);
    return arena_copy(sym_arena(sym), &rounding, sizeof rounding);
}

static bool is_zero_or_one(const Value *value) {
    const Term *term = unconverted(value)->term;
    if (term->op == SYM_REAL_CONST)
        return real_value(term->value) == 1;
    return value->kind == VALUE_INT && interval_within(term->range, (Interval){0, 1});
}

static const Rounding *find_in_either(Sym *sym, const Value *value, Way way) {
    const Value *sides[] = {value->left, value->right};
    if (value->kind == VALUE_INT && (sym_same(sym, sides[0]->term, sym_plus(sym, sides[1]->term, 1)) ||
                                     sym_same(sym, sides[1]->term, sym_plus(sym, sides[0]->term, 1))))
        way.may_add_one = true;
    else
        way.is_clamped |=
            value->term->op == SYM_MIN || (value->term->op != SYM_MAX && !term_equals(sides[0]->term, 1) &&
                                           !term_equals(sides[1]->term, 1));
    const Rounding *first = find_division(sym, sides[0], way), *second = find_division(sym, sides[1], way);
    if (first && second && first->size != second->size &&
        term_is_const(first->size) == term_is_const(second->size))
        return NULL;
    return first && (!second || !term_is_const(first->size)) ? first : second ? second : first;
}

static const Rounding *find_division(Sym *sym, const Value *value, Way way) {
    if (++way.steps > MAX_STEPS)
        return NULL;
    switch (value->step) {
    case STEP_CONVERT:
        // Rounding up a quotient that is whole already does nothing.
        way.has_ceil &= value->left->kind == VALUE_REAL;
        return find_division(sym, value->left, way);
    case STEP_CEIL:
        way.has_ceil = true;
        return find_division(sym, value->left, way);
    case STEP_ADD: {
        const bool is_right = is_zero_or_one(value->right) && unconverted(value->right)->step != STEP_DIV;
        const Value *extra = is_right ? value->right : value->left;
        if (!is_zero_or_one(extra))
            return NULL;
        const bool is_one = term_equals(extra->term, 1) || extra->kind == VALUE_REAL;
        way.adds_one |= is_one;
        way.may_add_one |= !is_one;
        return find_division(sym, is_right ? value->left : value->right, way);
    }
    case STEP_EITHER:
        way.steps += 3;
        return find_in_either(sym, value, way);
    case STEP_DIV:
        return read_division(sym, value, way);
    default:
        return NULL;
    }
}

static const Rounding *with_constants(Sym *sym, const Rounding *rounding, GHashTable *constants) {
    if (!rounding || !constants)
        return rounding;
    Rounding copy = *rounding;
    const Term **const terms[] = {&copy.size, &copy.divisor, &copy.own_divisor, &copy.quotient};
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        *terms[i] = sym_substitute(sym, *terms[i], constants);
    copy.inner = with_constants(sym, rounding->inner, constants);
    return arena_copy(sym_arena(sym), &copy, sizeof copy);
}

const Rounding *rounding_of(Sym *sym, const Launch *launch, const Value *axis) {
    const Rounding *found = find_division(sym, axis, (Way){0});
    if (found)
        return with_constants(sym, found, launch->constants);
    const Term *count = term_unwrapped(axis->term);
    const bool is_clamped = count->op == SYM_MIN && term_is_const(count->b);
    const Rounding whole = {.size = is_clamped ? count->a : count,
                            .divisor = sym_const(sym, 1),
                            .rounds_up = true,
                            .is_clamped = is_clamped};
    return arena_copy(sym_arena(sym), &whole, sizeof whole);
}

const Rounding *rounding_innermost(const Rounding *rounding) {
    while (rounding->inner)
        rounding = rounding->inner;
    return rounding;
}

// An axis that the path has fixed is taken as that number, whatever it came from.
static const Term *uncut(Sym *sym, const Value *axis, int steps) {
    if (axis->step == STEP_CONVERT && axis->left->kind == VALUE_INT &&
        !term_is_const(axis->term) == !term_is_const(axis->left->term))
        return axis->left->term;
    if (axis->step != STEP_EITHER || axis->term->op != SYM_ITE || steps == 0)
        return axis->term;
    const bool is_in_order = axis->term->b == axis->left->term;
    const Value *then = is_in_order ? axis->left : axis->right,
                *otherwise = is_in_order ? axis->right : axis->left;
    if (then->term != axis->term->b || otherwise->term != axis->term->c)
        return axis->term;
    return sym_ite(sym, axis->term->a, uncut(sym, then, steps - 1), uncut(sym, otherwise, steps - 1));
}

const Term *axis_as_given(Sym *sym, const Value *axis) {
    return uncut(sym, axis, MAX_BRANCHES);
}
