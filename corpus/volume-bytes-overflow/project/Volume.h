#pragma once
#include <cstdint>
#include <fstream>
#include <string>

struct VolumeInfo
{
    uint32_t Columns = 0, Rows = 0, Slices = 0;
    float SpacingMm = 1.0f;

    size_t SliceBytes() const { return sizeof(float) * Columns * Rows; }
    float HeightMm() const { return Slices * SpacingMm; }

    size_t TotalBytes() const
    {
        const uint32_t bytesPerVoxel = sizeof(float);
        return Columns * Rows * Slices * bytesPerVoxel;
    }
};

inline bool ReadHeader(const std::string& path, VolumeInfo& info)
{
    std::ifstream file(path);
    std::string key;
    while (file >> key)
    {
        if (key == "Columns") file >> info.Columns;
        else if (key == "Rows") file >> info.Rows;
        else if (key == "Slices") file >> info.Slices;
        else if (key == "SpacingMm") file >> info.SpacingMm;
    }
    return info.Columns && info.Rows && info.Slices;
}
