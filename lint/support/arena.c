#include "lint/support/arena.h"

#include <stdalign.h>
#include <string.h>

enum { FIRST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20 };

typedef struct Owned {
    struct Owned *next;
    void *resource;
    GDestroyNotify release;
} Owned;

struct Arena {
    GSList *chunks;
    char *next;
    size_t left, chunk_size;
    Owned *owned;
};

Arena *arena_new(void) {
    Arena *arena = g_new0(Arena, 1);
    arena->chunk_size = FIRST_CHUNK;
    return arena;
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    for (const Owned *owned = arena->owned; owned; owned = owned->next)
        owned->release(owned->resource);
    g_slist_free_full(arena->chunks, g_free);
    g_free(arena);
}

void *arena_alloc(Arena *arena, size_t size) {
    size = (MAX(size, 1) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > arena->left) {
        arena->left = MAX(size, arena->chunk_size);
        arena->next = g_malloc0(arena->left);
        arena->chunks = g_slist_prepend(arena->chunks, arena->next);
        arena->chunk_size = MIN(arena->chunk_size * 2, LARGEST_CHUNK);
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strdup(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_strdup(arena, text);
}

void *arena_own(Arena *arena, void *resource, GDestroyNotify release) {
    Owned *owned = ARENA_NEW(arena, Owned);
    *owned = (Owned){arena->owned, resource, release};
    arena->owned = owned;
    return resource;
}

GPtrArray *arena_list(Arena *arena) {
    return arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GHashTable *arena_table(Arena *arena, GHashFunc hash, GEqualFunc equal) {
    return arena_own(arena, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}
