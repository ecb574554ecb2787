#include <random>
#include "codec.h"

static std::vector<int> random_walk(int count, unsigned seed) {
  std::mt19937 rng(seed);
  std::vector<int> readings(count);
  int level = 0;
  for (int &reading : readings) reading = level += int(rng() % 101) - 50;
  return readings;
}

int main() {
  const int count = 1000000;
  std::vector<int> original = random_walk(count, 7);
  DeviceArray<uint8_t> column(encode(original));
  DeviceArray<int> readings(count);
  decode(column, readings);

  std::vector<int> decoded = readings.download();
  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += decoded[i] != original[i];
  if (wrong) {
    std::printf("round trip FAILED: %d of %d readings differ\n", wrong, count);
    return 1;
  }
  std::printf("round trip ok: %d readings\n", count);
}
