#include "analysis/emulation/machine/global_memory.h"

#define PAGE_BYTES 64
#define MOST_PAGES (1 << 21)
/* Addresses on the heap are not used again, so it spans more than it holds. */
#define HEAP_SPAN (1ULL << 40)

/* The masks have a bit for each byte. */
typedef struct WrittenPage {
    uint64_t written, unknown;
    uint8_t bytes[PAGE_BYTES];
} WrittenPage;

static int compare_regions(const void *left, const void *right) {
    const DeviceRegion *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

DeviceRegions device_regions(const SnapshotLaunch *launch, const DecodedModule *module, bool has_data) {
    DeviceRegions regions = {0};
    array_each (region, &launch->regions) {
        array_push(&regions, (DeviceRegion){region->address, region->size, has_data ? region->bytes : NULL,
                                            region->variable, !region->bytes, false});
    }
    array_each (each, &module->variables) {
        const PtxSymbol *variable = *each;
        DeviceRegion own = {variable->address, variable->size, variable->bytes, variable->name, false, true};
        DeviceRegion *taken = NULL;
        array_each (region, &regions) {
            taken = region->address == own.address ? region : taken;
        }
        if (!taken) {
            array_push(&regions, own);
        } else if (variable->is_pristine) {
            *taken = own;
        }
    }
    array_push(&regions,
               (DeviceRegion){.address = DEVICE_HEAP_START, .size = HEAP_SPAN, .is_provided = true});
    array_sort(&regions, compare_regions);
    return regions;
}

const DeviceRegion *device_region_at(const DeviceRegions *regions, uint64_t address) {
    const DeviceRegion *region = regions->items;
    for (size_t count = regions->count; count > 1; count -= count / 2) {
        region += region[count / 2].address <= address ? count / 2 : 0;
    }
    return address - region->address < region->size ? region : NULL;
}

uint64_t device_regions_distance(const DeviceRegions *regions, uint64_t address) {
    uint64_t least = UINT64_MAX;
    array_each (region, regions) {
        uint64_t end = region->address + region->size;
        uint64_t distance = address < region->address ? region->address - address
                            : address < end           ? 0
                                                      : address - end;
        least = !region->is_freed && distance < least ? distance : least;
    }
    return least;
}

bool global_memory_read(const GlobalMemory *memory, const DeviceRegion *region, uint64_t address, size_t size,
                        uint64_t *bits) {
    uint8_t bytes[8] = {0};
    size_t at = address % PAGE_BYTES;
    unsigned wanted = (1U << size) - 1;
    bool is_known = true;
    if (region->bytes) {
        memcpy(bytes, region->bytes + (address - region->address), size);
    }
    for (; memory && wanted; memory = memory->below) {
        const WrittenPage *page = (const WrittenPage *)number_table_get(&memory->pages, address / PAGE_BYTES);
        unsigned found = page ? page->written >> at & wanted : 0;
        for (size_t i = 0; found >> i; i++) {
            bytes[i] = found >> i & 1 ? page->bytes[at + i] : bytes[i];
        }
        is_known &= !found || !(page->unknown >> at & found);
        wanted &= ~found;
    }
    memcpy(bits, bytes, sizeof bytes);
    return is_known;
}

bool global_memory_write(GlobalMemory *memory, uint64_t address, size_t size, uint64_t bits, bool is_known) {
    WrittenPage *page = (WrittenPage *)number_table_get(&memory->pages, address / PAGE_BYTES);
    if (!page) {
        if (memory->pages.count >= MOST_PAGES) {
            return false;
        }
        page = memory_new(sizeof *page);
        number_table_put(&memory->pages, address / PAGE_BYTES, (uintptr_t)page);
    }
    uint64_t mask = ((1ULL << size) - 1) << address % PAGE_BYTES;
    memcpy(page->bytes + address % PAGE_BYTES, &bits, size);
    page->written |= mask;
    page->unknown = is_known ? page->unknown & ~mask : page->unknown | mask;
    return true;
}

uint64_t global_memory_allocate(GlobalMemory *memory, uint64_t size) {
    if (size > DEVICE_HEAP_SIZE) {
        return 0;
    }
    size = (size + 31) & ~15ULL;
    if (memory->heap_used + size > DEVICE_HEAP_SIZE || memory->heap_top + size > HEAP_SPAN ||
        memory->heap_blocks.count >= MOST_PAGES) {
        return 0;
    }
    uint64_t address = DEVICE_HEAP_START + memory->heap_top;
    memory->heap_top += size;
    memory->heap_used += size;
    number_table_put(&memory->heap_blocks, address, size);
    return address;
}

void global_memory_release(GlobalMemory *memory, uint64_t address) {
    uint64_t size = number_table_get(&memory->heap_blocks, address);
    if (size) {
        memory->heap_used -= size;
        number_table_put(&memory->heap_blocks, address, 0);
    }
}

void global_memory_free(GlobalMemory *memory) {
    for (size_t i = 0; i < memory->pages.capacity; i++) {
        free((void *)memory->pages.slots[i].value);
    }
    number_table_free(&memory->pages);
    number_table_free(&memory->heap_blocks);
    *memory = (GlobalMemory){0};
}
