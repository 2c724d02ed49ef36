// Bump allocation, dropped whole. Memory comes zeroed.
#pragma once

#include <glib.h>
#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Has `release` called on `resource` when the arena is freed, and returns the resource.
void *arena_own(Arena *arena, void *resource, GDestroyNotify release);
GPtrArray *arena_list(Arena *arena);
GHashTable *arena_table(Arena *arena, GHashFunc hash, GEqualFunc equal);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)
