#include "tests/emulated_gpu/tools/initcheck.h"

#include "oracles/injected/model/driver/state.h"
#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/driver/wrap.h"
#include "tests/emulated_gpu/tools/findings.h"

#include <inttypes.h>

/* For each allocation, by its address: a byte for each of its own, which is 1 once that is written. */
static NumberTable shadows;

/* NULL if the address is not watched. */
static uint8_t *shadow_at(uint64_t address) {
    MemoryExtent extent = findings_tool() == TOOL_INITCHECK ? device_memory_at(address) : (MemoryExtent){0};
    uint8_t *shadow = extent.size ? (uint8_t *)number_table_get(&shadows, extent.address) : NULL;
    return shadow ? shadow + (address - extent.address) : NULL;
}

static void set_shadow(uint64_t address, uint8_t *shadow) {
    free((void *)number_table_get(&shadows, address));
    number_table_put(&shadows, address, (uintptr_t)shadow);
}

static void note_written(uint64_t address, size_t size) {
    uint8_t *shadow = shadow_at(address);
    if (shadow) {
        memset(shadow, 1, size);
    }
}

void initcheck_access(const MemoryAccess *access) {
    uint8_t *shadow = shadow_at(access->address);
    if (!shadow) {
        return;
    }
    if (access->reads && access->block->grid->is_checked && !findings_are_enough() &&
        memchr(shadow, 0, access->size)) {
        char *headline = string_format("Uninitialized __global__ memory read of size %u bytes", access->size),
             *details = string_format("    Address 0x%" PRIx64 "\n", access->address);
        findings_print_at(access->block, access->thread, access->instruction, headline, details);
        free(details);
        free(headline);
    }
    if (access->writes) {
        memset(shadow, 1, access->size);
    }
}

static void check_source(uint64_t address, size_t size) {
    const uint8_t *shadow = shadow_at(address), *unwritten = shadow ? memchr(shadow, 0, size) : NULL;
    if (unwritten) {
        char *text =
            string_format("Host API memory access error at host access to 0x%" PRIx64 " of size %zu bytes\n"
                          "    Uninitialized access at 0x%" PRIx64 " on access by cudaMemcpy source\n",
                          address, size, address + (uint64_t)(unwritten - shadow));
        findings_print(text, true);
        free(text);
    }
}

WRAPPER(Status, memory_allocate, void *address, size_t size, Memory kind) {
    Status status = __real_memory_allocate(address, size, kind);
    if (status == 0 && size && kind == MEMORY_DEVICE && findings_tool() == TOOL_INITCHECK) {
        set_shadow(*(uint64_t *)address, memory_new(size));
    }
    return status;
}

WRAPPER(Status, memory_free, uint64_t address, bool pinned) {
    Status status = __real_memory_free(address, pinned);
    if (status == 0 && address && findings_tool() == TOOL_INITCHECK) {
        set_shadow(address, NULL);
    }
    return status;
}

WRAPPER(Status, memory_copy, uint64_t to, uint64_t from, size_t size, Direction direction) {
    Status status = __real_memory_copy(to, from, size, direction);
    if (status == 0) {
        check_source(from, size);
        note_written(to, size);
    }
    return status;
}

WRAPPER(Status, memory_fill, uint64_t to, uint32_t value, size_t width, size_t count) {
    Status status = __real_memory_fill(to, value, width, count);
    if (status == 0) {
        note_written(to, width * count);
    }
    return status;
}
