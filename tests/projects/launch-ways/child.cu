#include <sys/wait.h>
#include <unistd.h>
#include "common.cuh"

__global__ void gather(const int *slots, float *values) { values[threadIdx.x] = values[slots[threadIdx.x]]; }

int work(bool is_faulty) {
    int *slots = zeros<int>(32);
    float *values = zeros<float>(32);
    if (is_faulty) plan<<<1, 32>>>(slots);
    gather<<<1, 32>>>(slots, values);
    return finish(values);
}

int main() {
    int failures = 0, status;
    for (int rank = 0; rank < 3; rank++) {
        if (!fork()) return work(rank == 1);
    }
    while (wait(&status) > 0) failures += status != 0;
    return failures;
}
