/* Global memory: regions that never change, under layers of written pages. */
#pragma once

#include "analysis/emulation/machine/table.h"
#include "analysis/emulation/ptx/module.h"

#define DEVICE_HEAP_START (0x7dULL << 56)
#define DEVICE_HEAP_SIZE (8ULL << 20)

typedef struct DeviceRegion {
    uint64_t address, size;
    const uint8_t *bytes; /* NULL for zeros */
    const char *variable;
    bool is_freed;
    bool is_provided; /* the heap, or a variable as its module initialises it: no program has to fill it */
} DeviceRegion;

/* By address. */
typedef Array(DeviceRegion) DeviceRegions;

/* The launch's regions, the module's other variables, and the heap. Without `has_data`, only what is provided
 * holds anything. */
DeviceRegions device_regions(const SnapshotLaunch *launch, const DecodedModule *module, bool has_data);
const DeviceRegion *device_region_at(const DeviceRegions *regions, uint64_t address);
/* To the nearest that is not freed. */
uint64_t device_regions_distance(const DeviceRegions *regions, uint64_t address);

/* One layer. A zeroed one has no writes. Threads may share those below it. */
typedef struct GlobalMemory {
    const struct GlobalMemory *below;
    NumberTable pages;
    NumberTable heap_blocks; /* their sizes, by address */
    uint64_t heap_top, heap_used;
} GlobalMemory;

/* An access is aligned, of at most 8 bytes, and inside the region. Returns whether the value is known. */
bool global_memory_read(const GlobalMemory *memory, const DeviceRegion *region, uint64_t address, size_t size,
                        uint64_t *bits);
/* False if the layer is full. */
bool global_memory_write(GlobalMemory *memory, uint64_t address, size_t size, uint64_t bits, bool is_known);
/* The device's malloc and free. */
uint64_t global_memory_allocate(GlobalMemory *memory, uint64_t size);
void global_memory_release(GlobalMemory *memory, uint64_t address);
void global_memory_free(GlobalMemory *memory);
