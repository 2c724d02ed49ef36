// Lets processes that share a cache take turns, so that only one of them builds a precompiled header.
#pragma once

#include <stdbool.h>

typedef struct {
    int descriptor; // -1 where the cache takes no locks; building twice is then the only harm
    bool is_taken;  // by another process
} Turn;

// Asks for the turn to build `key`. With `waits`, waits a limited time for another process to end its turn.
Turn turn_begin(const char *lock_path, const char *key, bool waits);
void turn_end(Turn turn);
