/* Loads, stores and atomics, and the faults that they give. */
#include "analysis/emulation/machine/arithmetic.h"
#include "analysis/emulation/machine/machine.h"
#include "analysis/emulation/machine/nans.h"

/* Hardware may miss an overrun below these distances. */
#define FAR_GLOBAL (32ULL << 20)
#define FAR_SMALL (256ULL << 10)
/* In units of the last place: ptxas fuses operations, and some instructions are approximate. */
#define FLOAT_TOLERANCE 256
#define MOST_POINTERS (1 << 20)

void small_memory_resize(SmallMemory *memory, size_t size) {
    size_t words = size / 4 + 1, old = memory->bytes ? (memory->size + 3) / 4 : 0;
    if (!memory->bytes || words * 4 > memory->capacity) {
        memory->capacity = words * 4;
        memory->bytes = memory_resize(memory->bytes, memory->capacity);
        memory->origins = memory_resize(memory->origins, words * sizeof *memory->origins);
    }
    if (words > old) {
        memset(memory->bytes + old * 4, 0, (words - old) * 4);
        memset(memory->origins + old, 0xff, (words - old) * sizeof *memory->origins);
    }
    memory->size = size;
}

void small_memory_free(SmallMemory *memory) {
    free(memory->bytes);
    free(memory->origins);
}

DeviceValue small_memory_read(const SmallMemory *memory, uint64_t at, size_t size) {
    DeviceValue value = {0, memory->origins[at / 4]};
    memcpy(&value.bits, memory->bytes + at, size);
    if (value.origin < NAN_MARK) {
        value.origin = size == 8 ? memory->origins[at / 4 + 1] : 0;
    }
    return value;
}

void small_memory_write(SmallMemory *memory, uint64_t at, size_t size, DeviceValue value) {
    memcpy(memory->bytes + at, &value.bits, size);
    /* The other half of the word may be a NaN. */
    if (size >= 4 || nan_is_mark(value.origin) || !nan_is_mark(memory->origins[at / 4])) {
        memory->origins[at / 4] = memory->origins[at / 4 + (size == 8)] = value.origin;
    }
}

static bool gives_error(const DeviceIncident *fault, int error) {
    switch (fault->kind) {
    case FAULT_MISALIGNED:
        return error == MISALIGNED_ADDRESS;
    case FAULT_ASSERTION:
        return error == ASSERTION;
    case FAULT_TRAP:
        return error != ILLEGAL_ADDRESS && error != MISALIGNED_ADDRESS && error != ASSERTION &&
               error != INVALID_ADDRESS_SPACE;
    default:
        return !error || error == ILLEGAL_ADDRESS || (error == INVALID_ADDRESS_SPACE && fault->is_certain);
    }
}

static void report(DeviceBlock *block, const DeviceThread *thread, DeviceIncident incident, bool is_watched) {
    EmulationResult *result = block->result;
    DeviceIncident *first = &result->incident;
    incident.block = block->index;
    incident.thread = thread->index;
    incident.step = thread->step;
    if (is_watched && !first->is_certain &&
        (incident.is_certain || !first->instruction || incident.distance > first->distance)) {
        *first = incident;
    }
    if (incident.is_certain && !result->other.instruction &&
        !(is_watched &&
          machine_is_same_statement(block->emulation->module, first->instruction, incident.instruction))) {
        result->other = incident;
    }
    block->is_over |= is_watched && !block->emulation->goes_on &&
                      (incident.is_certain || block->emulation->watch.kind == WATCH_FAULT);
}

/* A sliced module has no lines. */
static bool may_be_on_line(const DecodedModule *module, const PtxInstruction *instruction, uint32_t line) {
    bool may = !line || !module->locations.count;
    for (uint32_t at = instruction->location; at && !may; at = module->locations.items[at - 1].caller) {
        may = module->locations.items[at - 1].line == line;
    }
    return may;
}

