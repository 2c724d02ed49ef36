// Times a stage of the work. The line shows with G_MESSAGES_DEBUG=cudalint, and tests/bench reads it.
#pragma once

typedef struct {
    double wall, processor; // seconds; the processor time includes that of children
} Stopwatch;

Stopwatch stopwatch_start(void);
void stopwatch_log(Stopwatch started, const char *stage, const char *subject);
