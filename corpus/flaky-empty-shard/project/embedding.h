#pragma once
#include <vector>

// One slice of an embedding table, on the GPU.
class Shard {
 public:
  Shard(int rows, int width);
  Shard(const Shard &) = delete;
  ~Shard();
  void decay(const std::vector<int> &rows, float factor);

 private:
  float *weights_ = nullptr;
  int *picked_ = nullptr;
  int width_;
};
