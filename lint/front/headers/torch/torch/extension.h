// Bindings. A function that is bound has its address taken, which makes it an entry point.
#pragma once
#include <torch/types.h>

namespace pybind11 {
struct module_ {
    template <class... Arguments> module_ &def(const Arguments &...);
    template <class... Arguments> module_ &impl(const Arguments &...);
    std::string &doc();
};
typedef module_ module;
struct arg {
    explicit arg(const char *);
    template <class T> arg operator=(const T &) const;
};
template <class... Guards> struct call_guard {};
struct gil_scoped_release {};
template <class T, int Flags = 0> struct array_t {
    const T *data() const;
    T *mutable_data();
    ptrdiff_t size() const, ndim() const, shape(ptrdiff_t) const;
};
} // namespace pybind11
namespace py = pybind11;

#define __CUDALINT_JOIN(a, b) a##b
#define __CUDALINT_BINDINGS(line, variable) \
    void __CUDALINT_JOIN(__cudalint_bind, line)(pybind11::module_ & variable)
#define PYBIND11_MODULE(name, variable) __CUDALINT_BINDINGS(__LINE__, variable)
#define TORCH_LIBRARY PYBIND11_MODULE
#define TORCH_LIBRARY_FRAGMENT PYBIND11_MODULE
#define TORCH_LIBRARY_IMPL(name, key, variable) PYBIND11_MODULE(name, variable)
#define TORCH_FN(function) function
