// Thrust's vectors and pointers, and algorithms that take anything.
#pragma once
#include <algorithm>
#include <cuda_runtime.h>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <vector>

namespace thrust {

template <class T> class device_ptr {
    T *__raw;

  public:
    __host__ __device__ device_ptr();
    __host__ __device__ explicit device_ptr(T *);
    template <class U> __host__ __device__ device_ptr(const device_ptr<U> &);
    __host__ __device__ T *get() const, &operator*() const, &operator[](ptrdiff_t) const;
    __host__ __device__ device_ptr operator+(ptrdiff_t) const, operator-(ptrdiff_t) const, &operator++(),
        &operator+=(ptrdiff_t);
    __host__ __device__ ptrdiff_t operator-(const device_ptr &) const;
    __host__ __device__ bool operator==(const device_ptr &) const, operator!=(const device_ptr &) const;
};

template <class T> struct device_reference {
    operator T() const;
    const device_reference &operator=(const T &) const, &operator+=(const T &) const;
    device_ptr<T> operator&() const;

  private:
    T *__raw;
};

#define __CUDALINT_VECTOR(name, Pointer, Reference)                                                          \
    template <class T, class Allocator = void> class name {                                                  \
        T *__data;                                                                                           \
                                                                                                             \
      public:                                                                                                \
        typedef T value_type;                                                                                \
        typedef Pointer iterator, const_iterator;                                                            \
        name();                                                                                              \
        explicit name(size_t);                                                                               \
        name(size_t, const T &);                                                                             \
        name(std::initializer_list<T>);                                                                      \
        template <class Other, class = typename Other::value_type> name(const Other &);                      \
        template <class Iterator, class = decltype(*std::declval<Iterator>())> name(Iterator, Iterator);     \
        size_t size() const;                                                                                 \
        bool empty() const;                                                                                  \
        void resize(size_t), resize(size_t, const T &), assign(size_t, const T &), reserve(size_t), clear(), \
            push_back(const T &), swap(name &);                                                              \
        Pointer data() const;                                                                                \
        iterator begin() const, end() const;                                                                 \
        Reference operator[](size_t) const;                                                                  \
        Reference front() const;                                                                             \
        Reference back() const;                                                                              \
    };
__CUDALINT_VECTOR(device_vector, device_ptr<T>, device_reference<T>)
__CUDALINT_VECTOR(host_vector, T *, T &)

template <class T> __host__ __device__ T *raw_pointer_cast(device_ptr<T>);
template <class T> __host__ __device__ T *raw_pointer_cast(T *);
template <class T> __host__ __device__ device_ptr<T> device_pointer_cast(T *);

struct __policy {
    __policy on(cudaStream_t) const;
};
constexpr __policy device{}, host{}, seq{};
namespace cuda {
constexpr __policy par{};
}
using std::equal_to, std::greater, std::less, std::minus, std::multiplies, std::plus;

template <class Iterator>
typename std::decay<decltype(*std::declval<Iterator>())>::type reduce(Iterator, Iterator);
template <class Iterator, class T, class... Operation> T reduce(Iterator, Iterator, T, Operation...);
#define __CUDALINT_ALGORITHM(name) \
    template <class... Arguments> __host__ __device__ void name(const Arguments &...);
__CUDALINT_ALGORITHM(copy)
__CUDALINT_ALGORITHM(fill)
__CUDALINT_ALGORITHM(for_each)
__CUDALINT_ALGORITHM(generate)
__CUDALINT_ALGORITHM(sequence)
__CUDALINT_ALGORITHM(transform)
__CUDALINT_ALGORITHM(sort)
__CUDALINT_ALGORITHM(sort_by_key)
__CUDALINT_ALGORITHM(stable_sort)
__CUDALINT_ALGORITHM(inclusive_scan)
__CUDALINT_ALGORITHM(exclusive_scan)

} // namespace thrust
