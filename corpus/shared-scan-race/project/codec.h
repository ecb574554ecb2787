#pragma once
#include <cstdint>
#include "device.h"

// A column holds the differences between neighbouring readings, zigzag-coded in a byte each.
std::vector<uint8_t> encode(const std::vector<int> &readings);
void decode(const DeviceArray<uint8_t> &column, DeviceArray<int> &readings);
void prefix_sum(DeviceArray<int> &values);
