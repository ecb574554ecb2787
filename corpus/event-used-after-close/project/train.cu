#include "lane.h"

__global__ void decayWeights(float *w, int n, float factor) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i < n) w[i] *= factor;
}

struct Trainer {
    Lane lane;
    float *weights = nullptr;
    int count = 0;

    void setUp(int n) {
        count = n;
        lane.open();
        HANDLE_ERROR(cudaMalloc((void **)&weights, n * sizeof(float)));
        HANDLE_ERROR(cudaMemsetAsync(weights, 0, n * sizeof(float), lane.stream));
    }

    void step(float rate) {
        decayWeights<<<(count + 255) / 256, 256, 0, lane.stream>>>(weights, count, 1.0f - rate);
        lane.mark();
    }

    void endEpoch(int epoch) {
        lane.wait();
        lane.close();
        printf("epoch %d finished\n", epoch);
    }

    void tearDown() {
        lane.close();
        HANDLE_ERROR(cudaFree(weights));
    }
};

static float learningRate(int epoch) { return 0.01f / (1 + epoch); }

int main(int argc, char **argv) {
    int epochs = argc > 1 ? atoi(argv[1]) : 1;
    int steps = argc > 2 ? atoi(argv[2]) : 10;

    Trainer trainer;
    trainer.setUp(50000);
    for (int epoch = 0; epoch < epochs; epoch++) {
        for (int s = 0; s < steps; s++) trainer.step(learningRate(epoch));
        trainer.endEpoch(epoch);
    }
    trainer.tearDown();
    return 0;
}
