// Streams, guards, device properties and helpers for kernels.
#pragma once
#include <ATen/ATen.h>
#include <cublas_v2.h>
#include <cuda.h>

namespace c10 {
namespace cuda {
struct CUDAStream {
    operator cudaStream_t() const;
    cudaStream_t stream() const;
    void synchronize() const;
};
CUDAStream getCurrentCUDAStream(DeviceIndex = -1), getDefaultCUDAStream(DeviceIndex = -1),
    getStreamFromPool(bool = false, DeviceIndex = -1);
namespace CUDACachingAllocator {
Allocator *get();
}
DeviceIndex current_device(), device_count();
typedef DeviceGuard CUDAGuard, OptionalCUDAGuard, CUDAStreamGuard;
} // namespace cuda
} // namespace c10

namespace at {
namespace cuda {
using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(DeviceIndex);
cublasHandle_t getCurrentCUDABlasHandle();
int warp_size();
template <class T> C10_HOST_DEVICE constexpr T ATenCeilDiv(T a, T b) {
    return (a + b - 1) / b;
}
namespace detail {
bool canUse32BitIndexMath(const TensorBase &, int64_t = INT32_MAX);
}
} // namespace cuda
} // namespace at
