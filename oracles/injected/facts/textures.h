/* Texture resources in linear memory. The model refuses one by this rule, and the probe explains a real
 * refusal by it, so both name the same reason. */
#pragma once

#include "limits.h"

#include <stdbool.h>

/* cudaDeviceProp's textureAlignment and texturePitchAlignment. */
enum { TEXTURE_ADDRESS_ALIGNMENT = 512, TEXTURE_PITCH_ALIGNMENT = 32 };
/* As cudaResourceType and CUresourcetype. */
enum { RESOURCE_LINEAR = 2, RESOURCE_PITCHED = 3 };

/* A linear resource is one row. Of any other type, only the type is read. */
typedef struct TextureResource {
    int type;
    uint64_t address, width, height, pitch;
    unsigned channel_bytes, channels; /* 0 unless the format is 1, 2 or 4 like channels of a plain kind */
    bool is_float;
} TextureResource;

/* Reads a cudaResourceDesc, or the driver's CUDA_RESOURCE_DESC. */
TextureResource texture_resource_read(const void *description, bool of_driver);
/* The first alignment that it breaks. The value of an address is what is left over by the alignment. */
BrokenLimit texture_resource_check(const TextureResource *resource);
