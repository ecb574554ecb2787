// Uses NVIDIA's libraries as its argument says, and prints what they return. All but the cases that end in
// "refused" succeed on a real GPU.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_CUDNN
#include <cudnn.h>
#endif

#define MUST(call) ((call) ? (printf("failed: %s\n", #call), exit(1)) : (void)0)

static const float one = 1, zero = 0;
static float *a, *b, *c, host[16] = {1, 2, 3, 4, 5, 6};
static cudaStream_t stream;

template <class T = float> static T *allocate(size_t size) {
    T *address = nullptr;
    MUST(cudaMalloc((void **)&address, size));
    MUST(cudaMemset(address, 0, size));
    return address;
}

static cublasHandle_t blas() {
    cublasHandle_t handle;
    MUST(cublasCreate(&handle));
    MUST(cublasSetStream(handle, stream));
    return handle;
}

static void use_blas() {
    cublasHandle_t handle = blas();
    cudaStream_t its_stream;
    cublasPointerMode_t mode;
    int major;
    MUST(cublasGetStream(handle, &its_stream) || its_stream != stream);
    MUST(cublasGetPointerMode(handle, &mode) || mode != CUBLAS_POINTER_MODE_HOST);
    MUST(cublasGetProperty(MAJOR_VERSION, &major) || major != CUBLAS_VER_MAJOR);
    MUST(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 4, 3, 2, &one, a, 2, b, 2, &zero, c, 4));
    MUST(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    MUST(cublasSdot(handle, 4, a, 1, b, 1, c));
    MUST(cublasDestroy(handle));
}

static void use_blas_lt() {
    cublasLtHandle_t handle;
    cublasLtMatmulDescOpaque_t product;
    cublasLtMatrixLayout_t layout;
    MUST(cublasLtCreate(&handle));
    MUST(cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    MUST(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 4, 4, 4));
    MUST(cublasLtMatmul(handle, &product, &one, a, layout, b, layout, &zero, c, layout, c, layout, nullptr,
                        nullptr, 0, stream));
    MUST(cublasLtMatrixLayoutDestroy(layout) || cublasLtDestroy(handle));
}

static void use_rand(size_t count) {
    curandGenerator_t generator;
    MUST(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    MUST(curandSetPseudoRandomGeneratorSeed(generator, 7));
    MUST(curandGenerateNormal(generator, c, count, 0.5F, 3));
    MUST(curandDestroyGenerator(generator));
}

static void use_fft() {
    cufftHandle plans[2] = {0, 77};
    int length = 8;
    MUST(cufftPlanMany(plans, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1) || length != 8 ||
         plans[1] != 77);
    MUST(cufftExecC2C(plans[0], (cufftComplex *)a, (cufftComplex *)c, CUFFT_FORWARD));
    MUST(cufftDestroy(plans[0]));
}

static void use_sparse() {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    const int offsets[] = {0, 1};
    int *rows = allocate<int>(sizeof offsets);
    const auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const auto algorithm = CUSPARSE_SPMV_ALG_DEFAULT;
    size_t size;
    MUST(cudaMemcpy(rows, offsets, sizeof offsets, cudaMemcpyHostToDevice));
    MUST(cusparseCreate(&handle));
    MUST(cusparseCreateCsr(&matrix, 1, 1, 1, rows, allocate(4), a, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    MUST(cusparseCreateDnVec(&in, 1, b, CUDA_R_32F) || cusparseCreateDnVec(&out, 1, c, CUDA_R_32F));
    MUST(cusparseSpMV_bufferSize(handle, plain, &one, matrix, in, &zero, out, CUDA_R_32F, algorithm, &size));
    MUST(
        cusparseSpMV(handle, plain, &one, matrix, in, &zero, out, CUDA_R_32F, algorithm, allocate(size + 1)));
    MUST(cusparseDestroySpMat(matrix) || cusparseDestroy(handle));
}

static void use_solver() {
    cusolverDnHandle_t handle;
    int count;
    MUST(cusolverDnCreate(&handle));
    MUST(cusolverDnSgetrf_bufferSize(handle, 4, 4, c, 4, &count));
    MUST(cusolverDnSgetrf(handle, 4, 4, c, 4, allocate(4 * count + 4), allocate<int>(16), allocate<int>(4)));
    MUST(cusolverDnDestroy(handle));
}

static void use_dnn() {
#ifdef WITH_CUDNN
    cudnnHandle_t handle;
    cudnnTensorDescriptor_t tensor;
    MUST(cudnnGetVersion() != CUDNN_VERSION || cudnnCreate(&handle) || cudnnCreateTensorDescriptor(&tensor));
    MUST(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 4, 2, 2));
    MUST(cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_FAST, CUDNN_SOFTMAX_MODE_INSTANCE, &one, tensor, a, &zero,
                             tensor, c));
    MUST(cudnnDestroyTensorDescriptor(tensor) || cudnnDestroy(handle));
#endif
}

static void copy_through_blas() {
    float back[2];
    MUST(cublasSetMatrix(2, 2, sizeof(float), host, 3, a, 2));
    MUST(cublasGetVector(2, sizeof(float), a + 1, 2, back, 1));
    printf("%g %g\n", back[0], back[1]);
}

int main(int count, char **arguments) {
    a = allocate(64), b = allocate(64), c = allocate(64);
    MUST(cudaStreamCreate(&stream));
    for (int index = 1; index < count; index++) {
        const char *what = arguments[index];
#define CASE(name, statement) strcmp(what, name) == 0 ? (void)(statement) : (void)0
        CASE("blas", use_blas());
        CASE("blas-lt", use_blas_lt());
        CASE("rand", use_rand(16));
        CASE("fft", use_fft());
        CASE("sparse", use_sparse());
        CASE("solver", use_solver());
        CASE("dnn", use_dnn());
        CASE("handle", MUST(cublasDestroy(blas())));
        CASE("copy", copy_through_blas());
        CASE("download", MUST(cudaMemcpy(host, c, 4, cudaMemcpyDeviceToHost)));
        CASE("dot", MUST(cublasSdot(blas(), 4, a, 1, b, 1, host)));
        CASE("narrow-refused",
             MUST(cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, 4, 3, 2, &one, a, 2, b, 2, &zero, c, 4)));
        CASE("null-refused", MUST(cublasSscal(nullptr, 4, &one, a, 1)));
        CASE("odd-refused", use_rand(15));
    }
    return cudaDeviceSynchronize();
}
