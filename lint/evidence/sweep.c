#include "lint/evidence/sweep.h"

enum { SHORTEST_SWEEP = 13, FULLY_CHECKED = 2, RATION = 1500000 };

GHashTable *sweep_rations(Arena *arena, const Trace *trace) {
    GHashTable *rations = arena_table(arena, NULL, NULL);
    g_autoptr(GHashTable) routes =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < trace->launches->len; i++) {
        Launch *launch = trace->launches->pdata[i];
        if (!g_hash_table_contains(routes, &launch->route))
            g_hash_table_insert(routes, &launch->route, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(routes, &launch->route), launch);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, routes);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const GPtrArray *sweep = value;
        int64_t *ration =
            sweep->len >= SHORTEST_SWEEP ? arena_copy(arena, &(int64_t){RATION}, sizeof(int64_t)) : NULL;
        for (guint i = FULLY_CHECKED; ration && i + FULLY_CHECKED < sweep->len; i++)
            g_hash_table_insert(rations, sweep->pdata[i], ration);
    }
    return rations;
}
