// The CUDA runtime, for a machine with no toolkit. These headers are only ever parsed, so most functions have
// no body. A name that they lack costs only the statements that use it.
#pragma once
#define __CUDA_RUNTIME_H__
#include <device_functions.h>

#include <cuda_runtime_api.h>
#include <utility>
