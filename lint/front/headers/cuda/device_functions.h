// What device code can call: mathematics, intrinsics, warp operations and atomics.
#pragma once
#include <stddef.h>
#include <vector_types.h>

// Clang declares the overloads of <cmath> for the device. They must come before the host's.
#include <__clang_cuda_math_forward_declares.h>

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The type of a function, so that one declaration can list all that have it.
template <class Result, class... Parameters> using __cudalint_takes = Result(Parameters...);
// A parameter that takes no part in deduction.
template <class T> struct __cudalint_given {
    typedef T type;
};
template <class T> using __cudalint_exactly = typename __cudalint_given<T>::type;

extern "C" {
__device__ void *malloc(size_t), free(void *), *memcpy(void *, const void *, size_t),
    *memset(void *, int, size_t);
__device__ int printf(const char *, ...);
__device__ __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *),
    __trap();
}
__device__ long clock();
__device__ long long clock64();

__device__ __cudalint_takes<float, float> acosf, acoshf, asinf, asinhf, atanf, atanhf, cbrtf, ceilf, cosf,
    coshf, cospif, erff, erfcf, erfinvf, expf, exp2f, exp10f, expm1f, fabsf, floorf, lgammaf, logf, log2f,
    log10f, log1pf, logbf, nearbyintf, normcdff, normcdfinvf, rcbrtf, rintf, roundf, rsqrtf, rsqrt, sinf,
    sinhf, sinpif, sqrtf, tanf, tanhf, tgammaf, truncf, __cosf, __sinf, __tanf, __expf, __exp10f, __logf,
    __log2f, __log10f, __saturatef, __frsqrt_rn;
__device__ __cudalint_takes<float, float, float> atan2f, copysignf, fdimf, fdividef, fmaxf, fminf, fmodf,
    hypotf, nextafterf, powf, remainderf, __fdividef, __powf;
__device__ __cudalint_takes<double, double> cospi, sinpi, erfinv, exp10, normcdf, normcdfinv, rcbrt, rsqrt;
__device__ float fmaf(float, float, float), norm3df(float, float, float), rnorm3df(float, float, float),
    ldexpf(float, int), scalbnf(float, int), frexpf(float, int *), modff(float, float *), nanf(const char *);
__device__ __cudalint_takes<long, float> lrintf, lroundf;
__device__ __cudalint_takes<long long, float> llrintf, llroundf;
__device__ __cudalint_takes<void, float, float *, float *> sincosf, sincospif, __sincosf, sincos;
__device__ __cudalint_takes<void, double, double *, double *> sincos, sincospi;

