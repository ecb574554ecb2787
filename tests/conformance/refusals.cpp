/* Prints the statuses of calls that NVIDIA's libraries judge before they touch a GPU. */
#include <cublas_v2.h>
#include <cusparse.h>
#include <stdio.h>
#ifdef WITH_CUDNN
#include <cudnn.h>
#endif

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

static float one = 1, *const data = (float *)4096;

static void blas(cublasHandle_t handle) {
    const cublasOperation_t n = CUBLAS_OP_N, t = CUBLAS_OP_T;
    SHOW(cublasSgemm(handle, n, n, 4, 3, 2, &one, data, 3, data, 2, &one, data, 4));
    SHOW(cublasSgemm(handle, t, n, 2, 3, 4, &one, data, 3, data, 4, &one, data, 2));
    SHOW(cublasSgemm(handle, n, t, 4, 3, 2, &one, data, 4, data, 2, &one, data, 4));
    SHOW(cublasSgemm(handle, n, n, 4, 3, 2, &one, data, 4, data, 2, &one, data, 3));
    SHOW(cublasSgemm(handle, n, n, 4, -3, 2, &one, data, 4, data, 2, &one, data, 4));
    SHOW(
        cublasSgemmStridedBatched(handle, n, n, 4, 3, 2, &one, data, 3, 8, data, 2, 6, &one, data, 4, 12, 2));
}

/* With an argument, it also makes a handle, for which the real cuBLAS needs a GPU. */
int main(int count, char **words) {
    (void)words;
    cublasHandle_t handle = NULL;
    blas(handle);
    if (count > 1) {
        SHOW(cublasCreate(&handle));
        blas(handle);
    }

    cusparseSpMatDescr_t matrix;
    const cusparseIndexType_t index = CUSPARSE_INDEX_32I;
    const cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    SHOW(cusparseCreateCsr(&matrix, 2, 3, 6, data, data, data, index, index, base, CUDA_R_32F));
    SHOW(cusparseCreateCsr(&matrix, 2, 3, 7, data, data, data, index, index, base, CUDA_R_32F));
    SHOW(cusparseCreateCsc(&matrix, 2, 3, 7, data, data, data, index, index, base, CUDA_R_32F));
    SHOW(cusparseCreateCoo(&matrix, 2, 3, 7, data, data, data, index, base, CUDA_R_32F));
    SHOW(cusparseCreateCoo(&matrix, -2, 3, 1, data, data, data, index, base, CUDA_R_32F));
#ifdef WITH_CUDNN
    cudnnTensorDescriptor_t tensor;
    cudnnFilterDescriptor_t filter;
    SHOW(cudnnCreateTensorDescriptor(&tensor) || cudnnCreateFilterDescriptor(&filter));
    SHOW(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 3, 0, 8));
    SHOW(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, -1, 3, 8, 8));
    SHOW(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 0, 3, 3, 3));
#endif
    return 0;
}
