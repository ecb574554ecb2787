/* Runs one thread until it waits, ends, or has had its turn. */
#include "analysis/emulation/machine/arithmetic.h"
#include "analysis/emulation/machine/nans.h"
#include "analysis/emulation/machine/stalls.h"

/* So that a thread which spins lets the others run. */
#define TURN 20000

void thread_give_up(DeviceBlock *block, DeviceThread *thread) {
    thread->state = THREAD_ENDED;
    block->result->is_partial = true;
}

static void forget_destinations(DeviceValue *registers, const PtxInstruction *instruction) {
    for (size_t i = 0; i < instruction->destination_count; i++) {
        registers[instruction->destinations[i].slot] = (DeviceValue){0, UNKNOWN};
    }
}

static void record(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction, bool runs) {
    const CallFrame *frame = array_last(&thread->frames);
    uint32_t at = (uint32_t)(instruction - frame->function->code.items);
    uint32_t *setters = thread->setters.items + frame->registers;
    while (thread->forks.count > frame->forks && array_last(&thread->forks)->join == at) {
        thread->forks.count--;
    }
    bool is_fork = ptx_is_fork(instruction), is_inside = thread->forks.count > frame->forks;
    /* A NaN may come of the value that a load under a mask has left. */
    bool follows_nans = block->emulation->watch.kind == WATCH_NAN;
    if (!runs && !is_fork && !(follows_nans && instruction->destination_count)) {
        return;
    }
    Trace *trace = block->trace;
    uint32_t step = thread->step = trace_add_step(trace, instruction, thread->index);
    trace_depend(trace, step, is_inside ? array_last(&thread->forks)->step : frame->call, ON_CONTROL);
    trace_depend(trace, step, setters[instruction->guard], ON_CONTROL);
    size_t addresses = instruction->operation == OP_COPY || instruction->operation == OP_TEX
                           ? 4
                           : instruction->operation >= OP_LD;
    uint32_t deciding =
        follows_nans ? nan_deciding_sources(thread_registers(thread), instruction) : UINT32_MAX;
    for (size_t i = 0; i < instruction->source_count; i++) {
        if ((i < addresses && instruction->operation != OP_SHFL) || deciding >> i % 32 & 1) {
            trace_depend(trace, step, setters[instruction->sources[i].slot],
                         i < addresses ? ON_ADDRESS : ON_VALUE);
        }
    }
    for (size_t i = 0; i < instruction->destination_count; i++) {
        trace_depend(trace, step, runs ? 0 : setters[instruction->destinations[i].slot], ON_VALUE);
        setters[instruction->destinations[i].slot] = step;
    }
    if (is_fork) {
        thread->forks.count -= is_inside && array_last(&thread->forks)->join == instruction->join;
        array_push(&thread->forks, (OpenFork){step, instruction->join});
    }
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline void compute(DeviceValue *registers, const PtxInstruction *instruction, bool follows_nans) {
    const PtxOperand *operands = instruction->sources;
    DeviceValue a = operand_value(registers, operands), b = operand_value(registers, operands + 1),
                c = operand_value(registers, operands + 2);
    uint64_t sources[PTX_MOST_SOURCES], second = 0, origin = larger(a.origin, larger(b.origin, c.origin));
    sources[0] = a.bits;
    sources[1] = b.bits;
    sources[2] = c.bits;
    sources[3] = 0;
    for (size_t i = 3; i < instruction->source_count; i++) {
        sources[i] = operand_value(registers, operands + i).bits;
        origin = larger(origin, registers[operands[i].slot].origin);
    }
    uint64_t bits =
        instruction->operation == OP_ADD && instruction->type.kind < PTX_FLOAT && !instruction->modifiers
            ? arithmetic_extend(a.bits + b.bits, instruction->type)
            : arithmetic_compute(instruction, sources, &second);
    /* Neither a small number nor the difference of two pointers is a pointer. */
    if (origin && origin != UNKNOWN &&
        (instruction->operation == OP_SETP || (instruction->operation == OP_SUB && b.origin) ||
         (instruction->type.bits < 64 && !(instruction->modifiers & MOD_WIDE)))) {
        origin = 0;
    }
    DeviceValue result = {bits, origin};
    registers[instruction->destinations[0].slot] =
        follows_nans ? nan_follow(registers, instruction, result) : result;
    if (instruction->destination_count > 1) {
        registers[instruction->destinations[1].slot] = (DeviceValue){second, origin == UNKNOWN ? UNKNOWN : 0};
    }
}

static inline uint64_t hash_of_operands(const DeviceValue *registers, const PtxInstruction *test) {
    uint64_t left = arithmetic_extend(operand_value(registers, test->sources).bits, test->type),
             right = arithmetic_extend(operand_value(registers, test->sources + 1).bits, test->type);
    return left * 0x9e3779b97f4a7c15 + right;
}

static inline void select_source(DeviceValue *registers, const PtxInstruction *instruction,
                                 bool follows_nans) {
    DeviceValue choice = operand_value(registers, instruction->sources + 2);
    DeviceValue result = choice.origin == UNKNOWN
                             ? choice
                             : operand_value(registers, instruction->sources + !(choice.bits & 1));
    registers[instruction->destinations[0].slot] =
        follows_nans ? nan_follow(registers, instruction, result) : result;
}

static void unpack(DeviceValue *registers, const PtxInstruction *instruction) {
    DeviceValue whole = operand_value(registers, instruction->sources);
    PtxType part = {PTX_UNSIGNED, (uint8_t)(instruction->type.bits / instruction->destination_count)};
    for (size_t i = 0; i < instruction->destination_count; i++) {
        registers[instruction->destinations[i].slot] =
            (DeviceValue){arithmetic_extend(whole.bits >> i * part.bits, part),
                          whole.origin >= NAN_MARK ? whole.origin : 0};
    }
}

static void branch_indirectly(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    CallFrame *frame = array_last(&thread->frames);
    DeviceValue index = operand_value(thread_registers(thread), instruction->sources);
    if (index.origin == UNKNOWN || (uint32_t)index.bits >= instruction->source_count - 1U ||
        instruction->sources[1 + (uint32_t)index.bits].number >= frame->function->code.count) {
        thread_give_up(block, thread);
    } else {
        frame->next = (uint32_t)instruction->sources[1 + (uint32_t)index.bits].number;
    }
}

/* What changes the thread's frame or state. */
static void transfer(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    switch (instruction->operation) {
    case OP_BRX:
        branch_indirectly(block, thread, instruction);
        break;
    case OP_CALL:
        thread_call(block, thread, instruction);
        break;
    case OP_RET:
        thread_return(block, thread);
        break;
    case OP_EXIT:
        thread->state = THREAD_ENDED;
        break;
    case OP_TRAP:
        thread_fault(block, thread,
                     (DeviceIncident){.instruction = instruction, .kind = FAULT_TRAP, .is_certain = true});
        break;
    default:
        if (instruction->operation == OP_BAR && instruction->modifiers & MOD_ARRIVE) {
            block->arrived[operand_value(thread_registers(thread), instruction->sources).bits %
                           BARRIER_COUNT]++;
        } else {
            thread->waits_at = instruction;
            thread->state = instruction->operation == OP_BAR ? THREAD_AT_BARRIER : THREAD_AT_WARP;
        }
    }
}

/* Runs within one call. Returns what is left of the turn. */
static uint32_t run_frame(DeviceBlock *block, DeviceThread *thread, uint32_t left) {
    CallFrame *frame = array_last(&thread->frames);
    DeviceValue *registers = thread_registers(thread);
    const PtxInstruction *code = frame->function->code.items, *next = code + frame->next;
    const bool is_traced = block->trace, follows_nans = block->emulation->watch.kind == WATCH_NAN;
    const bool may_assert = block->emulation->watch.error == ASSERTION;
    while (left) {
        const PtxInstruction *instruction = next++;
        DeviceValue guard = registers[instruction->guard];
        bool runs = (guard.bits & 1) != instruction->is_negated;
        left--;
        if (is_traced) {
            record(block, thread, instruction, runs || guard.origin == UNKNOWN);
        }
        if (guard.origin == UNKNOWN) {
            if (instruction->operation >= OP_BRA) {
                thread_give_up(block, thread);
                break;
            }
            block->result->is_partial |= instruction->operation >= OP_LD;
            forget_destinations(registers, instruction);
        } else if (!runs) {
            continue;
        } else if (instruction->operation == OP_UNKNOWN) {
            block->result->is_partial |= (instruction->modifiers & MOD_UNSEEN_ACCESS) != 0;
            forget_destinations(registers, instruction);
        } else if (instruction->operation < OP_SELP) {
            if (instruction->operation == OP_SETP) {
                stall_note_test(thread, registers, instruction);
                thread->compared = hash_of_operands(registers, instruction);
            }
            compute(registers, instruction, follows_nans);
            if (may_assert && instruction->type.kind >= PTX_FLOAT) {
                nan_note_result(thread, registers, instruction);
            }
        } else if (instruction->operation == OP_BRA) {
            stall_note_branch(thread, instruction, (uint32_t)(instruction - code));
            next = code + instruction->target;
        } else if (instruction->operation == OP_SELP) {
            select_source(registers, instruction, follows_nans);
        } else if (instruction->operation == OP_UNPACK) {
            unpack(registers, instruction);
        } else if (instruction->operation == OP_TEX) {
            thread_sample(block, thread, instruction);
        } else if (instruction->operation < OP_BRA) {
            thread_access(block, thread, instruction);
            if (thread->state != THREAD_RUNS || block->is_over) {
                break;
            }
        } else {
            frame->next = (uint32_t)(next - code);
            transfer(block, thread, instruction);
            return left;
        }
    }
    frame->next = (uint32_t)(next - code);
    return left;
}

void thread_run(DeviceBlock *block, DeviceThread *thread) {
    if (!thread->has_started) {
        thread_start(block, thread);
    }
    bool may_stall = stall_is_watched(block->emulation);
    uint32_t turn = may_stall ? stall_turn(block, thread, TURN) : TURN, left = turn;
    while (left && thread->state == THREAD_RUNS && !block->is_over) {
        left = run_frame(block, thread, left);
    }
    block->result->instructions += turn - left;
    if (may_stall) {
        stall_end_turn(block, thread, turn - left);
    }
}
