#include <cstdio>
#include <cstdlib>

#include "rose.hpp"

#define CU(call)                                                              \
    if (cudaError_t problem = (call))                                         \
    {                                                                         \
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(problem));      \
        return 1;                                                             \
    }

__global__ void turbineYield(const float *rose, int sectors, float *yield, int turbines)
{
    const int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= turbines)
        return;
    float total = 0.0f;
    for (int s = 0; s < sectors; ++s)
        total += rose[s] * (s == t % sectors ? 0.7f : 1.0f);
    yield[t] = total;
}

static int readObservations(const char *path, WindRose &rose)
{
    std::FILE *file = std::fopen(path, "r");
    if (!file)
        return 0;
    char line[128];
    int count = 0;
    while (std::fgets(line, sizeof line, file))
    {
        int bearing;
        float speed;
        if (std::sscanf(line, "%d %f", &bearing, &speed) != 2)
            continue;
        rose.add(rose.sectorOf(bearing), speed);
        ++count;
    }
    std::fclose(file);
    return count;
}

int main(int argc, char **argv)
{
    const int turbines = argc > 2 ? std::atoi(argv[2]) : 20;
    WindRose rose(12);

    float *dRose, *dYield;
    CU(cudaMalloc(&dRose, rose.sectors() * sizeof(float)));
    CU(cudaMalloc(&dYield, turbines * sizeof(float)));

    const int observations = readObservations(argc > 1 ? argv[1] : "wind.txt", rose);
    CU(cudaMemcpy(dRose, rose.data(), rose.sectors() * sizeof(float), cudaMemcpyHostToDevice));
    turbineYield<<<(turbines + 31) / 32, 32>>>(dRose, rose.sectors(), dYield, turbines);
    CU(cudaDeviceSynchronize());
    std::printf("%d observations, %d turbines\n", observations, turbines);

    CU(cudaFree(dYield));
    CU(cudaFree(dRose));
    return 0;
}
