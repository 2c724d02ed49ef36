// What cudalint-run prints. Text from a findings file or a compiler stays text.
#pragma once

#include "lint/runner/findings.h"
#include "lint/runner/replay.h"

// As fprintf, but control characters are spelled out.
void print_plain(FILE *stream, const char *format, ...) PLAIN_PRINTF(2, 3);
// One line on standard error. Returns EXIT_TROUBLE.
int print_trouble(const Note *trouble);
// Shows a line of progress if standard error is a terminal, and clears it when `done` reaches `count`.
void print_progress(const char *activity, size_t done, size_t count);

// Each takes a verdict for each finding.
void print_verdicts_text(const Findings *findings, const Verdict *verdicts, const Driver *driver);
void print_verdicts_json(Findings *findings, const Verdict *verdicts, const Driver *driver, const Nvcc *nvcc);
json_t *describe_gpu(const Driver *driver);
