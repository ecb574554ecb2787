__global__ void clear_scratch(float *scratch) {
    scratch[threadIdx.x] = 0;
}
void reset_scratch(float *scratch, int count) {
    clear_scratch<<<1, count>>>(scratch);
}
