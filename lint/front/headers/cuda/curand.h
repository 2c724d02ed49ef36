// cuRAND's host interface.
#pragma once
#include <cuda_runtime.h>
#define CURAND_H_

typedef struct curandGenerator_st *curandGenerator_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];
typedef enum curandStatus { CURAND_STATUS_SUCCESS } curandStatus_t;
enum curandRngType_t {
    CURAND_RNG_PSEUDO_DEFAULT = 100,
    CURAND_RNG_PSEUDO_XORWOW,
    CURAND_RNG_PSEUDO_MTGP32 = 141,
    CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
    CURAND_RNG_QUASI_DEFAULT = 200,
    CURAND_RNG_QUASI_SOBOL32
};

typedef curandStatus_t __cudalint_rand_call(...);
__cudalint_rand_call curandCreateGenerator, curandDestroyGenerator, curandSetStream,
    curandSetPseudoRandomGeneratorSeed, curandGenerate, curandGenerateUniform, curandGenerateUniformDouble,
    curandGenerateNormal, curandGenerateNormalDouble;
