// int2, float4 and their kin, with their real alignment; dim3.
#pragma once
#include <host_defines.h>
#define __VECTOR_TYPES_H__

#define __CUDALINT_VECTORS(name, T)                                        \
    struct name##1 {                                                       \
        T x;                                                               \
    };                                                                     \
    struct __align__(2 * sizeof(T)) name##2 {                              \
        T x, y;                                                            \
    };                                                                     \
    struct name##3 {                                                       \
        T x, y, z;                                                         \
    };                                                                     \
    struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {         \
        T x, y, z, w;                                                      \
    };                                                                     \
    __CUDALINT_BOTH constexpr name##1 make_##name##1(T x) {                \
        return {x};                                                        \
    }                                                                      \
    __CUDALINT_BOTH constexpr name##2 make_##name##2(T x, T y) {           \
        return {x, y};                                                     \
    }                                                                      \
    __CUDALINT_BOTH constexpr name##3 make_##name##3(T x, T y, T z) {      \
        return {x, y, z};                                                  \
    }                                                                      \
    __CUDALINT_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) { \
        return {x, y, z, w};                                               \
    }
__CUDALINT_VECTORS(char, signed char)
__CUDALINT_VECTORS(uchar, unsigned char)
__CUDALINT_VECTORS(short, short)
__CUDALINT_VECTORS(ushort, unsigned short)
__CUDALINT_VECTORS(int, int)
__CUDALINT_VECTORS(uint, unsigned)
__CUDALINT_VECTORS(long, long)
__CUDALINT_VECTORS(ulong, unsigned long)
__CUDALINT_VECTORS(longlong, long long)
__CUDALINT_VECTORS(ulonglong, unsigned long long)
__CUDALINT_VECTORS(float, float)
__CUDALINT_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    __CUDALINT_BOTH constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
    __CUDALINT_BOTH constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __CUDALINT_BOTH constexpr operator uint3() const {
        return uint3{x, y, z};
    }
};