void thread_fault(DeviceBlock *block, DeviceThread *thread, DeviceIncident fault) {
    const DeviceWatch *watch = &block->emulation->watch;
    uint64_t slack = fault.is_certain ? watch->size : 0;
    bool is_watched = watch->kind == WATCH_ERROR ||
                      (watch->kind == WATCH_FAULT && fault.instruction == watch->instruction &&
                       fault.address - watch->address + slack <= 2 * slack &&
                       (fault.kind != FAULT_ASSERTION || fault.bits == watch->bits));
    is_watched &=
        fault.is_certain || may_be_on_line(block->emulation->module, fault.instruction, watch->line);
    report(block, thread, fault, is_watched && gives_error(&fault, watch->error));
    if (fault.is_certain) {
        thread->state = THREAD_ENDED;
        block->has_faulted = true;
    }
}

/* Where an access goes. With neither a small memory nor a region, it goes nowhere. */
typedef struct DeviceAccess {
    const PtxInstruction *instruction;
    SmallMemory *small;
    const DeviceRegion *region;
    uint64_t address, pointer;
    uint64_t place; /* for the trace */
} DeviceAccess;

static void find_region(DeviceBlock *block, DeviceAccess *access, DeviceIncident *fault) {
    const DeviceRegions *regions = block->emulation->regions;
    const DeviceRegion *region = block->recent;
    if (!region || access->address - region->address >= region->size) {
        region = block->recent = device_region_at(regions, access->address);
    }
    if (region && region->is_freed) {
        fault->kind = FAULT_FREED;
        fault->is_certain = true;
    } else if (region && fault->size <= region->size - (access->address - region->address)) {
        access->region = region;
    } else {
        block->result->instructions += regions->count / 4;
        fault->distance = device_regions_distance(regions, access->address);
        fault->is_certain = fault->distance > FAR_GLOBAL && fault->space != PTX_CONST;
    }
}

static void find_small(DeviceBlock *block, DeviceThread *thread, DeviceAccess *access,
                       DeviceIncident *fault) {
    PtxSpace space = fault->space;
    SmallMemory *memory = space == PTX_SHARED  ? &block->shared
                          : space == PTX_LOCAL ? &thread->stack
                                               : &block->parameters;
    uint64_t address = fault->address = access->address = (uint32_t)access->address;
    access->place = space == PTX_LOCAL ? thread_stack_place(thread, address) : PTX_WINDOW(space) + address;
    fault->pointer = 0;
    if (space == PTX_LOCAL && access->instruction->operation == OP_ATOM) {
        fault->is_certain = true;
    } else if (address + fault->size <= memory->size) {
        access->small = memory;
    } else {
        fault->distance = address + fault->size - memory->size;
        fault->is_certain = fault->distance > FAR_SMALL && space != PTX_PARAM;
    }
}

static DeviceAccess locate(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction,
                           PtxSpace space, DeviceValue address, uint32_t size, bool is_write) {
    DeviceAccess access = {instruction, NULL, NULL, address.bits, address.origin, address.bits};
    if (address.origin == UNKNOWN) {
        block->result->is_partial = true;
        block->is_shared_spoiled |= is_write && space == PTX_SHARED;
        return access;
    }
    if (space == PTX_GENERIC) {
        uint64_t window = (address.bits - PTX_WINDOW(0)) >> 32;
        space = window >= PTX_SHARED && window <= PTX_PARAM ? (PtxSpace)window : PTX_GLOBAL;
    }
    DeviceIncident fault = {.instruction = instruction,
                            .kind = FAULT_OUT_OF_BOUNDS,
                            .space = space,
                            .is_write = is_write,
                            .size = size,
                            .address = address.bits,
                            .pointer = address.origin};
    if (space >= PTX_SHARED) {
        find_small(block, thread, &access, &fault);
    } else {
        find_region(block, &access, &fault);
    }
    bool is_inside = access.small || access.region;
    if (access.region && block->emulation->reaches) {
        bool is_own = address.origin - access.region->address < access.region->size;
        reaches_add(block->emulation->reaches, is_own ? address.origin : access.region->address,
                    access.address, access.address + size);
    }
    /* The lowest bit of the size, so that each element of any list is aligned. */
    if (access.address & ((size & -size) - 1) &&
        (is_inside || block->emulation->watch.error == MISALIGNED_ADDRESS)) {
        fault.kind = FAULT_MISALIGNED;
        fault.is_certain = true;
    } else if (is_inside) {
        return access;
    }
    thread_fault(block, thread, fault);
    return (DeviceAccess){.instruction = instruction};
}

