#include "lint/evidence/guesses.h"

#include "lint/evidence/inputs.h"

static bool turns_on(const Subject *subject, const Path *thread_path, Fault fault, const Term *input) {
    Sym *sym = subject->sym;
    const Launch *launch = subject->launch;
    bool sets_range = sym_mentions(sym, subject_threads(subject), input);
    for (int axis = 0; axis < AXES; axis++)
        sets_range |= sym_mentions(sym, launch->grid[axis]->term, input) &&
                      sym_mentions(sym, fault.condition, launch->block_index[axis]);
    return sym_mentions(sym, fault.condition, input) || (thread_path && sets_range);
}

static const Box *with_clamped(const Subject *subject, const Box *box, const Term *input, Wide value) {
    const Interval range = box_range(box, input);
    return box_with(subject->sym, box, input, interval_point(CLAMP(value, range.lo, range.hi)));
}

static bool is_ruled_out(const Subject *subject, const Path *path, const Box *box) {
    for (; path; path = path->before)
        if (has_guess(subject, path->condition) && sym_range(subject->sym, box, path->condition).hi == 0)
            return true;
    return false;
}

// A shape may take a count of channels, which is tiny, or divide one lost number by another.
static bool holds_at_uneven_guesses(Subject *subject, Fault fault, const Box *box, const GPtrArray *guesses) {
    enum { TINY = 2, LARGE = 1 << 15 };
    for (guint large = guesses->len == 1; large <= guesses->len; large++) {
        const Box *pinned = box, *found;
        for (guint i = 0; i < guesses->len; i++)
            pinned = with_clamped(subject, pinned, guesses->pdata[i], i == large ? LARGE : TINY);
        if (!is_ruled_out(subject, subject->launch->path, pinned) &&
            !subject_find(subject, subject->launch->path, pinned, fault_goal(subject->sym, fault), 0, &found))
            return false;
    }
    return true;
}

bool holds_at_any_guess(Subject *subject, const Path *thread_path, Fault fault, const Box *box) {
    // The last is for a guess on its own: a product of several such is not ordinary.
    static const Wide values[] = {1024, 16, 768, 1 << 19};
    g_autoptr(GPtrArray) guesses = g_ptr_array_new();
    for (guint i = 0; i < subject->guesses->len; i++)
        if (turns_on(subject, thread_path, fault, subject->guesses->pdata[i]))
            g_ptr_array_add(guesses, subject->guesses->pdata[i]);
    int ruled_out = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(values) - (guesses->len > 1) && guesses->len; i++) {
        const Box *pinned = box, *found;
        for (guint j = 0; j < guesses->len; j++)
            pinned = with_clamped(subject, pinned, guesses->pdata[j], values[i]);
        // One value may fail the code's own checks, or be too small to launch anything.
        if (thread_path && is_ruled_out(subject, subject->launch->kernel_path, pinned) && !ruled_out++)
            continue;
        if (!subject_find(subject, thread_path ? thread_path : subject->launch->path, pinned,
                          fault_goal(subject->sym, fault), 0, &found))
            return false;
    }
    return thread_path || !guesses->len || holds_at_uneven_guesses(subject, fault, box, guesses);
}
