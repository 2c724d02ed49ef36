// The random state that kernels are passed.
#pragma once
#include <ATen/ATen.h>

namespace at {
struct PhiloxCudaState {
    uint64_t __seed, __offset, __rest;
};
struct Generator {
    std::mutex &mutex();
};
struct CUDAGeneratorImpl {
    std::mutex mutex_;
    PhiloxCudaState philox_cuda_state(uint64_t);
    std::pair<uint64_t, uint64_t> philox_engine_inputs(uint64_t);
};
template <class T> T *get_generator_or_default(__anything, const Generator &);
template <class T> T *check_generator(__anything);

namespace cuda {
namespace detail {
const Generator &getDefaultCUDAGenerator(DeviceIndex = -1);
}
namespace philox {
__device__ std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState);
}
} // namespace cuda
} // namespace at
