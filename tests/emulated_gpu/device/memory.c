#include "tests/emulated_gpu/device/memory.h"

#include "analysis/emulation/machine/table.h"
#include "base/array.h"

/* The driver maps whole pages. The host's are small, and its heap lies right beside them. */
enum { DEVICE_PAGE = 2 << 20, HOST_MARGIN = 512, SPARE_PAGE = 4096 };

static MemoryExtent hints[256];
static NumberTable spare_pages;

uint8_t *device_memory_inside(uint64_t address, uint32_t size, uint32_t hint) {
    MemoryExtent *extent = &hints[hint % COUNT_OF(hints)];
    if (address - extent->address >= extent->size) {
        *extent = device_memory_at(address);
    }
    uint64_t offset = address - extent->address;
    return offset < extent->size && size <= extent->size - offset ? extent->bytes + offset : NULL;
}

uint8_t *device_memory_beside(uint64_t address) {
    MemoryExtent nearest = device_memory_nearest(address);
    uint64_t margin = nearest.is_on_device ? DEVICE_PAGE : HOST_MARGIN;
    if (!nearest.size || address - (nearest.address - margin) >= nearest.size + 2 * margin) {
        return NULL;
    }
    uint8_t *page = (uint8_t *)number_table_get(&spare_pages, address / SPARE_PAGE);
    if (!page) {
        page = memory_new(SPARE_PAGE);
        number_table_put(&spare_pages, address / SPARE_PAGE, (uintptr_t)page);
    }
    return page + address % SPARE_PAGE;
}

void device_memory_forget_hints(void) {
    memset(hints, 0, sizeof hints);
}
