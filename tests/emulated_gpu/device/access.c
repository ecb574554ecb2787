#include "tests/emulated_gpu/device/access.h"

#include "analysis/emulation/machine/arithmetic.h"
#include "tests/emulated_gpu/device/gaps.h"
#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/driver/wrap.h"
#include "tests/emulated_gpu/tools/initcheck.h"
#include "tests/emulated_gpu/tools/memcheck.h"
#include "tests/emulated_gpu/tools/racecheck.h"

#include <cuda.h>

/* Hardware may miss an overrun of shared or local memory below this. */
enum { FAR_SMALL = 256 << 10, MOST_BYTES = 64 };

static void resolve_space(MemoryAccess *access) {
    if (access->space == PTX_GENERIC) {
        uint64_t window = (access->address - PTX_WINDOW(0)) >> 32;
        access->space = window >= PTX_SHARED && window <= PTX_PARAM ? (PtxSpace)window : PTX_GLOBAL;
    }
    access->address = access->space >= PTX_SHARED ? (uint32_t)access->address : access->address;
}

static uint8_t *find_inside(const MemoryAccess *access) {
    const Grid *grid = access->block->grid;
    uint64_t address = access->address, end = address + access->size;
    switch (access->space) {
    case PTX_SHARED:
        return end <= grid->shared_size ? access->block->shared + address : NULL;
    case PTX_LOCAL:
        return end <= access->thread->stack.size ? access->thread->stack.bytes + address : NULL;
    case PTX_PARAM:
        return end <= grid->emulation.module->parameter_size ? grid->parameters + address : NULL;
    default:
        return device_memory_inside(address, access->size, access->instruction ? access->instruction->id : 0);
    }
}

static uint8_t *find_beside(const MemoryAccess *access) {
    static uint8_t nowhere[MOST_BYTES];
    if (access->space == PTX_GLOBAL) {
        return device_memory_beside(access->address);
    }
    bool is_missed = access->space == PTX_CONST || access->space == PTX_PARAM ||
                     access->address < FAR_SMALL + access->thread->stack.size;
    return is_missed ? memset(nowhere, 0, sizeof nowhere) : NULL;
}

/* NULL after a fault. */
static uint8_t *locate(MemoryAccess *access) {
    resolve_space(access);
    uint8_t *bytes = find_inside(access);
    bool is_misaligned = access->address & ((access->size & -access->size) - 1);
    int error = 0;
    if (access->space == PTX_LOCAL && access->instruction->operation == OP_ATOM) {
        error = CUDA_ERROR_INVALID_ADDRESS_SPACE;
    } else if ((is_misaligned || !bytes) && memcheck_bad_access(access, is_misaligned)) {
        error = CUDA_ERROR_LAUNCH_FAILED;
    } else if (is_misaligned) {
        error = CUDA_ERROR_MISALIGNED_ADDRESS;
    } else if (!bytes) {
        bytes = find_beside(access);
        error = bytes ? 0 : CUDA_ERROR_ILLEGAL_ADDRESS;
    } else if (access->space == PTX_GLOBAL) {
        initcheck_access(access);
    }
    if (error) {
        block_fail(access->block, access->thread, error);
    }
    return error ? NULL : bytes;
}

static uint64_t read_bits(const uint8_t *bytes, size_t size) {
    uint32_t word;
    uint64_t bits = 0;
    if (size == sizeof word) {
        memcpy(&word, bytes, sizeof word);
        return word;
    }
    memcpy(&bits, bytes, size);
    return bits;
}

/* For a texture. */
WRAPPER(DeviceValue, thread_load, DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction,
        DeviceValue address, uint32_t size) {
    MemoryAccess access = {(ResidentBlock *)block, thread, instruction, PTX_GLOBAL,
                           address.bits,           size,   true,        false};
    const uint8_t *bytes = locate(&access);
    return (DeviceValue){bytes ? read_bits(bytes, size) : 0, 0};
}

const uint8_t *access_peek(ResidentBlock *block, DeviceThread *thread, uint64_t address, uint32_t size) {
    MemoryAccess access = {block, thread, NULL, PTX_GENERIC, address, size, true, false};
    resolve_space(&access);
    return find_inside(&access);
}

/* cp.async: a size, and then how much of it is read, or whether none is. The rest is zeros. */
static void copy(ResidentBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    const DeviceValue *registers = thread_registers(thread);
    const PtxOperand *sources = instruction->sources;
    uint8_t bytes[MOST_BYTES] = {0};
    uint32_t size = sources[2].number < 16 ? (uint32_t)sources[2].number : 16, read = size;
    if (instruction->source_count > 3) {
        uint32_t limit = (uint32_t)operand_value(registers, sources + 3).bits;
        bool is_predicate = sources[3].symbol && sources[3].symbol->type.bits == 1;
        read = is_predicate ? (limit & 1 ? 0 : size) : limit < size ? limit : size;
    }
    uint64_t to = operand_value(registers, sources).bits, from = operand_value(registers, sources + 1).bits;
    MemoryAccess load = {block, thread, instruction, PTX_GLOBAL, from, read, true, false},
                 store = {block, thread, instruction, PTX_SHARED, to, size, false, true};
    const uint8_t *source = read ? locate(&load) : bytes;
    uint8_t *target = source ? locate(&store) : NULL;
    if (target) {
        memcpy(target, memmove(bytes, source, read), size);
    }
}

void access_memory(ResidentBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    if (instruction->operation == OP_COPY) {
        copy(block, thread, instruction);
        return;
    }
    DeviceValue *registers = thread_registers(thread);
    const PtxOperand *values = instruction->sources + 1;
    size_t size = instruction->type.bits / 8;
    bool is_load = instruction->operation == OP_LD, is_store = instruction->operation == OP_ST,
         is_swap = instruction->combine == OP_CAS;
    size_t count = is_load ? instruction->destination_count : is_swap ? 1 : instruction->source_count - 1U;
    if (instruction->type.kind == PTX_OPAQUE) {
        gap_tell("%.*s", (int)instruction->opcode->size, instruction->opcode->text);
        return;
    }
    MemoryAccess access = {block,
                           thread,
                           instruction,
                           instruction->space,
                           operand_value(registers, instruction->sources).bits,
                           (uint32_t)(size * count),
                           !is_store,
                           !is_load};
    uint8_t *bytes = locate(&access), before[MOST_BYTES];
    bool may_race = bytes && block->races && access.space == PTX_SHARED;
    if (may_race) {
        memcpy(before, bytes, access.size);
    }
    for (size_t i = 0; bytes && i < count; i++) {
        uint64_t old = read_bits(bytes + i * size, size);
        if (!is_load) {
            uint64_t value = operand_value(registers, values + i).bits,
                     other = is_swap ? operand_value(registers, values + 1).bits : 0;
            value = is_store ? value : arithmetic_combine(instruction, old, value, other);
            memcpy(bytes + i * size, &value, size);
        }
        if (i < instruction->destination_count) {
            registers[instruction->destinations[i].slot] =
                (DeviceValue){arithmetic_extend(old, instruction->type), 0};
        }
    }
    if (may_race) {
        racecheck_access(&access, memcmp(before, bytes, access.size) != 0);
    }
}
