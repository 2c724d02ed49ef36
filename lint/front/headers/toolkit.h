// Reads an installed toolkit through clang's wrapper, but for the wrapper's built-in variables, and adds what
// nvcc declares and the wrapper does not.
#pragma once
#pragma clang system_header

// The wrapper defines these members, and some of its functions read the variables.
#define __CUDA_BUILTIN_VARS_H
struct uint3;
struct dim3;
#define __CUDALINT_UNUSED_TYPE(name)                    \
    struct name {                                       \
        unsigned x, y, z;                               \
        __attribute__((device)) operator dim3() const;  \
        __attribute__((device)) operator uint3() const; \
    }
__CUDALINT_UNUSED_TYPE(__cuda_builtin_threadIdx_t);
__CUDALINT_UNUSED_TYPE(__cuda_builtin_blockIdx_t);
__CUDALINT_UNUSED_TYPE(__cuda_builtin_blockDim_t);
__CUDALINT_UNUSED_TYPE(__cuda_builtin_gridDim_t);
extern const __attribute__((device)) int warpSize;

// CUDA 13 dropped fields of cudaDeviceProp that most older programs print. They go in beside one that it
// kept.
#include <__clang_cuda_math_forward_declares.h>
#define __CUDACC__
#include <cuda.h>
#undef __CUDACC__
#if CUDA_VERSION >= 13000
#define luidDeviceNodeMask                                                                \
    luidDeviceNodeMask;                                                                   \
    int clockRate, memoryClockRate, deviceOverlap, computeMode, kernelExecTimeoutEnabled, \
        maxTexture1DLinear, singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch
#endif

// With plain variables, cuRAND's redeclarations of them need no mending.
#define CURAND_MTGP32_KERNEL_H
#include <__clang_cuda_runtime_wrapper.h>
#undef CURAND_MTGP32_KERNEL_H
#undef luidDeviceNodeMask

// nvcc's cuda_runtime.h includes these, and programs rely on it.
#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

#include "retired.h"

template <class T> struct __cudalint_same {
    typedef T type;
};
template <class T> __device__ T __ldca(const T *);
template <class T> __device__ T __ldcg(const T *);
template <class T> __device__ T __ldcs(const T *);
template <class T> __device__ T __ldcv(const T *);
template <class T> __device__ T __ldlu(const T *);
template <class T> __device__ void __stcg(T *, typename __cudalint_same<T>::type);
template <class T> __device__ void __stcs(T *, typename __cudalint_same<T>::type);
template <class T> __device__ void __stwb(T *, typename __cudalint_same<T>::type);
template <class T> __device__ void __stwt(T *, typename __cudalint_same<T>::type);
template <class = void> __device__ float2 atomicAdd(float2 *, float2);
template <class = void> __device__ float4 atomicAdd(float4 *, float4);

// nvcc has these on the host too. As templates they give way to a program's own definitions.
#define __CUDALINT_MIN_MAX(Result, A, B)              \
    template <class = void> Result min(A __a, B __b); \
    template <class = void> Result max(A __a, B __b);
#define __CUDALINT_INTEGER_MIN_MAX(T)             \
    __CUDALINT_MIN_MAX(T, T, T)                   \
    __CUDALINT_MIN_MAX(unsigned T, unsigned T, T) \
    __CUDALINT_MIN_MAX(unsigned T, T, unsigned T) \
    __CUDALINT_MIN_MAX(unsigned T, unsigned T, unsigned T)
__CUDALINT_INTEGER_MIN_MAX(int)
__CUDALINT_INTEGER_MIN_MAX(long)
__CUDALINT_INTEGER_MIN_MAX(long long)
__CUDALINT_MIN_MAX(float, float, float)
__CUDALINT_MIN_MAX(double, double, float)
__CUDALINT_MIN_MAX(double, float, double)
__CUDALINT_MIN_MAX(double, double, double)
