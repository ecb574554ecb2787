/* Entering and leaving functions, and those that the driver provides. */
#include "analysis/emulation/machine/block.h"
#include "analysis/emulation/machine/machine.h"

#define MOST_CALL_DEPTH 256
/* Of the registers and stacks of one block. */
#define MOST_BLOCK_BYTES (256ULL << 20)
/* What setting up this many bytes costs, as instructions. */
#define BYTES_PER_INSTRUCTION 256

static uint64_t special_value(const DeviceBlock *block, const DeviceThread *thread, PtxSpecial special) {
    const LaunchShape *shape = &block->emulation->shape;
    uint32_t coordinates[3], lane = 1U << thread->index % 32;
    if (special < SPECIAL_NTID) {
        machine_coordinates(thread->index, shape->block, coordinates);
        return coordinates[special];
    }
    if (special >= SPECIAL_CTAID && special < SPECIAL_NCTAID) {
        machine_coordinates(block->index, shape->grid, coordinates);
        return coordinates[special - SPECIAL_CTAID];
    }
    if (special < SPECIAL_LANE) {
        return special < SPECIAL_CTAID ? shape->block[special - SPECIAL_NTID]
                                       : shape->grid[special - SPECIAL_NCTAID];
    }
    const uint32_t others[] = {thread->index % 32, thread->index / 32, lane,        lane - 1,
                               lane * 2 - 1,       ~(lane * 2 - 1),    ~(lane - 1), shape->shared_bytes};
    return others[special - SPECIAL_LANE];
}

static bool enter(DeviceBlock *block, DeviceThread *thread, const PtxFunction *function) {
    CallFrame frame = {.function = function,
                       .registers = thread->registers.count,
                       .stack = (thread->stack.size + 15) & ~(size_t)15,
                       .forks = thread->forks.count,
                       .call = thread->step};
    size_t count = frame.registers + function->register_count;
    if (thread->frames.count >= MOST_CALL_DEPTH ||
        count * sizeof(DeviceValue) + 3 * (frame.stack + function->frame_size) >
            MOST_BLOCK_BYTES / (block->is_alone ? 1 : block->thread_count)) {
        thread_give_up(block, thread);
        return false;
    }
    block->result->instructions +=
        (function->register_count * sizeof(DeviceValue) + function->frame_size) / BYTES_PER_INSTRUCTION;
    array_push(&thread->frames, frame);
    small_memory_resize(&thread->stack, frame.stack + function->frame_size);
    thread->registers.items =
        array_reserve(thread->registers.items, &thread->registers.capacity, count, sizeof(DeviceValue));
    thread->registers.count = count;
    DeviceValue *registers = thread_registers(thread);
    memset(registers, 0xff, function->register_count * sizeof *registers);
    registers[REGISTER_ZERO] = registers[REGISTER_CARRY] = (DeviceValue){0};
    registers[REGISTER_FRAME] = (DeviceValue){frame.stack, 0};
    array_each (preset, &function->presets) {
        registers[preset->slot] = preset->variable
                                      ? (DeviceValue){preset->variable->address, preset->variable->address}
                                      : (DeviceValue){special_value(block, thread, preset->special), 0};
    }
    if (block->trace) {
        thread->setters.items =
            array_reserve(thread->setters.items, &thread->setters.capacity, count, sizeof(uint32_t));
        memset(thread->setters.items + frame.registers, 0, function->register_count * sizeof(uint32_t));
    }
    return true;
}

void thread_start(DeviceBlock *block, DeviceThread *thread) {
    thread->has_started = true;
    thread->has_nan = false;
    thread->spoilt = 0;
    enter(block, thread, block->emulation->module->kernel);
}

static bool is_on_stack(const PtxSymbol *symbol) {
    return symbol && symbol->kind == SYMBOL_VARIABLE && symbol->space == PTX_LOCAL && symbol->function;
}

