#include "textures.h"

#include "bytes.h"

/* The union of both descriptions starts at 8 with the address. The runtime's format takes 16 bytes more. */
enum { ADDRESS_AT = 8, FORMAT_AT = 16, DRIVER_SIZES_AT = 24, RUNTIME_SIZES_AT = 40, DESCRIPTION_SIZE = 64 };

/* A cudaChannelFormatDesc: the bits of four channels, then whether they are signed, unsigned or float. */
static void read_channels(Bytes format, TextureResource *resource) {
    enum { KIND_FLOAT = 2 };
    uint64_t bits = bytes_number(format, 0, 4), kind = bytes_number(format, 16, 4);
    unsigned count = 0;
    bool alike = true;
    for (size_t channel = 0; channel < 4; channel++) {
        uint64_t own = bytes_number(format, 4 * channel, 4);
        alike = alike && (own == 0 || (own == bits && count++ == channel));
    }
    resource->is_float = kind == KIND_FLOAT;
    if (alike && kind <= KIND_FLOAT && (bits == 16 || bits == 32 || (bits == 8 && !resource->is_float))) {
        resource->channel_bytes = (unsigned)bits / 8;
        resource->channels = count;
    }
}

/* A CUarray_format, then the number of channels. */
static void read_array_format(Bytes format, TextureResource *resource) {
    enum { HALF = 0x10, FLOAT = 0x20 };
    static const uint8_t sizes[] = {[1] = 1, 2, 4, [8] = 1, 2, 4, [HALF] = 2, [FLOAT] = 4};
    uint64_t kind = bytes_number(format, 0, 4);
    resource->is_float = kind == HALF || kind == FLOAT;
    resource->channel_bytes = kind < sizeof sizes ? sizes[kind] : 0;
    resource->channels = (unsigned)bytes_number(format, 4, 4);
}

TextureResource texture_resource_read(const void *description, bool of_driver) {
    Bytes all = {description, description ? DESCRIPTION_SIZE : 0};
    TextureResource resource = {.type = (int)bytes_number(all, 0, 4)};
    if (resource.type != RESOURCE_LINEAR && resource.type != RESOURCE_PITCHED) {
        return resource;
    }
    resource.address = bytes_number(all, ADDRESS_AT, 8);
    (of_driver ? read_array_format : read_channels)(bytes_from(all, FORMAT_AT), &resource);
    if (!resource.channel_bytes ||
        !(resource.channels == 1 || resource.channels == 2 || resource.channels == 4)) {
        resource.channel_bytes = resource.channels = 0;
    }
    Bytes sizes = bytes_from(all, of_driver ? DRIVER_SIZES_AT : RUNTIME_SIZES_AT);
    uint64_t element = (uint64_t)resource.channel_bytes * resource.channels;
    bool pitched = resource.type == RESOURCE_PITCHED;
    resource.pitch = bytes_number(sizes, pitched ? 16 : 0, 8);
    resource.width = pitched ? bytes_number(sizes, 0, 8) : element ? resource.pitch / element : 0;
    resource.height = pitched ? bytes_number(sizes, 8, 8) : 1;
    return resource;
}

BrokenLimit texture_resource_check(const TextureResource *resource) {
    if (resource->address % TEXTURE_ADDRESS_ALIGNMENT != 0) {
        return (BrokenLimit){LIMIT_ALIGNMENT, "texture address alignment",
                             resource->address % TEXTURE_ADDRESS_ALIGNMENT, TEXTURE_ADDRESS_ALIGNMENT};
    }
    if (resource->type == RESOURCE_PITCHED && resource->pitch % TEXTURE_PITCH_ALIGNMENT != 0) {
        return (BrokenLimit){LIMIT_ALIGNMENT, "texture pitch alignment", resource->pitch,
                             TEXTURE_PITCH_ALIGNMENT};
    }
    return (BrokenLimit){.kind = LIMIT_KEPT};
}
