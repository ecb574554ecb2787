#include "tests/emulated_gpu/device/execute.h"

#include "analysis/emulation/machine/arithmetic.h"
#include "tests/emulated_gpu/device/access.h"
#include "tests/emulated_gpu/device/gaps.h"
#include "tests/emulated_gpu/device/provided.h"
#include "tests/emulated_gpu/driver/wrap.h"
#include "tests/emulated_gpu/tools/memcheck.h"

#include <cuda.h>

enum { THREAD_TURN = 512, CYCLES_PER_READING = 1000 };

/* The stack has overflowed, or a pointer leads to no function that the kernel names. */
WRAPPER(void, thread_give_up, DeviceBlock *block, DeviceThread *thread) {
    block_fail((ResidentBlock *)block, thread, CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void put(DeviceValue *registers, const PtxInstruction *instruction, size_t index, uint64_t bits) {
    registers[instruction->destinations[index].slot] = (DeviceValue){bits, 0};
}

static uint64_t source(const DeviceValue *registers, const PtxInstruction *instruction, size_t index) {
    return operand_value(registers, instruction->sources + index).bits;
}

/* One that the decoder does not know. Time passes only by being read, so a delay is soon over. */
static uint64_t read_special_register(const PtxInstruction *instruction) {
    static uint64_t cycles;
    const PtxLexeme *name = instruction->text.end - 1;
    if (string_starts(name->text, "%clock") || string_starts(name->text, "%globaltimer")) {
        return cycles += CYCLES_PER_READING;
    }
    if (!ptx_is(name, "%smid")) {
        gap_tell("%.*s", (int)name->size, name->text);
    }
    return 0;
}

static void compute(DeviceValue *registers, const PtxInstruction *instruction) {
    uint64_t sources[PTX_MOST_SOURCES], second = 0;
    for (size_t i = 0; i < 3; i++) {
        sources[i] = source(registers, instruction, i);
    }
    sources[3] = 0;
    for (size_t i = 3; i < instruction->source_count; i++) {
        sources[i] = source(registers, instruction, i);
    }
    if (instruction->sources[0].slot == REGISTER_UNKNOWN) {
        sources[0] = read_special_register(instruction);
    }
    bool is_plain_sum =
        instruction->operation == OP_ADD && instruction->type.kind < PTX_FLOAT && !instruction->modifiers;
    put(registers, instruction, 0,
        is_plain_sum ? arithmetic_extend(sources[0] + sources[1], instruction->type)
                     : arithmetic_compute(instruction, sources, &second));
    if (instruction->destination_count > 1) {
        put(registers, instruction, 1, second);
    }
}

static void unpack(DeviceValue *registers, const PtxInstruction *instruction) {
    uint64_t whole = source(registers, instruction, 0);
    PtxType part = {PTX_UNSIGNED, (uint8_t)(instruction->type.bits / instruction->destination_count)};
    for (size_t i = 0; i < instruction->destination_count; i++) {
        put(registers, instruction, i, arithmetic_extend(whole >> i * part.bits, part));
    }
}

/* Fences and hints need nothing done. */
static void skip(DeviceValue *registers, const PtxInstruction *instruction) {
    bool is_hint = string_starts(instruction->opcode->text, "prefetch");
    if (instruction->destination_count || (instruction->modifiers & MOD_UNSEEN_ACCESS && !is_hint)) {
        gap_tell("%.*s", (int)instruction->opcode->size, instruction->opcode->text);
    }
    for (size_t i = 0; i < instruction->destination_count; i++) {
        put(registers, instruction, i, 0);
    }
}

static void sample(ResidentBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    thread_sample(&block->state, thread, instruction);
    if (thread_registers(thread)[instruction->destinations[0].slot].origin == UNKNOWN) {
        gap_tell("textures that are filtered, hold halves, or were never created");
    }
}

/* What changes the thread's frame or state. */
static void transfer(ResidentBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    uint32_t first = (uint32_t)source(thread_registers(thread), instruction, 0);
    switch (instruction->operation) {
    case OP_BRX:
        if (first < instruction->source_count - 1U) {
            array_last(&thread->frames)->next = (uint32_t)instruction->sources[1 + first].number;
        } else {
            block_fail(block, thread, CUDA_ERROR_INVALID_PC);
        }
        break;
    case OP_CALL:
        if (!provided_call(block, thread, instruction)) {
            thread_call(&block->state, thread, instruction);
        }
        break;
    case OP_RET:
        thread_return(&block->state, thread);
        break;
    case OP_EXIT:
        thread->state = THREAD_ENDED;
        break;
    case OP_TRAP:
        memcheck_trap(block, thread, instruction);
        block_fail(block, thread, CUDA_ERROR_LAUNCH_FAILED);
        break;
    default:
        if (instruction->operation == OP_BAR && instruction->modifiers & MOD_ARRIVE) {
            block->state.arrived[first % BARRIER_COUNT]++;
        } else {
            thread->waits_at = instruction;
            thread->state = instruction->operation == OP_BAR ? THREAD_AT_BARRIER : THREAD_AT_WARP;
        }
    }
}

void execute(ResidentBlock *block, DeviceThread *thread) {
    CallFrame *frame = array_last(&thread->frames);
    DeviceValue *registers = thread_registers(thread);
    const PtxInstruction *code = frame->function->code.items, *next = code + frame->next, *leaving = NULL;
    uint32_t count = 0;
    for (; count < THREAD_TURN && !leaving && thread->state == THREAD_RUNS; count++) {
        const PtxInstruction *instruction = next++;
        uint8_t operation = instruction->operation;
        if ((registers[instruction->guard].bits & 1) == instruction->is_negated) {
            continue;
        }
        if (operation == OP_UNKNOWN) {
            skip(registers, instruction);
        } else if (operation < OP_SELP) {
            compute(registers, instruction);
        } else if (operation == OP_BRA) {
            next = code + instruction->target;
        } else if (operation == OP_SELP) {
            put(registers, instruction, 0,
                source(registers, instruction, !(source(registers, instruction, 2) & 1)));
        } else if (operation == OP_UNPACK) {
            unpack(registers, instruction);
        } else if (operation == OP_TEX) {
            sample(block, thread, instruction);
        } else if (operation > OP_BRA) {
            leaving = instruction;
        } else if (count && instruction->space < PTX_LOCAL && instruction->space != PTX_CONST) {
            next--;
            break;
        } else {
            access_memory(block, thread, instruction);
        }
    }
    frame->next = (uint32_t)(next - code);
    block->grid->result.instructions += count;
    if (leaving) {
        transfer(block, thread, leaving);
    }
}
