// bfloat16.
#pragma once
#include <cuda_fp16.h>
#define __CUDA_BF16_H__

__CUDALINT_NARROW_FLOAT(__nv_bfloat16, bfloat16)
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
__CUDALINT_ARITHMETIC(__nv_bfloat16)
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
__CUDALINT_ARITHMETIC(__nv_bfloat162)
#endif
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
