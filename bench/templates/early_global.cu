void reset_scratch(float *scratch, int count);
static struct Scratch {
    Scratch() {
        cudaMalloc(&memory, 256 * sizeof(float));
        reset_scratch(memory, 256);
    }
    float *memory = nullptr;
} scratch;
