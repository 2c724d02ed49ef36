// cuBLAS: its handle, its constants, and functions that take anything.
#pragma once
#include <cuComplex.h>
#include <cuda_bf16.h>
#define CUBLAS_API_H_

typedef struct cublasContext *cublasHandle_t;
typedef cudaDataType cublasDataType_t;
enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS,
    CUBLAS_STATUS_NOT_INITIALIZED,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR,
    CUBLAS_STATUS_NOT_SUPPORTED,
    CUBLAS_STATUS_LICENSE_ERROR
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 };
enum cublasMath_t {
    CUBLAS_DEFAULT_MATH,
    CUBLAS_TENSOR_OP_MATH,
    CUBLAS_PEDANTIC_MATH,
    CUBLAS_TF32_TENSOR_OP_MATH
};
enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77
};

const char *cublasGetStatusString(cublasStatus_t);
typedef cublasStatus_t __cudalint_blas_call(...);
__cudalint_blas_call cublasCreate, cublasDestroy, cublasSetStream, cublasGetStream, cublasSetMathMode,
    cublasGetMathMode, cublasSetPointerMode, cublasSetVector, cublasGetVector, cublasSetMatrix,
    cublasGetMatrix, cublasGemmEx, cublasGemmBatchedEx, cublasGemmStridedBatchedEx;
#define __CUDALINT_BLAS(p)                                                                      \
    __cudalint_blas_call p##axpy, p##copy, p##dot, p##nrm2, p##scal, p##gemv, p##geam, p##gemm, \
        p##gemmBatched, p##gemmStridedBatched;
__CUDALINT_BLAS(cublasH)
__CUDALINT_BLAS(cublasS)
__CUDALINT_BLAS(cublasD)
__CUDALINT_BLAS(cublasC)
__CUDALINT_BLAS(cublasZ)
