// What extensions for PyTorch before 1.11 use.
#pragma once
#include <ATen/cuda/CUDAContext.h>

template <class T> C10_HOST_DEVICE constexpr T THCCeilDiv(T a, T b) {
    return (a + b - 1) / b;
}
