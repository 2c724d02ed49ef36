// The grid-stride loop, and the grid that goes with it.
#pragma once
#include <c10/core/ScalarType.h>

#define CUDA_KERNEL_LOOP_TYPE(i, n, Index)                                 \
    int64_t __wide_index = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; \
    for (Index i = __wide_index; __wide_index < (n); __wide_index += blockDim.x * gridDim.x, i = __wide_index)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

namespace at {
namespace cuda {
namespace detail {
constexpr int CUDA_NUM_THREADS = 1024;
constexpr int GET_BLOCKS(int64_t count, int64_t threads = CUDA_NUM_THREADS) {
    TORCH_CHECK(count > 0 && (count - 1) / threads < INT32_MAX);
    return (int)((count - 1) / threads + 1);
}
} // namespace detail
} // namespace cuda
} // namespace at
