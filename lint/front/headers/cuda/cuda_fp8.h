// Eight-bit floats.
#pragma once
#include <cuda_bf16.h>

#define __CUDALINT_FP8(T)                                                         \
    struct T {                                                                    \
        unsigned char __x;                                                        \
        T() = default;                                                            \
        template <class Number> explicit __CUDALINT_BOTH T(Number);               \
        template <class Number> explicit __CUDALINT_BOTH operator Number() const; \
    };
__CUDALINT_FP8(__nv_fp8_e4m3)
__CUDALINT_FP8(__nv_fp8_e5m2)
