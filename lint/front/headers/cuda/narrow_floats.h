// What __half and __nv_bfloat16 have in common: one macro declares the type, its pair and their functions.
#pragma once
#include <cuda_runtime.h>

#define __CUDALINT_ARITHMETIC(T)                                                                          \
    __CUDALINT_BOTH __cudalint_takes<T, const T &, const T &> operator+, operator-, operator*, operator/; \
    __CUDALINT_BOTH __cudalint_takes<T &, T &, const T &> operator+=, operator-=, operator*=, operator/=; \
    __CUDALINT_BOTH __cudalint_takes<bool, const T &, const T &> operator==,                              \
    operator!=, operator<, operator<=, operator>, operator>=;                                             \
    __CUDALINT_BOTH T operator-(const T &);

// `name` is the type as conversions spell it: the "half" of __float2half.
#define __CUDALINT_NARROW_FLOAT(T, name)                                                                     \
    struct T##_raw {                                                                                         \
        unsigned short x;                                                                                    \
    };                                                                                                       \
    struct T {                                                                                               \
        T() = default;                                                                                       \
        __CUDALINT_BOTH T(const T##_raw &);                                                                  \
        template <class Number, class = decltype(Number() << 1)> __CUDALINT_BOTH T(Number);                  \
        __CUDALINT_BOTH T(float);                                                                            \
        __CUDALINT_BOTH T(double);                                                                           \
        __CUDALINT_BOTH operator float() const volatile;                                                     \
        __CUDALINT_BOTH operator T##_raw() const;                                                            \
                                                                                                             \
      protected:                                                                                             \
        unsigned short __x;                                                                                  \
    };                                                                                                       \
    struct __align__(4) T##2 {                                                                               \
        T x, y;                                                                                              \
        T##2() = default;                                                                                    \
        __CUDALINT_BOTH T##2(const T &, const T &);                                                          \
    };                                                                                                       \
    __CUDALINT_BOTH __cudalint_takes<T, T> __habs, __hneg, hceil, hfloor, hrint, htrunc, hexp, hexp2, hlog,  \
        hlog2, hrcp, hrsqrt, hsqrt, hsin, hcos;                                                              \
    __CUDALINT_BOTH __cudalint_takes<T, T, T> __hadd, __hsub, __hmul, __hdiv, __hmax, __hmin;                \
    __CUDALINT_BOTH __cudalint_takes<bool, T, T> __heq, __hne, __hlt, __hle, __hgt, __hge;                   \
    __CUDALINT_BOTH __cudalint_takes<T##2, T##2> __habs2, __hneg2, h2exp, h2log, h2rcp, h2rsqrt, h2sqrt,     \
        __lowhigh2highlow;                                                                                   \
    __CUDALINT_BOTH __cudalint_takes<T##2, T##2, T##2> __hadd2, __hsub2, __hmul2, __h2div, __hmax2, __hmin2, \
        __heq2, __hne2, __hlt2, __hle2, __hgt2, __hge2;                                                      \
    __CUDALINT_BOTH __cudalint_takes<T, float> __float2##name, __CUDALINT_ROUNDED(__float2##name);           \
    __CUDALINT_BOTH __cudalint_takes<T, int> __CUDALINT_ROUNDED(__int2##name),                               \
        __CUDALINT_ROUNDED(__uint2##name);                                                                   \
    __CUDALINT_BOTH __cudalint_takes<int, T> __hisnan, __hisinf, __CUDALINT_ROUNDED(__##name##2int);         \
    __CUDALINT_BOTH T __hfma(T, T, T), __double2##name(double), __short_as_##name(short),                    \
        __ushort_as_##name(unsigned short), __low2##name(T##2), __high2##name(T##2);                         \
    __CUDALINT_BOTH T##2 __hfma2(T##2, T##2, T##2), __float2##name##2_rn(float),                             \
        __floats2##name##2_rn(float, float), __float22##name##2_rn(float2), __halves2##name##2(T, T),        \
        __##name##2##name##2(T), make_##name##2(T, T);                                                       \
    __CUDALINT_BOTH float __##name##2float(T), __low2float(T##2), __high2float(T##2);                        \
    __CUDALINT_BOTH float2 __##name##22float2(T##2);                                                         \
    __CUDALINT_BOTH short __##name##_as_short(T);                                                            \
    __CUDALINT_BOTH unsigned short __##name##_as_ushort(T);
