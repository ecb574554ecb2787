#include "dense.h"
#include <fstream>
#include <string>
#include <vector>

int main(int argc, char **argv) {
  std::ifstream config(argc > 1 ? argv[1] : "net.cfg");
  std::string key;
  int batch = 0;
  std::vector<int> widths;
  config >> key >> batch >> key;
  for (int width; config >> width;) widths.push_back(width);
  if (batch < 1 || widths.size() < 2) {
    std::fprintf(stderr, "usage: classify CONFIG\n");
    return 2;
  }

  cublasHandle_t blas;
  BLAS_OK(cublasCreate(&blas));
  std::vector<Dense> layers;
  for (size_t i = 1; i < widths.size(); i++) layers.emplace_back(widths[i - 1], widths[i], batch);

  const float *x = device_zeros(widths.front() * batch);
  for (Dense &layer : layers) x = layer.forward(blas, x);
  CUDA_OK(cudaDeviceSynchronize());
  std::printf("classified %d samples into %d classes\n", batch, widths.back());
  BLAS_OK(cublasDestroy(blas));
}
