// Reads an installed toolkit through clang's wrapper, but for the wrapper's built-in variables.
#pragma once
#pragma clang system_header

// The wrapper defines these members, and some of its functions read the variables.
#define __CUDA_BUILTIN_VARS_H
struct uint3;
struct dim3;
#define __CUDALINT_UNUSED_TYPE(name)                 \
    struct name {                                    \
        unsigned x, y, z;                            \
        __attribute__((device)) operator dim3() const; \
        __attribute__((device)) operator uint3() const; \
    }
__CUDALINT_UNUSED_TYPE(__cuda_builtin_threadIdx_t);
__CUDALINT_UNUSED_TYPE(__cuda_builtin_blockIdx_t);
__CUDALINT_UNUSED_TYPE(__cuda_builtin_blockDim_t);
__CUDALINT_UNUSED_TYPE(__cuda_builtin_gridDim_t);
extern const __attribute__((device)) int warpSize;

// With plain variables, cuRAND's redeclarations of them need no mending.
#define CURAND_MTGP32_KERNEL_H
#include <__clang_cuda_runtime_wrapper.h>
#undef CURAND_MTGP32_KERNEL_H

// nvcc has these on the host too. As templates they give way to a program's own definitions.
#define __CUDALINT_MIN_MAX(Result, A, B)             \
    template <class = void> Result min(A __a, B __b); \
    template <class = void> Result max(A __a, B __b);
#define __CUDALINT_INTEGER_MIN_MAX(T)                   \
    __CUDALINT_MIN_MAX(T, T, T)                         \
    __CUDALINT_MIN_MAX(unsigned T, unsigned T, T)       \
    __CUDALINT_MIN_MAX(unsigned T, T, unsigned T)       \
    __CUDALINT_MIN_MAX(unsigned T, unsigned T, unsigned T)
__CUDALINT_INTEGER_MIN_MAX(int)
__CUDALINT_INTEGER_MIN_MAX(long)
__CUDALINT_INTEGER_MIN_MAX(long long)
__CUDALINT_MIN_MAX(float, float, float)
__CUDALINT_MIN_MAX(double, double, float)
__CUDALINT_MIN_MAX(double, float, double)
__CUDALINT_MIN_MAX(double, double, double)
