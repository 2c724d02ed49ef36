// Half precision.
#pragma once
#include <narrow_floats.h>
#define __CUDA_FP16_H__

__CUDALINT_NARROW_FLOAT(__half, half)
#ifndef __CUDA_NO_HALF_OPERATORS__
__CUDALINT_ARITHMETIC(__half)
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
__CUDALINT_ARITHMETIC(__half2)
#endif
typedef __half half;
typedef __half2 half2;
