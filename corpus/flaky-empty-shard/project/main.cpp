#include <cstdio>
#include <random>
#include <vector>

#include "embedding.h"

constexpr int kShards = 4, kRowsPerShard = 256, kWidth = 32, kBatch = 8;

int main() {
  std::mt19937 generator{std::random_device{}()};
  std::vector<int> batch[kShards];
  for (int i = 0; i < kBatch; ++i) {
    const int row = generator() % (kShards * kRowsPerShard);
    batch[row % kShards].push_back(row / kShards);
  }

  for (const std::vector<int> &rows : batch) {
    Shard shard(kRowsPerShard, kWidth);
    shard.decay(rows, 0.99f);
  }
  std::printf("decayed %d rows\n", kBatch);
  return 0;
}