/* Passes an argument or a result. One in a register is left unknown. */
static void pass(DeviceBlock *block, DeviceThread *thread, const CallFrame *to_frame, const PtxSymbol *to,
                 const CallFrame *from_frame, const PtxSymbol *from) {
    if (!is_on_stack(to) || !is_on_stack(from)) {
        return;
    }
    uint64_t size = to->size < from->size ? to->size : from->size;
    uint64_t target = to_frame->stack + to->address, source = from_frame->stack + from->address;
    memmove(thread->stack.bytes + target, thread->stack.bytes + source, size);
    for (uint64_t at = 0; at < size; at += 4) {
        thread->stack.origins[(target + at) / 4] = thread->stack.origins[(source + at) / 4];
    }
    block->result->instructions += size / 16;
    if (block->trace) {
        trace_copy(block->trace, thread_stack_place(thread, target), thread_stack_place(thread, source),
                   size);
    }
}

static void call_provided(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *call,
                          const char *name) {
    size_t stack = array_last(&thread->frames)->stack;
    DeviceValue first = {0, UNKNOWN}, result = {0, UNKNOWN};
    for (size_t i = 1; i < call->source_count; i++) {
        const PtxSymbol *argument = call->sources[i].symbol;
        if (is_on_stack(argument) && argument->size <= 8) {
            first =
                i == 1 ? small_memory_read(&thread->stack, stack + argument->address, argument->size) : first;
            if (block->trace) {
                trace_load(block->trace, thread->step, thread_stack_place(thread, stack + argument->address),
                           argument->size);
            }
        }
    }
    if (string_equal(name, "__assertfail")) {
        thread_fault(block, thread,
                     (DeviceIncident){.instruction = call,
                                      .kind = FAULT_ASSERTION,
                                      .is_certain = true,
                                      .has_nan = thread->has_nan,
                                      .bits = thread->compared + (thread->has_nan ? thread->spoilt : 0)});
    } else if (string_equal(name, "malloc") && first.origin != UNKNOWN) {
        result.bits = result.origin = global_memory_allocate(block->memory, first.bits);
    } else if (string_equal(name, "free") && first.origin != UNKNOWN) {
        global_memory_release(block->memory, first.bits);
    }
    const PtxSymbol *receiver = call->destinations[0].symbol;
    if (is_on_stack(receiver) && receiver->size <= 8) {
        small_memory_write(&thread->stack, stack + receiver->address, receiver->size, result);
        if (block->trace) {
            trace_store(block->trace, thread->step, thread_stack_place(thread, stack + receiver->address),
                        receiver->size);
        }
    }
}

static const PtxFunction *find_callee(const DeviceBlock *block, const DeviceThread *thread,
                                      const PtxOperand *callee) {
    if (callee->symbol && callee->symbol->kind == SYMBOL_FUNCTION) {
        return callee->symbol->function;
    }
    DeviceValue address = operand_value(thread_registers(thread), callee);
    array_each (entry, &block->emulation->module->entry_points) {
        if (entry->address == address.bits && address.origin != UNKNOWN) {
            return entry->function;
        }
    }
    return NULL;
}

void thread_call(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *call) {
    const PtxFunction *callee = find_callee(block, thread, call->sources);
    for (size_t i = 0; i < call->destination_count; i++) {
        thread_registers(thread)[call->destinations[i].slot].origin = UNKNOWN;
    }
    if (!callee || callee->is_kernel) {
        thread_give_up(block, thread);
    } else if (!callee->body.first) {
        call_provided(block, thread, call, callee->symbol->name);
    } else if (enter(block, thread, callee)) {
        const CallFrame *frame = array_last(&thread->frames);
        for (size_t i = 0; i < callee->parameters.count && i + 1 < call->source_count; i++) {
            pass(block, thread, frame, callee->parameters.items[i], frame - 1, call->sources[i + 1].symbol);
        }
    }
}

void thread_return(DeviceBlock *block, DeviceThread *thread) {
    if (thread->frames.count == 1) {
        thread->state = THREAD_ENDED;
        return;
    }
    const CallFrame *frame = array_last(&thread->frames), *caller = frame - 1;
    const PtxInstruction *call = &caller->function->code.items[caller->next - 1];
    for (size_t i = 0; i < frame->function->results.count && i < call->destination_count; i++) {
        pass(block, thread, caller, call->destinations[i].symbol, frame, frame->function->results.items[i]);
    }
    thread->registers.count = frame->registers;
    thread->stack.size = frame->stack;
    thread->forks.count = frame->forks;
    thread->frames.count--;
}
