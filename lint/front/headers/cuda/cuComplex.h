// Complex numbers.
#pragma once
#include <vector_types.h>

typedef float2 cuComplex, cuFloatComplex;
typedef double2 cuDoubleComplex;

__host__ __device__ float2 make_cuComplex(float, float), make_cuFloatComplex(float, float),
    cuCaddf(float2, float2), cuCsubf(float2, float2), cuCmulf(float2, float2), cuCdivf(float2, float2),
    cuConjf(float2);
__host__ __device__ double2 make_cuDoubleComplex(double, double), cuCadd(double2, double2),
    cuCsub(double2, double2), cuCmul(double2, double2), cuCdiv(double2, double2), cuConj(double2);
__host__ __device__ float cuCrealf(float2), cuCimagf(float2), cuCabsf(float2);
__host__ __device__ double cuCreal(double2), cuCimag(double2), cuCabs(double2);
