/* A handle is a small number, so an argument that only has the same value is described too. */
#include "textures.h"

#include "../tally.h"
#include "driver.h"
#include "format.h"

#include <stdlib.h>

enum { RESOURCE_ARRAY, RESOURCE_LINEAR = 2, RESOURCE_PITCHED };
enum { IS_TEXTURE = 1, IS_SURFACE };
enum { ARRAY_LAYERED_OR_CUBE = 0x5, MEMORY_HOST = 1, MEMORY_ARRAY = 3, PITCH_ALIGNMENT = 512 };
static const uint64_t most_array_bytes = 1ULL << 30, first_array_address = 1ULL << 60;

/* As CUDA_RESOURCE_DESC. A linear one has its bytes in the place of the width. */
typedef struct DriverResource {
    int kind;
    union {
        void *array;
        uint64_t address;
    };
    unsigned format, channels;
    size_t width, height, pitch;
    uint64_t reserved[12];
} DriverResource;

/* As CUDA_TEXTURE_DESC. */
typedef struct TextureSampling {
    unsigned edges[3], filter, flags, others[21];
} TextureSampling;

/* As CUDA_ARRAY3D_DESCRIPTOR. */
typedef struct ArrayShape {
    size_t size[3];
    unsigned format, channels, flags;
} ArrayShape;

/* One side of CUDA_MEMCPY3D. */
typedef struct BoxSide {
    size_t start[4];
    int memory;
    void *host;
    uint64_t device;
    void *array, *reserved;
    size_t pitch, height;
} BoxSide;

static Tally handles;

void textures_note(uint64_t handle, bool is_surface) {
    tally_find(&handles, key_mix(0, handle))->times = is_surface ? IS_SURFACE : IS_TEXTURE;
}

static bool copy_array(void *array, const ArrayShape *shape, size_t row_bytes, size_t pitch,
                       TextureMemory *memory) {
    size_t height = shape->size[1] ? shape->size[1] : 1, depth = shape->size[2] ? shape->size[2] : 1;
    memory->size = pitch * height * depth;
    char *bytes = memory->size <= most_array_bytes ? calloc(memory->size + 1, 1) : NULL;
    struct {
        BoxSide from, to;
        size_t size[3];
    } box = {{.memory = MEMORY_ARRAY, .array = array},
             {.memory = MEMORY_HOST, .host = bytes, .pitch = pitch, .height = height},
             {row_bytes, height, depth}};
    if (bytes && snapshot_driver()->copy_box(&box) == 0) {
        memory->file = store_bytes((Bytes){bytes, memory->size});
    }
    free(bytes);
    return *memory->file.text;
}

static bool write_texture(Event *event, uint64_t handle, DriverResource resource, TextureMemory *memory) {
    TextureSampling sampling = {0};
    ArrayShape shape = {{resource.width, resource.height}, resource.format, resource.channels, 0};
    bool is_array = resource.kind == RESOURCE_ARRAY;
    if (snapshot_driver()->texture_sampling(&sampling, handle) != 0 ||
        (is_array ? snapshot_driver()->array_shape(&shape, resource.array) != 0
                  : resource.kind < RESOURCE_LINEAR)) {
        return false;
    }
    size_t texel_bytes = (size_t)snapshot_channel_bytes(shape.format) * shape.channels;
    if (!texel_bytes || shape.flags & ARRAY_LAYERED_OR_CUBE) {
        return false;
    }
    *memory = (TextureMemory){.address = is_array ? first_array_address + handle * most_array_bytes
                                                  : resource.address};
    if (is_array) {
        resource.pitch =
            (shape.size[0] * texel_bytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    } else if (resource.kind == RESOURCE_LINEAR) {
        resource.pitch = resource.width;
        shape.size[0] /= texel_bytes;
        shape.size[1] = 0;
    }
    if (is_array &&
        !copy_array(resource.array, &shape, shape.size[0] * texel_bytes, resource.pitch, memory)) {
        return false;
    }
    event_open(event, NULL, '{');
    event_number(event, "handle", (int64_t)handle);
    event_number(event, "address", (int64_t)memory->address);
    event_axes(event, "size",
               (uint32_t[]){(uint32_t)shape.size[0], (uint32_t)shape.size[1], (uint32_t)shape.size[2]});
    event_number(event, "pitch", (int64_t)resource.pitch);
    if (is_array) {
        event_literal(event, "array", "true");
    }
    event_number(event, "format", shape.format);
    event_number(event, "channels", shape.channels);
    event_axes(event, "edges", sampling.edges);
    event_number(event, "filter", sampling.filter);
    event_number(event, "flags", sampling.flags);
    event_close(event, '}');
    return true;
}

const char *textures_write(Event *event, Bytes parameters, TextureMemories *memories) {
    const char *obstacle = NULL;
    Tally seen = {0};
    event_open(event, "textures", '[');
    for (size_t at = 0; handles.used && at + sizeof(uint64_t) <= parameters.size; at += sizeof(uint64_t)) {
        uint64_t word = bytes_number(parameters, at, sizeof word),
                 kind = tally_find(&handles, key_mix(0, word))->times;
        DriverResource resource = {0};
        if (kind == IS_SURFACE) {
            obstacle = "a surface object";
        } else if (kind == IS_TEXTURE && tally_find(&seen, key_mix(0, word))->times++ == 0 &&
                   snapshot_driver()->texture_resource(&resource, word) == 0) {
            bool is_written = memories->count < MOST_TEXTURES &&
                              write_texture(event, word, resource, &memories->items[memories->count]);
            memories->count += is_written;
            obstacle = is_written ? obstacle : "a texture with layers, levels, a packed format or over 1 GiB";
        }
    }
    event_close(event, ']');
    free(seen.slots);
    return obstacle;
}
