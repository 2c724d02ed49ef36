// Reads the clocks, and writes a GLib debug message.
#include "lint/support/stopwatch.h"

#include <glib.h>
#include <sys/resource.h>

static double processor_seconds(int who) {
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
}

Stopwatch stopwatch_start(void) {
    return (Stopwatch){(double)g_get_monotonic_time() / G_USEC_PER_SEC,
                       processor_seconds(RUSAGE_SELF) + processor_seconds(RUSAGE_CHILDREN)};
}

void stopwatch_log(Stopwatch started, const char *stage, const char *subject) {
    const Stopwatch now = stopwatch_start();
    g_log("cudalint", G_LOG_LEVEL_DEBUG, "%s: %.4f s, %.4f s of processor time: %s", stage,
          now.wall - started.wall, now.processor - started.processor, subject);
}