static void note_load(DeviceBlock *block, const DeviceThread *thread, const DeviceAccess *access,
                      ReplayElement element, bool is_pointer) {
    const Emulation *emulation = block->emulation;
    bool is_data = access->region && !access->region->is_provided;
    uint8_t kind = access->instruction->type.kind;
    TraceRead read = {element, access->pointer, thread->step};
    read.element.kind = kind == PTX_SIGNED                       ? ELEMENT_SIGNED
                        : kind == PTX_FLOAT && element.size >= 4 ? ELEMENT_FLOAT
                                                                 : ELEMENT_UNSIGNED;
    if (emulation->pointers && is_data && emulation->pointers->count < MOST_POINTERS &&
        (is_pointer || (emulation->noted && emulation->noted[access->instruction->id]))) {
        array_push(emulation->pointers, is_pointer ? (TraceRead){.element = element} : read);
    }
    if (block->trace) {
        trace_load(block->trace, thread->step, access->place + (element.address - access->address),
                   element.size);
        if (is_data) {
            array_push(&block->trace->reads, read);
        }
    }
}

static DeviceValue load(DeviceBlock *block, DeviceThread *thread, const DeviceAccess *access, size_t at,
                        size_t size) {
    DeviceValue value = {0, UNKNOWN};
    if (access->small) {
        value = small_memory_read(access->small, access->address + at, size);
        value.origin = access->small == &block->shared && block->is_shared_spoiled ? UNKNOWN : value.origin;
    } else if (!access->region) {
        return value;
    } else if (global_memory_read(block->memory, access->region, access->address + at, size, &value.bits)) {
        value.origin = 0;
    }
    const DeviceRegions *regions = block->emulation->regions;
    bool is_pointer = size == 8 && !value.origin && value.bits >= regions->items[0].address &&
                      device_region_at(regions, value.bits);
    value.origin = is_pointer ? value.bits : value.origin;
    if (block->trace || block->emulation->pointers) {
        note_load(block, thread, access,
                  (ReplayElement){access->address + at, value.bits, (uint8_t)size, ELEMENT_UNSIGNED},
                  is_pointer);
    }
    return value;
}

DeviceValue thread_load(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction,
                        DeviceValue address, uint32_t size) {
    DeviceAccess access = locate(block, thread, instruction, PTX_GLOBAL, address, size, false);
    return load(block, thread, &access, 0, size);
}

static bool is_watched_store(const DeviceWatch *watch, const DeviceAccess *access, uint64_t address,
                             size_t size, DeviceValue value) {
    if (watch->kind == WATCH_NEIGHBOUR) {
        return access->pointer == watch->pointer && size == watch->size &&
               (address + size == watch->address || address == watch->address + size);
    }
    if (watch->kind == WATCH_ANY_STORE) {
        return watch->address - address < size;
    }
    if (watch->size > size || watch->address - address > size - watch->size || value.origin == UNKNOWN) {
        return false;
    }
    uint64_t bits = arithmetic_extend(value.bits >> 8 * (watch->address - address),
                                      (PtxType){PTX_UNSIGNED, (uint8_t)(8 * watch->size)});
    uint64_t tolerance =
        access->instruction->type.kind == PTX_FLOAT && watch->bits >> 23 ? FLOAT_TOLERANCE : 0;
    return bits - watch->bits + tolerance <= 2 * tolerance;
}

static bool is_watched_nan(DeviceBlock *block, DeviceValue value, DeviceIncident *store) {
    const DeviceWatch *watch = &block->emulation->watch;
    if (block->result->incident.instruction || !nan_find_stored(value, store)) {
        return false;
    }
    block->result->hands_on_nan |= !store->bits;
    return watch->bits ? store->address == watch->address && births_are_alike(store->bits, watch->bits) &&
                             (!watch->instruction || store->bits == watch->bits)
                       : store->bits != 0;
}

