// scripts/fuzz.sh compiles this into seeds for the fat binary and PTX fuzzers.
__global__ void fill(int *values) { values[threadIdx.x] = 1; }
