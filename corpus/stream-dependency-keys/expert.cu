// nvcc -arch=sm_90 expert.cu -o expert
__managed__ unsigned key, word;
__global__ void derive_keys(unsigned h) {
  for (int r = 0; r < 1000000; ++r) h = (h ^ h >> 15) * 0x2c1b3c6d;
  key = h;
}
__global__ void encrypt() { word = key; }
int main() {
  cudaStream_t key_stream, data_stream;
  cudaEvent_t keys_ready;
  cudaStreamCreate(&key_stream);
  cudaStreamCreate(&data_stream);
  cudaEventCreate(&keys_ready);
  // Twice: the first launch of a kernel loads it, which may synchronize.
  for (int epoch = 1; epoch < 3; ++epoch) {
    derive_keys<<<1, 1, 0, key_stream>>>(epoch);
    cudaEventRecord(keys_ready, key_stream);
    encrypt<<<1, 1, 0, data_stream>>>();
    cudaDeviceSynchronize();
  }
  return word != key;
}
