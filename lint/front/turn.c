// A turn is a lock on one byte of an empty file, at an offset that follows from the key. The kernel drops it
// when its process ends, however that happens, and children do not inherit it.
#include "lint/front/turn.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

enum {
    POLL_MS = 10,
    PATIENCE_MS = 10000, // longer than most builds; the holder may have been suspended
};

static bool is_held_elsewhere(int descriptor, const char *key) {
    struct flock byte = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = g_str_hash(key) >> 1, .l_len = 1};
    return fcntl(descriptor, F_SETLK, &byte) != 0 && (errno == EAGAIN || errno == EACCES);
}

Turn turn_begin(const char *lock_path, const char *key, bool waits) {
    const int descriptor = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    for (int waited = 0; descriptor >= 0 && is_held_elsewhere(descriptor, key); waited += POLL_MS) {
        if (!waits || waited >= PATIENCE_MS)
            return (Turn){descriptor, true};
        g_usleep(POLL_MS * G_TIME_SPAN_MILLISECOND);
    }
    return (Turn){descriptor, false};
}

void turn_end(Turn turn) {
    if (turn.descriptor >= 0)
        close(turn.descriptor);
}
