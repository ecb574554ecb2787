/* Device memory has addresses that nothing maps, so the host faults on them as it does on a real GPU; its
 * contents lie elsewhere. Pinned and managed memory is the host's own.
 *
 * A kernel can reach any allocation through pointers that are stored on the device. So all that existed when
 * a kernel was skipped is stale until the host has overwritten the whole of it, and reading it is reported.
 */
#include "state.h"

#include <stdlib.h>

#define FIRST_DEVICE_ADDRESS ((uint64_t)0x2000 << 32)
enum { ALIGNMENT = 512 };

typedef struct Block {
    Memory kind;
    char *contents;
    void *to_free;
    bool of_module;
    bool zero;             /* its pages were never touched, and need not be to clear it */
    uint64_t fresh_at;     /* the count of skipped kernels at which its contents were last all true */
    bool holds_stale_copy; /* the only way for constant memory to be stale, as no kernel writes it */
} Block;

static struct {
    uint64_t used;
    uint64_t end, highest_end; /* of the highest device allocation: now, and ever */
    uint64_t skipped, skipped_at_wait;
    char *last_skipped;
} memory = {.end = FIRST_DEVICE_ADDRESS, .highest_end = FIRST_DEVICE_ADDRESS};

static uint64_t aligned(uint64_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool is_on_device(Memory kind) {
    return kind == MEMORY_DEVICE || kind == MEMORY_CONSTANT;
}

static uint64_t capacity(void) {
    return (uint64_t)gpu_device()->memory_gib << 30;
}

static Allocation *live_at(uint64_t address) {
    Allocation *allocation = ledger_find(recorder_allocations(), address);
    return allocation && !allocation->freed ? allocation : NULL;
}

static Block *enter_block(uint64_t address, size_t size, Memory kind, char *contents) {
    Block *block = gpu_new(sizeof *block);
    *block = (Block){.kind = kind, .zero = is_on_device(kind), .fresh_at = memory.skipped};
    block->contents = contents;
    Allocation *allocation = ledger_add(recorder_allocations(), address, size);
    allocation->owner = block;
    allocation->written = allocation->host_writes = !is_on_device(kind);
    return block;
}

static Status allocate(uint64_t *address, size_t size, Memory kind) {
    if (is_on_device(kind) && size > capacity() - memory.used) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    char *room = size < SIZE_MAX / 2 ? calloc(1, size + ALIGNMENT) : NULL;
    if (!room) {
        return gpu_unmodelled("this machine has too little memory to stand in for the device's");
    }
    char *contents = room + (aligned((uintptr_t)room) - (uintptr_t)room);
    *address = is_on_device(kind) ? memory.end : (uintptr_t)contents;
    if (is_on_device(kind)) {
        memory.end += aligned(size);
        memory.highest_end = memory.end > memory.highest_end ? memory.end : memory.highest_end;
        memory.used += size;
    }
    enter_block(*address, size, kind, contents)->to_free = room;
    return 0;
}

static void discard_block(Allocation *allocation) {
    Block *block = allocation->owner;
    if (is_on_device(block->kind)) {
        memory.used -= allocation->size;
        if (allocation->address + aligned(allocation->size) == memory.end) {
            memory.end = allocation->address;
        }
    }
    free(block->to_free);
    free(block);
    allocation->owner = NULL;
}

static void release(Allocation *allocation) {
    call_released(allocation);
    discard_block(allocation);
    ledger_release(recorder_allocations(), allocation->address);
}

/* Only the start of a large one, as a program may allocate more than this machine has. */
static void fill_fresh(const Allocation *allocation) {
    enum { MOST_FILLED = 64 << 20 };
    Block *block = allocation->owner;
    int byte = recorder_fill();
    if (byte > 0) {
        memset(block->contents, byte, allocation->size < MOST_FILLED ? allocation->size : MOST_FILLED);
        block->zero = false;
    }
}

Status memory_allocate(void *address, size_t size, Memory kind) {
    uint64_t found = 0;
    Status status = !address   ? CUDA_ERROR_INVALID_VALUE
                    : size > 0 ? THEN(capture_check_allocation(), allocate(&found, size, kind))
                               : 0;
    if (status == 0) {
        memcpy(address, &found, sizeof found);
    }
    if (found) {
        call_made(live_at(found));
        fill_fresh(live_at(found));
    }
    return status;
}

Status memory_allocate_pitched(void *address, size_t *pitch, size_t width, size_t height) {
    size_t size = 0;
    if (width > capacity() || __builtin_mul_overflow(aligned(width), height, &size)) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return THEN(GIVE(pitch, aligned(width)), memory_allocate(address, size, MEMORY_DEVICE));
}

Status memory_define(uint64_t *address, size_t size, Memory kind, Bytes initial) {
    Status status = allocate(address, size ? size : 1, kind);
    Allocation *allocation = status == 0 ? live_at(*address) : NULL;
    if (allocation) {
        Block *block = allocation->owner;
        memcpy(block->contents, initial.data, initial.size);
        block->of_module = allocation->written = true;
        block->zero = block->zero && initial.size == 0;
    }
    return status;
}

void memory_undefine(uint64_t address) {
    release(live_at(address));
}

Status memory_free(uint64_t address, bool pinned) {
    if (address == 0) {
        return 0;
    }
    Allocation *allocation = call_frees(address) ? live_at(address) : NULL;
    const Block *block = allocation ? allocation->owner : NULL;
    if (!block || block->of_module || !block->to_free || pinned != (block->kind == MEMORY_PINNED)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    release(allocation);
    return 0;
}

static bool is_live(Allocation *allocation) {
    return !allocation->freed;
}

Status memory_register(uint64_t address, size_t size) {
    if (address == 0 || size == 0 || size > UINT64_MAX - address) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    const Allocation *other = ledger_search(recorder_allocations(), address, address + size, is_live);
    if (other) {
        return ((Block *)other->owner)->to_free ? CUDA_ERROR_INVALID_VALUE
                                                : CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    }
    enter_block(address, size, MEMORY_PINNED, (char *)address);
    call_made(live_at(address));
    return 0;
}

Status memory_unregister(uint64_t address) {
    Allocation *allocation = live_at(address);
    if (!allocation || ((Block *)allocation->owner)->to_free) {
        return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    }
    release(allocation);
    return 0;
}

Memory memory_kind(uint64_t address) {
    const Allocation *allocation = live_at(address);
    return allocation ? ((Block *)allocation->owner)->kind : MEMORY_NONE;
}

Status memory_range(uint64_t address, void *start, size_t *size) {
    const Allocation *allocation = live_at(address);
    if (!allocation) {
        return gpu_unmodelled("the range of what is no allocation");
    }
    (void)GIVE((uint64_t *)start, allocation->address);
    (void)GIVE(size, allocation->size);
    return 0;
}

Status memory_map(void *mapped, uint64_t address) {
    if (!mapped || memory_kind(address) != MEMORY_PINNED) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    memcpy(mapped, &address, sizeof address);
    return 0;
}

static char *contents_at(const Allocation *allocation, uint64_t address) {
    return allocation ? ((Block *)allocation->owner)->contents + (address - allocation->address)
                      : (char *)address;
}

static bool is_stale(const Allocation *allocation) {
    const Block *block = allocation ? allocation->owner : NULL;
    return block &&
           (block->kind == MEMORY_CONSTANT ? block->holds_stale_copy : block->fresh_at < memory.skipped);
}

static void note_written(Allocation *allocation, size_t size, bool stale) {
    if (allocation) {
        Block *block = allocation->owner;
        allocation->written = true;
        block->zero = false;
        block->holds_stale_copy = stale || (block->holds_stale_copy && size < allocation->size);
        block->fresh_at = stale ? 0 : size == allocation->size ? memory.skipped : block->fresh_at;
    }
}

bool memory_is_on_device(uint64_t address) {
    return address >= FIRST_DEVICE_ADDRESS && address - FIRST_DEVICE_ADDRESS < 4 * capacity();
}

/* A pointer that was freed, or lies between allocations, is still no address of the host. */
static bool must_be_allocated(uint64_t address, bool named_as_device) {
    return named_as_device || memory_is_on_device(address);
}

Status memory_copy(uint64_t to, uint64_t from, size_t size, Direction direction) {
    if (size == 0) {
        return 0;
    }
    bool to_device = direction == HOST_TO_DEVICE || direction == DEVICE_TO_DEVICE;
    bool from_device = direction == DEVICE_TO_HOST || direction == DEVICE_TO_DEVICE;
    bool writable = call_accesses(GIVEN_DESTINATION, to, size, must_be_allocated(to, to_device));
    if (!call_accesses(GIVEN_SOURCE, from, size, must_be_allocated(from, from_device)) || !writable) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (capture_is_under_way()) {
        return THEN(capture_access(to, true), capture_access(from, false));
    }
    Allocation *target = live_at(to);
    const Allocation *source = live_at(from);
    bool stale = is_stale(source) && memory_kind(from) != MEMORY_PINNED;
    if (stale && !is_on_device(memory_kind(to))) {
        call_stale(memory.last_skipped);
    }
    memmove(contents_at(target, to), contents_at(source, from), size);
    note_written(target, size, stale);
    return 0;
}

Status memory_fill(uint64_t to, uint32_t value, size_t width, size_t count) {
    if (count == 0) {
        return 0;
    }
    size_t size = count < SIZE_MAX / width ? count * width : SIZE_MAX;
    Allocation *target =
        call_accesses(GIVEN_DESTINATION, to, size, true) && to % width == 0 ? live_at(to) : NULL;
    if (!target) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (capture_is_under_way()) {
        return capture_access(to, true);
    }
    Block *block = target->owner;
    bool stays_zero = block->zero && value == 0;
    char *contents = contents_at(target, to);
    if (!stays_zero && width == 1) {
        memset(contents, (int)value, size);
    }
    for (size_t at = 0; !stays_zero && width > 1 && at < size; at += width) {
        memcpy(contents + at, &value, width);
    }
    note_written(target, size, false);
    block->zero = stays_zero;
    return 0;
}

Status memory_usage(size_t *available, size_t *total) {
    (void)GIVE(available, capacity() - memory.used);
    (void)GIVE(total, capacity());
    return 0;
}

void memory_note_written(uint64_t address) {
    Allocation *allocation = live_at(address);
    if (allocation) {
        allocation->written = true;
        call_has_written(address);
    }
}

void memory_skip_kernel(const char *name) {
    memory.skipped++;
    if (!memory.last_skipped || strcmp(memory.last_skipped, name) != 0) {
        free(memory.last_skipped);
        memory.last_skipped = gpu_copy_text(bytes_of(name));
    }
}

static bool is_stale_on_host(Allocation *allocation) {
    return is_stale(allocation) && !is_on_device(((Block *)allocation->owner)->kind);
}

/* The device's addresses are passed over, or each wait would cost as much as there are allocations. */
void memory_wait(void) {
    const Ledger *ledger = recorder_allocations();
    if (memory.skipped_at_wait < memory.skipped &&
        (ledger_search(ledger, 0, FIRST_DEVICE_ADDRESS, is_stale_on_host) ||
         ledger_search(ledger, memory.highest_end, UINT64_MAX, is_stale_on_host))) {
        call_stale(memory.last_skipped);
    }
    memory.skipped_at_wait = memory.skipped;
}

static bool discard_unless_of_module(Allocation *allocation) {
    if (!allocation->freed && !((Block *)allocation->owner)->of_module) {
        call_released(allocation);
        discard_block(allocation);
        allocation->freed = true;
    }
    return false;
}

static bool extend_end(Allocation *allocation) {
    if (!allocation->freed) {
        memory.end = allocation->address + aligned(allocation->size);
    }
    return false;
}

void memory_reset(void) {
    ledger_search(recorder_allocations(), 0, UINT64_MAX, discard_unless_of_module);
    memory.end = FIRST_DEVICE_ADDRESS;
    ledger_search(recorder_allocations(), FIRST_DEVICE_ADDRESS, memory.highest_end, extend_end);
}
