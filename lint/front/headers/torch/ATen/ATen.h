// ATen as a whole, with the standard headers that extensions count on it to include.
#pragma once
#include <ATen/Dispatch.h>
#include <algorithm>
#include <cfloat>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <sstream>
#include <unordered_map>

namespace at {
namespace indexing {
struct Slice {
    Slice(__CUDALINT_REST);
};
constexpr struct __marker {
} None{}, Ellipsis{};
} // namespace indexing
template <class T> C10_HOST_DEVICE constexpr T ceil_div(T a, T b) {
    return (a + b - 1) / b;
}
template <class T> C10_HOST_DEVICE constexpr T round_up(T a, T b) {
    return ceil_div(a, b) * b;
}
} // namespace at
