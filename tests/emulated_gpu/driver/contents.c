/* The model's memory, and a way to its bytes, which that file keeps to itself. */
#include "oracles/injected/model/driver/memory.c" // NOLINT(bugprone-suspicious-include)

#include "tests/emulated_gpu/device/memory.h"

static MemoryExtent extent_of(const Allocation *allocation) {
    Block *block = allocation ? allocation->owner : NULL;
    if (!block) {
        return (MemoryExtent){0};
    }
    block->zero = false; /* a kernel may write it */
    return (MemoryExtent){allocation->address, allocation->size, (uint8_t *)block->contents,
                          is_on_device(block->kind)};
}

MemoryExtent device_memory_at(uint64_t address) {
    return extent_of(live_at(address));
}

MemoryExtent device_memory_nearest(uint64_t address) {
    const Ledger *ledger = recorder_allocations();
    const Allocation *above = ledger_search(ledger, address, UINT64_MAX, is_live),
                     *below = ledger_below(ledger, address);
    while (below && below->freed) {
        below = ledger_below(ledger, below->address);
    }
    bool is_below =
        below && (!above || (above->address > address &&
                             address - (below->address + below->size) < above->address - address));
    return extent_of(is_below ? below : above);
}
