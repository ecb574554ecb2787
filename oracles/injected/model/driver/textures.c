/* Texture objects over linear and pitched memory. The headers give the alignments, and an H100 refuses a bad
 * pitch as an invalid value. Whatever else is out of the ordinary may have an error of its own. */
#include "../../facts/textures.h"
#include "entry.h"

enum { FIRST_TEXTURE = 1 };
/* No device takes less. */
enum { MOST_LINEAR_ELEMENTS = 1 << 27, MOST_PITCHED_EXTENT = 65000, MOST_PITCH = 1000000 };

static Ledger textures;
static uint64_t textures_made;

/* How a cudaTextureDesc and a CUDA_TEXTURE_DESC start. `reading` is the read mode, or the driver's flags. */
typedef struct Sampling {
    unsigned address_modes[3], filter_mode, reading;
} Sampling;

static bool is_plain_sampling(const Sampling *sampling, const TextureResource *resource, Api api) {
    bool promotes = api == API_DRIVER ? !(sampling->reading & CU_TRSF_READ_AS_INTEGER) : sampling->reading;
    bool can_promote = !resource->is_float && resource->channel_bytes < 4;
    bool known =
        api == API_DRIVER
            ? !(sampling->reading & ~(unsigned)(CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES))
            : sampling->reading <= can_promote;
    for (size_t axis = 0; axis < 3; axis++) {
        known = known && sampling->address_modes[axis] <= CU_TR_ADDRESS_MODE_BORDER;
    }
    bool gives_floats = resource->is_float || (promotes && can_promote);
    return known && sampling->filter_mode <= gives_floats;
}

static bool has_plain_size(const TextureResource *resource) {
    bool pitched = resource->type == RESOURCE_PITCHED;
    uint64_t row = resource->width * resource->channels * resource->channel_bytes;
    const Allocation *allocation = ledger_find(recorder_allocations(), resource->address);
    return resource->width > 0 && resource->width <= (pitched ? MOST_PITCHED_EXTENT : MOST_LINEAR_ELEMENTS) &&
           resource->height > 0 && resource->height <= MOST_PITCHED_EXTENT &&
           (pitched ? row <= resource->pitch && resource->pitch <= MOST_PITCH : row == resource->pitch) &&
           (resource->height - 1) * resource->pitch + row <=
               allocation->size - (resource->address - allocation->address);
}

Status texture_create(Api api, void *texture, const void *description, const void *sampling,
                      const void *view) {
    call_structure(api == API_DRIVER ? STRUCTURE_DRIVER_RESOURCE : STRUCTURE_RESOURCE, description);
    call_structure(api == API_DRIVER ? STRUCTURE_DRIVER_SAMPLING : STRUCTURE_SAMPLING, sampling);
    TextureResource resource = texture_resource_read(description, api == API_DRIVER);
    Memory kind = memory_kind(resource.address);
    if (!texture || !sampling || view || !resource.channels ||
        (kind != MEMORY_DEVICE && kind != MEMORY_MANAGED) || !is_plain_sampling(sampling, &resource, api)) {
        return gpu_unmodelled("a texture that is not over device memory, with a plain format and sampling");
    }
    if (texture_resource_check(&resource).kind != LIMIT_KEPT) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (!has_plain_size(&resource)) {
        return gpu_unmodelled("the device may refuse a texture of this size");
    }
    uint64_t number = FIRST_TEXTURE + textures_made++;
    ledger_add(&textures, number, 1);
    memcpy(texture, &number, sizeof number);
    return 0;
}

Status texture_destroy(uint64_t texture) {
    const Allocation *entry = ledger_find(&textures, texture);
    if (!entry || entry->freed) {
        return gpu_unmodelled("the texture object was destroyed, or never created");
    }
    ledger_release(&textures, texture);
    return 0;
}

ENTRY_POINT(cuTexObjectCreate, CUtexObject *texture, const CUDA_RESOURCE_DESC *description,
            const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view) {
    return IN_CONTEXT(texture_create(API_DRIVER, texture, description, sampling, view));
}

ENTRY_POINT(cuTexObjectDestroy, CUtexObject texture) {
    return IN_CONTEXT(texture_destroy(texture));
}
