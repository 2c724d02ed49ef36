// Ranks names by edit distance.
#include "lint/support/nearest.h"

#include <string.h>

// Longer words are compared by their start.
enum { MAX_COMPARED = 64 };

typedef struct {
    const char *name;
    int cost;
} Candidate;

char *fold_name(const char *text) {
    GString *folded = g_string_new(NULL);
    for (; *text; text++)
        if (g_ascii_isalnum(*text))
            g_string_append_c(folded, g_ascii_tolower(*text));
    return g_string_free(folded, FALSE);
}

// Edits from `word` to some stretch of `name`. What is left over of the name costs little, because people
// shorten names: "guard" is near "missing-guard".
static int edit_cost(const char *word, const char *name) {
    enum { EDIT = 8, LEFT_OVER = 1 };
    const int length = (int)strnlen(name, MAX_COMPARED);
    int row[MAX_COMPARED + 1] = {0};
    for (int j = 0; j <= length; j++)
        row[j] = j * LEFT_OVER;
    for (int i = 0; word[i] && i < MAX_COMPARED; i++) {
        int diagonal = row[0];
        row[0] += EDIT;
        for (int j = 1; j <= length; j++) {
            const int replaced = diagonal + (word[i] == name[j - 1] ? 0 : EDIT);
            const int skipped = row[j - 1] + (word[i + 1] ? EDIT : LEFT_OVER);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(diagonal + EDIT, skipped));
        }
    }
    return row[length];
}

static int by_cost(const void *a, const void *b) {
    return ((const Candidate *)a)->cost - ((const Candidate *)b)->cost;
}

char *nearest_names(const char *word, const GPtrArray *names, guint count) {
    g_autofree char *wanted = fold_name(word);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = fold_name(names->pdata[i]);
        const Candidate candidate = {names->pdata[i], edit_cost(wanted, name)};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, by_cost);
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, candidates->len); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", g_array_index(candidates, Candidate, i).name);
    return g_string_free(list, FALSE);
}
