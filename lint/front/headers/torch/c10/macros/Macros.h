// PyTorch's checking and portability macros. A check's message is dropped.
#pragma once
#include <assert.h>
#include <cuda_runtime.h>

namespace c10 {
namespace detail {
[[noreturn]] __host__ __device__ void torchCheckFail();
}
} // namespace c10

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 5
#define TORCH_API
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_ALWAYS_INLINE inline
#define C10_RESTRICT __restrict__
#define C10_UNUSED
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)

#define TORCH_CHECK(condition, ...)      \
    if (!(condition)) {                  \
        ::c10::detail::torchCheckFail(); \
    }
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_CHECK TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define AT_ASSERT(...)           \
    do {                         \
        TORCH_CHECK(__VA_ARGS__) \
    } while (false)
#define AT_ASSERTM AT_ASSERT
#define AT_ERROR(...) ::c10::detail::torchCheckFail()
#define TORCH_WARN(...) (void)0
#define TORCH_WARN_ONCE TORCH_WARN
#define CUDA_KERNEL_ASSERT(condition) TORCH_CHECK(condition)

#define C10_CUDA_CHECK(call) AT_ASSERT((call) == 0)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define TORCH_CUDABLAS_CHECK C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
