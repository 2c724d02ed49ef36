// The element types of tensors.
#pragma once
#include <c10/macros/Macros.h>
#include <cuda_bf16.h>
#include <limits>
#include <stdint.h>
#include <type_traits>

namespace c10 {

template <class T> using __if_number = typename std::enable_if<std::is_arithmetic<T>::value>::type;

// With a float or a double, the result is that type; with an integer, the narrow one.
#define __CUDALINT_TORCH_OPERATOR(T, op, Result, Mixed)                                 \
    C10_HOST_DEVICE Result operator op(const T &, const T &);                           \
    template <class N, class = __if_number<N>> C10_HOST_DEVICE Mixed operator op(T, N); \
    template <class N, class = __if_number<N>> C10_HOST_DEVICE Mixed operator op(N, T);
#define __CUDALINT_TORCH_ARITHMETIC(T, op)             \
    __CUDALINT_TORCH_OPERATOR(T, op, T, T::__with<N>)  \
    C10_HOST_DEVICE T &operator op##=(T &, const T &); \
    C10_HOST_DEVICE float &operator op##=(float &, const T &);
#define __CUDALINT_TORCH_FLOAT(T, Native)                                                                    \
    struct T {                                                                                               \
        template <class N> using __with = typename std::conditional<std::is_integral<N>::value, T, N>::type; \
        unsigned short x;                                                                                    \
        T() = default;                                                                                       \
        C10_HOST_DEVICE T(float);                                                                            \
        C10_HOST_DEVICE T(const Native &);                                                                   \
        C10_HOST_DEVICE operator float() const;                                                              \
        C10_HOST_DEVICE operator Native() const;                                                             \
    };                                                                                                       \
    C10_HOST_DEVICE T operator-(const T &);                                                                  \
    __CUDALINT_TORCH_ARITHMETIC(T, +)                                                                        \
    __CUDALINT_TORCH_ARITHMETIC(T, -)                                                                        \
    __CUDALINT_TORCH_ARITHMETIC(T, *)                                                                        \
    __CUDALINT_TORCH_ARITHMETIC(T, /)                                                                        \
    __CUDALINT_TORCH_OPERATOR(T, ==, bool, bool)                                                             \
    __CUDALINT_TORCH_OPERATOR(T, !=, bool, bool)                                                             \
    __CUDALINT_TORCH_OPERATOR(T, <, bool, bool)                                                              \
    __CUDALINT_TORCH_OPERATOR(T, <=, bool, bool)                                                             \
    __CUDALINT_TORCH_OPERATOR(T, >, bool, bool)                                                              \
    __CUDALINT_TORCH_OPERATOR(T, >=, bool, bool)
__CUDALINT_TORCH_FLOAT(Half, __half)
__CUDALINT_TORCH_FLOAT(BFloat16, __nv_bfloat16)

template <class T> struct alignas(2 * sizeof(T)) complex {
    T real_, imag_;
    C10_HOST_DEVICE complex(T = T(), T = T());
    C10_HOST_DEVICE T real() const, imag() const;
    C10_HOST_DEVICE complex operator+(complex) const,
    operator-(complex) const, operator*(complex) const, operator/(complex) const, &operator+=(complex),
        &operator*=(complex);
};

enum class ScalarType : int8_t {
    Byte,
    Char,
    Short,
    Int,
    Long,
    Half,
    Float,
    Double,
    ComplexHalf,
    ComplexFloat,
    ComplexDouble,
    Bool,
    BFloat16 = 15,
    Undefined = 45
};

namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
}
template <class T> struct CppTypeToScalarType;
#define __CUDALINT_SCALAR(name, T)                          \
    constexpr ScalarType k##name = ScalarType::name;        \
    template <> struct impl::ScalarTypeToCPPType<k##name> { \
        typedef T type;                                     \
    };                                                      \
    template <> struct CppTypeToScalarType<T> : std::integral_constant<ScalarType, k##name> {};
__CUDALINT_SCALAR(Byte, uint8_t)
__CUDALINT_SCALAR(Char, int8_t)
__CUDALINT_SCALAR(Short, int16_t)
__CUDALINT_SCALAR(Int, int)
__CUDALINT_SCALAR(Long, int64_t)
__CUDALINT_SCALAR(Half, Half)
__CUDALINT_SCALAR(Float, float)
__CUDALINT_SCALAR(Double, double)
__CUDALINT_SCALAR(ComplexFloat, complex<float>)
__CUDALINT_SCALAR(ComplexDouble, complex<double>)
__CUDALINT_SCALAR(Bool, bool)
__CUDALINT_SCALAR(BFloat16, BFloat16)

size_t elementSize(ScalarType);
const char *toString(ScalarType);

} // namespace c10

namespace at {
using namespace c10;

template <class T>
using opmath_type = typename std::conditional<sizeof(T) == 2 && std::is_class<T>::value, float, T>::type;
template <class T, bool IsCuda>
using acc_type =
    typename std::conditional<std::is_integral<T>::value, int64_t,
                              typename std::conditional<IsCuda, opmath_type<T>, double>::type>::type;

template <class T> struct numeric_limits {
    static C10_HOST_DEVICE T lowest(), max(), lower_bound(), upper_bound();
};
} // namespace at

__device__ c10::Half __ldg(const c10::Half *);
