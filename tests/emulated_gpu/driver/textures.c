#include "tests/emulated_gpu/driver/textures.h"

#include "oracles/injected/facts/textures.h"
#include "oracles/injected/model/gpu.h"
#include "tests/emulated_gpu/driver/wrap.h"

#include <driver_types.h>
#include <texture_types.h>

static Array(TextureObject) textures;

const TextureObject *textures_find(CUtexObject handle) {
    array_each (texture, &textures) {
        if (texture->handle == handle) {
            return texture;
        }
    }
    return NULL;
}

static SnapshotTexture view_of(const TextureObject *texture) {
    TextureResource resource = texture_resource_read(&texture->resource, true);
    const CUDA_TEXTURE_DESC *sampling = &texture->sampling;
    bool is_signed = texture->resource.res.linear.format >= CU_AD_FORMAT_SIGNED_INT8;
    return (SnapshotTexture){
        .handle = texture->handle,
        .address = resource.address,
        .pitch = resource.pitch,
        .size = {(uint32_t)resource.width, resource.type == RESOURCE_PITCHED ? (uint32_t)resource.height : 0},
        .edges = {sampling->addressMode[0], sampling->addressMode[1], sampling->addressMode[2]},
        .kind = resource.is_float ? ELEMENT_FLOAT
                : is_signed       ? ELEMENT_SIGNED
                                  : ELEMENT_UNSIGNED,
        .channels = resource.channels,
        .channel_bytes = resource.channel_bytes,
        .is_filtered = sampling->filterMode == CU_TR_FILTER_MODE_LINEAR,
        .scales_values =
            !resource.is_float && resource.channel_bytes < 4 && !(sampling->flags & CU_TRSF_READ_AS_INTEGER),
        .scales_coordinates = sampling->flags & CU_TRSF_NORMALIZED_COORDINATES};
}

void textures_give(SnapshotLaunch *launch) {
    while (launch->textures.count < textures.count) {
        array_push(&launch->textures, view_of(&textures.items[launch->textures.count]));
    }
}

void textures_note(CUtexObject handle, const CUDA_RESOURCE_DESC *resource,
                   const CUDA_TEXTURE_DESC *sampling) {
    array_push(&textures, (TextureObject){handle, *resource, *sampling});
}

static CUarray_format format_of(const TextureResource *resource, bool is_signed) {
    if (resource->is_float) {
        return resource->channel_bytes == 2 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
    }
    return (is_signed ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8) + resource->channel_bytes / 2;
}

/* The probe learns of textures from the driver's call. */
static Status create_in_driver(CUtexObject *handle, const struct cudaResourceDesc *description,
                               const struct cudaTextureDesc *asked) {
    TextureResource read = texture_resource_read(description, false);
    CUDA_RESOURCE_DESC resource = {.resType = (CUresourcetype)read.type};
    resource.res.pitch2D.devPtr = read.address;
    resource.res.pitch2D.format =
        format_of(&read, description->res.linear.desc.f == cudaChannelFormatKindSigned);
    resource.res.pitch2D.numChannels = read.channels;
    if (read.type == RESOURCE_PITCHED) {
        resource.res.pitch2D.width = read.width;
        resource.res.pitch2D.height = read.height;
        resource.res.pitch2D.pitchInBytes = read.pitch;
    } else {
        resource.res.linear.sizeInBytes = read.pitch;
    }
    CUDA_TEXTURE_DESC sampling = {
        .filterMode = (CUfilter_mode)asked->filterMode,
        .flags = (asked->readMode == cudaReadModeElementType ? CU_TRSF_READ_AS_INTEGER : 0) |
                 (asked->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0)};
    memcpy(sampling.addressMode, asked->addressMode, sizeof sampling.addressMode);
    return (Status)cuTexObjectCreate(handle, &resource, &sampling, NULL);
}

/* Only a runtime calls this from another file. */
WRAPPER(Status, texture_create, Api api, void *texture, const void *description, const void *sampling,
        const void *view) {
    return description && sampling && !view
               ? create_in_driver(texture, description, sampling)
               : __real_texture_create(api, texture, description, sampling, view);
}
