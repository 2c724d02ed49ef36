// cuFFT.
#pragma once
#include <cuComplex.h>

#define _CUFFT_H_
#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef enum cufftResult_t { CUFFT_SUCCESS } cufftResult;
enum cufftType {
    CUFFT_C2C = 0x29,
    CUFFT_R2C,
    CUFFT_C2R = 0x2c,
    CUFFT_Z2Z = 0x69,
    CUFFT_D2Z,
    CUFFT_Z2D = 0x6c
};

typedef cufftResult __cudalint_fft_call(...);
__cudalint_fft_call cufftCreate, cufftDestroy, cufftSetStream, cufftPlan1d, cufftPlan2d, cufftPlan3d,
    cufftPlanMany, cufftMakePlan1d, cufftMakePlan2d, cufftExecC2C, cufftExecR2C, cufftExecC2R, cufftExecZ2Z,
    cufftExecD2Z, cufftExecZ2D;
