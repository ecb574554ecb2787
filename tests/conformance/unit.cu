// One kernel and one variable, compiled several times for different targets under the name UNIT.
namespace UNIT {

__device__ int variable;
__global__ void kernel() {
    variable = 1;
}

cudaError_t use(char how) {
    int one = 1;
    cudaFuncAttributes attributes;
    if (how == 'l') {
        kernel<<<1, 1>>>();
        return cudaGetLastError();
    }
    return how == 's' ? cudaMemcpyToSymbol(variable, &one, sizeof one)
                      : cudaFuncGetAttributes(&attributes, kernel);
}

} // namespace UNIT
