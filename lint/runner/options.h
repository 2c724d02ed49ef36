// The command line of cudalint-run.
#pragma once

#include "lint/toolkit/plain.h"

enum { EXIT_CLEAN, EXIT_FINDINGS, EXIT_TROUBLE };

typedef enum { ACTION_REPLAY, ACTION_CHECK_DEVICE, ACTION_HELP, ACTION_VERSION } Action;

typedef struct {
    Action action;
    const char *findings, *root;
    const char *cuda_path, *repro_folder, *device_db, *entry_file; // each may be NULL
    bool as_json;
    int device, jobs;
    double timeout, watchdog;
} RunOptions;

bool run_options_read(RunOptions *options, int argc, char **argv, Note *error);
void run_options_print_help(void);
