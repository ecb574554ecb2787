#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "Volume.h"

static void Verify(cudaError_t result, const char* what)
{
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "[recon] %s: %s (%s)\n", what, cudaGetErrorString(result), cudaGetErrorName(result));
    exit(1);
}

__global__ void ToHounsfield(float* slice, unsigned count, float water)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        slice[i] = 1000.0f * (slice[i] - water) / water;
}

class DeviceVolume
{
public:
    explicit DeviceVolume(const VolumeInfo& info) : m_Info(info), m_Capacity(info.TotalBytes())
    {
        Verify(cudaMalloc(&m_Data, m_Capacity), "allocating the volume");
    }
    ~DeviceVolume() { cudaFree(m_Data); }

    float* Slice(uint32_t z) { return reinterpret_cast<float*>(m_Data + z * m_Info.SliceBytes()); }

    void SetSlab(uint32_t first, uint32_t count, const std::vector<float>& voxels)
    {
        assert((first + count) * m_Info.SliceBytes() <= m_Capacity);
        Verify(cudaMemcpy(Slice(first), voxels.data(), count * m_Info.SliceBytes(), cudaMemcpyHostToDevice),
               "uploading a slab");
    }

private:
    VolumeInfo m_Info;
    size_t m_Capacity;
    char* m_Data = nullptr;
};

int main(int argc, char** argv)
{
    VolumeInfo info;
    if (argc < 2 || !ReadHeader(argv[1], info))
    {
        fprintf(stderr, "usage: recon HEADER [PREVIEW_SLICES]\n");
        return 2;
    }
    const uint32_t preview = argc > 2 ? atoi(argv[2]) : 4;
    printf("%u x %u x %u, %.1f mm high\n", info.Columns, info.Rows, info.Slices, info.HeightMm());

    DeviceVolume volume(info);
    const unsigned perSlice = info.Columns * info.Rows;
    const std::vector<float> phantom(3 * size_t(perSlice), 0.019f);
    for (uint32_t z = 0; z < preview; z += 3)
        volume.SetSlab(z, preview - z < 3 ? preview - z : 3, phantom);

    ToHounsfield<<<(perSlice + 255) / 256, 256>>>(volume.Slice(preview / 2), perSlice, 0.019f);
    Verify(cudaDeviceSynchronize(), "converting the preview");
    printf("%u preview slices ready\n", preview);
    return 0;
}
