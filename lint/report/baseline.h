// The findings that a project has accepted. An entry holds a file, a rule, a kernel and the code at fault,
// and no line number, so it survives edits elsewhere.
#pragma once

#include "lint/report/results.h"

// In the project's root, unless the settings name another.
#define BASELINE_FILE_NAME ".cudalint-baseline.json"

typedef enum {
    BASELINE_READ,
    BASELINE_PRUNE, // first forget findings that were looked for and are gone, and those of deleted files
    BASELINE_WRITE, // first prune, and accept all that is shown
} BaselineMode;

// Withholds the accepted findings of finished results. A baseline that does not exist accepts none.
bool baseline_apply(Results *results, BaselineMode mode, GError **error);
