__global__ void fill() {}

void work(int threads) {
    fill<<<1, threads>>>();
}