static void store(DeviceBlock *block, DeviceThread *thread, const DeviceAccess *access, size_t at,
                  size_t size, DeviceValue value) {
    uint64_t address = access->address + at;
    const DeviceWatch *watch = &block->emulation->watch;
    if (access->small) {
        if (block->trace) {
            block->trace->steps.items[thread->step - 1].changes |=
                small_memory_read(access->small, address, size).bits !=
                (value.bits & UINT64_MAX >> (64 - 8 * size));
        }
        small_memory_write(access->small, address, size, value);
    } else if (!access->region) {
        return;
    } else if (!global_memory_write(block->memory, address, size, value.bits, value.origin != UNKNOWN)) {
        block->is_over = block->result->is_unfinished = true;
    } else if (watch->kind >= WATCH_NAN) {
        DeviceIncident incident = {.instruction = access->instruction,
                                   .space = PTX_GLOBAL,
                                   .is_write = true,
                                   .is_certain = true,
                                   .size = (uint32_t)size,
                                   .address = address,
                                   .pointer = access->pointer,
                                   .bits = value.bits};
        if (watch->kind == WATCH_NAN ? is_watched_nan(block, value, &incident)
                                     : is_watched_store(watch, access, address, size, value)) {
            report(block, thread, incident, true);
        }
    }
    if (block->trace) {
        trace_store(block->trace, thread->step, access->place + at, size);
    }
}

/* cp.async: a size, and then how much of it is read, or whether none is. The rest is zeros. */
static void copy(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    const DeviceValue *registers = thread_registers(thread);
    const PtxOperand *sources = instruction->sources;
    uint32_t size = sources[2].number == 4 || sources[2].number == 8 ? (uint32_t)sources[2].number : 16,
             read = size;
    DeviceValue from = operand_value(registers, sources + 1);
    if (instruction->source_count > 3) {
        DeviceValue limit = operand_value(registers, sources + 3);
        bool is_predicate = sources[3].symbol && sources[3].symbol->type.bits == 1;
        read = is_predicate                  ? (limit.bits & 1 ? 0 : size)
               : (uint32_t)limit.bits < size ? (uint32_t)limit.bits
                                             : size;
        from.origin = limit.origin == UNKNOWN ? UNKNOWN : from.origin;
    }
    DeviceAccess source =
        read ? locate(block, thread, instruction, PTX_GLOBAL, from, read, false) : (DeviceAccess){0};
    if (thread->state != THREAD_RUNS) {
        return;
    }
    DeviceAccess target =
        locate(block, thread, instruction, PTX_SHARED, operand_value(registers, sources), size, true);
    for (size_t at = 0, width = read % 4 ? 1 : 4; at < size; at += width) {
        store(block, thread, &target, at, width,
              at < read ? load(block, thread, &source, at, width) : (DeviceValue){0});
    }
}

void thread_access(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    if (instruction->operation == OP_COPY) {
        copy(block, thread, instruction);
        return;
    }
    DeviceValue *registers = thread_registers(thread);
    const PtxOperand *values = instruction->sources + 1;
    size_t size = instruction->type.bits / 8;
    bool is_load = instruction->operation == OP_LD, is_swap = instruction->combine == OP_CAS;
    size_t count = is_load ? instruction->destination_count : is_swap ? 1 : instruction->source_count - 1U;
    DeviceAccess access =
        locate(block, thread, instruction, instruction->space, operand_value(registers, instruction->sources),
               (uint32_t)(size * count), !is_load);
    for (size_t i = 0; i < count; i++) {
        if (instruction->operation == OP_ST) {
            store(block, thread, &access, i * size, size, operand_value(registers, values + i));
            continue;
        }
        DeviceValue old = load(block, thread, &access, i * size, size);
        if (!is_load) {
            DeviceValue value = operand_value(registers, values + i);
            DeviceValue other = is_swap ? operand_value(registers, values + 1) : (DeviceValue){0};
            bool is_unknown = old.origin == UNKNOWN || value.origin == UNKNOWN || other.origin == UNKNOWN ||
                              instruction->type.kind == PTX_OPAQUE;
            store(block, thread, &access, i * size, size,
                  is_unknown
                      ? (DeviceValue){0, UNKNOWN}
                      : (DeviceValue){arithmetic_combine(instruction, old.bits, value.bits, other.bits),
                                      nan_is_mark(value.origin) ? value.origin : 0});
        }
        if (i < instruction->destination_count) {
            old.bits = arithmetic_extend(old.bits, instruction->type);
            registers[instruction->destinations[i].slot] = old;
        }
    }
}
