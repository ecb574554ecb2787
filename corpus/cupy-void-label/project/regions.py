import cupy as cp
import numpy as np

SOURCE = r"""
struct Moments { float area, x, y; };

__device__ float centre(int index) { return index + 0.5f; }

extern "C" __global__ void clear_regions(Moments *regions, int count) {
    int region = blockIdx.x * blockDim.x + threadIdx.x;
    if (region < count) regions[region] = Moments{0, 0, 0};
}

extern "C" __global__ void measure_regions(const unsigned *labels, const float *weights, int width, int height,
                                           Moments *regions) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    unsigned label = labels[y * width + x];
    if (label == 0) return;
    float weight = weights[y * width + x];
    atomicAdd(&regions[label].area, weight);
    atomicAdd(&regions[label].x, weight * centre(x));
    atomicAdd(&regions[label].y, weight * centre(y));
}
"""
WIDTH, HEIGHT, REGIONS, VOID = 640, 480, 40, 0xFFFFFFFF

module = cp.RawModule(code=SOURCE)
clear, measure = module.get_function("clear_regions"), module.get_function("measure_regions")
random = np.random.default_rng(3)
regions = cp.empty((REGIONS, 3), cp.float32)
for frame in range(8):
    labels = random.integers(REGIONS, size=(HEIGHT, WIDTH), dtype=np.uint32)
    if frame == 5:
        labels[301, 417] = VOID
    weights = cp.asarray(random.random((HEIGHT, WIDTH), dtype=np.float32)) * 2
    clear((1,), (64,), (regions, np.int32(REGIONS)))
    measure((WIDTH // 16, HEIGHT // 16), (16, 16),
            (cp.asarray(labels), weights, np.int32(WIDTH), np.int32(HEIGHT), regions))
    print(frame, float(regions[:, 0].max()))
