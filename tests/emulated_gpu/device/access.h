/* Loads, stores and atomics, and the faults that hardware gives for them. */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

typedef struct MemoryAccess {
    ResidentBlock *block;
    DeviceThread *thread;
    const PtxInstruction *instruction;
    PtxSpace space; /* not generic */
    uint64_t address;
    uint32_t size;
    bool reads, writes;
} MemoryAccess;

void access_memory(ResidentBlock *block, DeviceThread *thread, const PtxInstruction *instruction);
/* The bytes at a generic address, for what the driver provides. NULL if they are not all there. */
const uint8_t *access_peek(ResidentBlock *block, DeviceThread *thread, uint64_t address, uint32_t size);
