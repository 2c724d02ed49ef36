// The torch namespace.
#pragma once
#include <ATen/ATen.h>

namespace torch {
using namespace at;
typedef ScalarType Dtype;
constexpr Dtype kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
struct NoGradGuard {
    NoGradGuard();
};
} // namespace torch