#define __CUDALINT_ROUNDED(name) name##_rn, name##_rz, name##_ru, name##_rd
#define __CUDALINT_REAL(T, letter)                                                \
    __device__ __cudalint_takes<T, T, T> __CUDALINT_ROUNDED(__##letter##add),     \
        __CUDALINT_ROUNDED(__##letter##sub), __CUDALINT_ROUNDED(__##letter##mul), \
        __CUDALINT_ROUNDED(__##letter##div);                                      \
    __device__ __cudalint_takes<T, T> __CUDALINT_ROUNDED(__##letter##rcp),        \
        __CUDALINT_ROUNDED(__##letter##sqrt);                                     \
    __device__ __cudalint_takes<int, T> __CUDALINT_ROUNDED(__##T##2int);          \
    __device__ __cudalint_takes<unsigned, T> __CUDALINT_ROUNDED(__##T##2uint);    \
    __device__ __cudalint_takes<long long, T> __CUDALINT_ROUNDED(__##T##2ll);     \
    __device__ __cudalint_takes<T, int> __CUDALINT_ROUNDED(__int2##T);            \
    __device__ __cudalint_takes<T, unsigned> __CUDALINT_ROUNDED(__uint2##T);      \
    __device__ __cudalint_takes<T, long long> __CUDALINT_ROUNDED(__ll2##T);
__CUDALINT_REAL(float, f)
__CUDALINT_REAL(double, d)
__device__ __cudalint_takes<float, float, float, float> __CUDALINT_ROUNDED(__fmaf);
__device__ __cudalint_takes<double, double, double, double> __CUDALINT_ROUNDED(__fma);
__device__ __cudalint_takes<float, double> __CUDALINT_ROUNDED(__double2float);
__device__ float __int_as_float(int), __uint_as_float(unsigned);
__device__ double __longlong_as_double(long long), __hiloint2double(int, int);
__device__ int __float_as_int(float), __double2hiint(double), __double2loint(double);
__device__ unsigned __float_as_uint(float);
__device__ long long __double_as_longlong(double);

#define __CUDALINT_EXTREMA(Result, A, B) __device__ __cudalint_takes<Result, A, B> min, max;
#define __CUDALINT_INTEGER_EXTREMA(T)             \
    __CUDALINT_EXTREMA(T, T, T)                   \
    __CUDALINT_EXTREMA(unsigned T, T, unsigned T) \
    __CUDALINT_EXTREMA(unsigned T, unsigned T, T) \
    __CUDALINT_EXTREMA(unsigned T, unsigned T, unsigned T)
__CUDALINT_INTEGER_EXTREMA(int)
__CUDALINT_INTEGER_EXTREMA(long)
__CUDALINT_INTEGER_EXTREMA(long long)
__CUDALINT_EXTREMA(float, float, float)
__CUDALINT_EXTREMA(double, float, double)
__CUDALINT_EXTREMA(double, double, float)
__CUDALINT_EXTREMA(double, double, double)

__device__ __cudalint_takes<int, int, int> __mul24, __mulhi, __hadd, __rhadd;
__device__ __cudalint_takes<unsigned, unsigned, unsigned> umin, umax, __umul24, __umulhi, __uhadd, __vadd2,
    __vadd4, __vsub2, __vsub4, __vsubss4, __vabsdiffu4, __vsadu4, __vcmpeq4, __vcmpne4, __vmaxu4, __vminu4;
__device__ __cudalint_takes<unsigned, unsigned, unsigned, unsigned> __byte_perm, __usad, __funnelshift_l,
    __funnelshift_r, __dp4a, __fns;
__device__ __cudalint_takes<long long, long long, long long> llmin, llmax, __mul64hi;
__device__ __cudalint_takes<unsigned long long, unsigned long long, unsigned long long> ullmin, ullmax,
    __umul64hi;
__device__ int __popc(unsigned), __popcll(unsigned long long), __clz(int), __clzll(long long), __ffs(int),
    __ffsll(long long), __dp4a(int, int, int);
__device__ unsigned __brev(unsigned), __sad(int, int, unsigned), __isGlobal(const void *),
    __isShared(const void *);
__device__ unsigned long long __brevll(unsigned long long);
__device__ size_t __cvta_generic_to_shared(const void *), __cvta_generic_to_global(const void *);

// __syncthreads is built into clang.
__device__ __cudalint_takes<void> __threadfence, __threadfence_block, __threadfence_system, __brkpt,
    cudaGridDependencySynchronize, cudaTriggerProgrammaticLaunchCompletion;
__device__ __cudalint_takes<int, int> __syncthreads_and, __syncthreads_or, __syncthreads_count, __all, __any;
__device__ __cudalint_takes<int, unsigned, int> __all_sync, __any_sync, __uni_sync;
__device__ unsigned __activemask(), __ballot(int), __ballot_sync(unsigned, int);
__device__ void __syncwarp(unsigned = ~0U), __nanosleep(unsigned);
template <class T> __device__ unsigned __match_any_sync(unsigned, T);
template <class T> __device__ unsigned __match_all_sync(unsigned, T, int *);
template <class T> __device__ T __ldg(const T *);

#define __CUDALINT_SHUFFLE(name)                            \
    template <class T> __device__ T name(T, int, int = 32); \
    template <class T> __device__ T name##_sync(unsigned, T, int, int = 32);
#define __CUDALINT_REDUCE(name) template <class T> __device__ T __reduce_##name##_sync(unsigned, T);
#define __CUDALINT_ATOMIC(name, ...)                                \
    template <class T> __device__ T name(T *, __VA_ARGS__);         \
    template <class T> __device__ T name##_block(T *, __VA_ARGS__); \
    template <class T> __device__ T name##_system(T *, __VA_ARGS__);
__CUDALINT_SHUFFLE(__shfl)
__CUDALINT_SHUFFLE(__shfl_up)
__CUDALINT_SHUFFLE(__shfl_down)
__CUDALINT_SHUFFLE(__shfl_xor)
__CUDALINT_REDUCE(add)
__CUDALINT_REDUCE(min)
__CUDALINT_REDUCE(max)
__CUDALINT_REDUCE(and)
__CUDALINT_REDUCE(or)
__CUDALINT_REDUCE(xor)
__CUDALINT_ATOMIC(atomicAdd, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicSub, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicExch, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicMin, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicMax, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicInc, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicDec, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicAnd, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicOr, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicXor, __cudalint_exactly<T>)
__CUDALINT_ATOMIC(atomicCAS, __cudalint_exactly<T>, __cudalint_exactly<T>)
