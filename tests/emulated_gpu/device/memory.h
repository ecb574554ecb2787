/* Global memory as kernels see it: the model's allocations, and the mapped pages around them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A live allocation; zeroed for none. */
typedef struct MemoryExtent {
    uint64_t address, size;
    uint8_t *bytes;
    bool is_on_device;
} MemoryExtent;

/* driver/contents.c */
MemoryExtent device_memory_at(uint64_t address);
MemoryExtent device_memory_nearest(uint64_t address);

/* NULL unless all the bytes lie in one allocation. Accesses with the same hint tend to use the same one. */
uint8_t *device_memory_inside(uint64_t address, uint32_t size, uint32_t hint);
/* For an aligned access that is not inside one. NULL if hardware would fault. */
uint8_t *device_memory_beside(uint64_t address);
/* After an allocation may have been freed. */
void device_memory_forget_hints(void);
