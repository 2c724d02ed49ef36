// cuBLASLt's handles.
#pragma once
#include <cublas_v2.h>

typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct cublasLtMatmulDescOpaque_t *cublasLtMatmulDesc_t;
typedef struct cublasLtMatrixLayoutOpaque_t *cublasLtMatrixLayout_t;
typedef struct cublasLtMatmulPreferenceOpaque_t *cublasLtMatmulPreference_t;

__cudalint_blas_call cublasLtCreate, cublasLtDestroy, cublasLtMatmul, cublasLtMatmulDescCreate,
    cublasLtMatmulDescDestroy, cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy,
    cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy;
