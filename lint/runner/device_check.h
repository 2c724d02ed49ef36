// `cudalint-run --check-device`: the device database against the GPU that is present.
#pragma once

#include "lint/runner/options.h"

// Returns the exit status.
int device_check_run(const RunOptions *options);
