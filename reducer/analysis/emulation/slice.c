#include "analysis/emulation/slice.h"

#include "base/pattern.h"

/* In instructions: of one repetition, and of all that one slice may make. */
#define RUN_BUDGET 250000000
#define SLICE_BUDGET 600000000
/* What moves a wild address by less is not to blame for it. */
#define WILD_SLACK (1ULL << 20)

/* How much of the launch must run. */
typedef enum SliceExtent { ONE_THREAD, ONE_BLOCK, EARLIER_BLOCKS } SliceExtent;

typedef struct LaunchSlicer {
    LaunchSlice *slice;
    Emulation emulation;
    DeviceRegions full, empty;
    SliceExtent extent;
    uint32_t thread[3];
    uint64_t run_budget, spent;
    bool loads_null;              /* into the address that faults */
    uint64_t own_path, last_path; /* in instructions: with the snapshot's data, and in the last run */
} LaunchSlicer;

/* What the walk notes of a step. The rest of the byte is the kind of element that a user of it expects. */
enum { IN_SLICE = 0x80, FEEDS = 0x40, ELEMENT_KIND = 0x3 };

static Emulation emulation_of(const EmulationRequest *request, size_t index, const DecodedModule *module,
                              DeviceWatch watch, const DeviceRegions *regions) {
    const SnapshotLaunch *launch = &request->snapshot->launches.items[index];
    return (Emulation){module, launch->shape, &launch->parameters, regions, watch, .cancel = request->cancel};
}

EmulationResult slice_search(const EmulationRequest *request, size_t launch, const DecodedModule *module,
                             DeviceWatch watch, uint64_t budget) {
    DeviceRegions regions = device_regions(&request->snapshot->launches.items[launch], module, true);
    Emulation emulation = emulation_of(request, launch, module, watch, &regions);
    uint64_t blocks = machine_block_count(&emulation.shape);
    EmulationResult apart = {0}, in_order = {0};
    if (module->uses_heap || module->uses_atomics) {
        /* What a block does may depend on those before it. */
        GlobalMemory memory = {0};
        machine_run_blocks(&emulation, &memory, blocks, budget < RUN_BUDGET ? budget : RUN_BUDGET / 2,
                           &in_order);
        global_memory_free(&memory);
    }
    if (!in_order.incident.is_certain && (!in_order.instructions || in_order.is_unfinished)) {
        apart = machine_search(&emulation, budget, request->jobs);
    }
    array_free(&regions);
    return apart.incident.is_certain || (apart.instructions && !in_order.incident.instruction) ? apart
                                                                                               : in_order;
}

bool slice_has_sound_thread(const EmulationRequest *request, size_t launch, const DecodedModule *module) {
    enum { SAMPLES = 5, SAMPLE_BUDGET = 30000000 };
    DeviceRegions regions = device_regions(&request->snapshot->launches.items[launch], module, true);
    Emulation emulation = emulation_of(request, launch, module, (DeviceWatch){.kind = WATCH_HANG}, &regions);
    uint64_t blocks = machine_block_count(&emulation.shape);
    EmulationResult result = {0};
    for (uint64_t sample = 0; sample < SAMPLES && !result.has_ended_thread; sample++) {
        GlobalMemory memory = {0};
        machine_run_block(&emulation, &memory, blocks * (2 * sample + 1) / 2 / SAMPLES, EVERY_THREAD,
                          SAMPLE_BUDGET, NULL, &result);
        global_memory_free(&memory);
    }
    array_free(&regions);
    return result.has_ended_thread;
}

uint64_t slice_linear_index(const uint32_t coordinates[3], const uint32_t sizes[3]) {
    return ((uint64_t)coordinates[2] * sizes[1] + coordinates[1]) * sizes[0] + coordinates[0];
}

/* With the elements in zeroed memory, or without any, the snapshot's data. Returns the incident, if it
 * repeats. */
static DeviceIncident repeat(LaunchSlicer *slicer, const ReplayElements *elements, Trace *trace) {
    Emulation *emulation = &slicer->emulation;
    GlobalMemory memory = elements ? elements_memory(elements) : (GlobalMemory){0};
    uint64_t block = slice_linear_index(slicer->slice->block, emulation->shape.grid);
    uint32_t thread = (uint32_t)slice_linear_index(slicer->thread, emulation->shape.block);
    EmulationResult earlier = {0}, result = {0};
    emulation->watch.block = block;
    emulation->watch.thread = thread;
    emulation->regions = elements ? &slicer->empty : &slicer->full;
    if (slicer->extent == EARLIER_BLOCKS) {
        machine_run_blocks(emulation, &memory, block, slicer->run_budget, &earlier);
    }
    machine_run_block(emulation, &memory, block, slicer->extent == ONE_THREAD ? thread : EVERY_THREAD,
                      slicer->run_budget, trace, &result);
    global_memory_free(&memory);
    slicer->spent += earlier.instructions + result.instructions + (elements ? 8 * elements->count : 0);
    slicer->own_path = elements ? slicer->own_path : result.instructions;
    slicer->last_path = result.instructions;
    return result.incident;
}

/* Zeroed memory is full of null pointers, so a thread that loaded one must come to it by the same way. */
static bool is_repeated_by(LaunchSlicer *slicer, const ReplayElements *elements) {
    DeviceIncident seen = repeat(slicer, elements, NULL);
    bool is_null = slicer->loads_null && seen.kind == FAULT_OUT_OF_BOUNDS &&
                   slicer->emulation.watch.kind == WATCH_FAULT && seen.space == PTX_GLOBAL && !seen.pointer &&
                   seen.address < WILD_SLACK;
    return seen.instruction && (!is_null || slicer->last_path == slicer->own_path);
}

static Sufficiency test_elements(void *context, const ReplayElements *elements) {
    LaunchSlicer *slicer = context;
    if (slicer->spent > SLICE_BUDGET || cancel_is_raised(slicer->emulation.cancel)) {
        return STOP_ASKING;
    }
    return is_repeated_by(slicer, elements) ? SUFFICES : LACKS_SOME;
}

typedef Array(uint32_t) StepStack;

static void visit(uint8_t *marks, StepStack *stack, uint32_t step, uint8_t mark) {
    if ((marks[step] & mark) != mark) {
        marks[step] |= mark;
        array_push(stack, step);
    }
}

static bool meets_threads(const Trace *trace, uint8_t *marks, StepStack *stack, uint32_t root) {
    bool meets = false;
    while (stack->count) {
        uint32_t at = stack->items[--stack->count];
        const TraceStep *step = &trace->steps.items[at - 1];
        PtxType type = step->instruction->source_type;
        for (uint32_t edge = step->dependences; edge; edge = trace->dependences.items[edge - 1].next) {
            Dependence on = trace->dependences.items[edge - 1];
            if (at == root && on.kind == ON_VALUE) {
                continue;
            }
            if (on.kind == ON_VALUE && !(marks[on.step] & ELEMENT_KIND)) {
                marks[on.step] |= type.kind == PTX_SIGNED  ? ELEMENT_SIGNED
                                  : type.kind == PTX_FLOAT ? ELEMENT_FLOAT
                                                           : 0;
            }
            meets |= trace->steps.items[on.step - 1].thread != step->thread &&
                     step->instruction->operation < OP_BRA;
            visit(marks, stack, on.step, IN_SLICE | (on.kind == ON_CONTROL ? 0 : marks[at] & FEEDS));
        }
    }
    return meets;
}

/* The marks of each step, by its number. */
static uint8_t *walk_back(const LaunchSlicer *slicer, const Trace *trace, const DeviceIncident *incident) {
    uint8_t *marks = memory_new(trace->steps.count + 1);
    StepStack stack = {0};
    /* What a faulting access would have loaded or stored does not matter. */
    uint32_t root = slicer->emulation.watch.kind == WATCH_FAULT && incident->size ? incident->step : 0;
    visit(marks, &stack, incident->step, IN_SLICE | FEEDS);
    if (meets_threads(trace, marks, &stack, root)) {
        for (uint32_t at = 1; at < incident->step; at++) {
            const TraceStep *step = &trace->steps.items[at - 1];
            uint8_t operation = step->instruction->operation;
            if (step->thread == incident->thread && (operation == OP_BAR || operation == OP_SYNCWARP)) {
                visit(marks, &stack, at, IN_SLICE);
            }
        }
        meets_threads(trace, marks, &stack, root);
    }
    array_free(&stack);
    return marks;
}

/* As it was before the launch. */
static ReplayElement original_element(const LaunchSlicer *slicer, const TraceRead *read,
                                      const uint8_t *marks) {
    ReplayElement element = read->element;
    global_memory_read(NULL, device_region_at(&slicer->full, element.address), element.address, element.size,
                       &element.bits);
    ElementKind expected = marks[read->step] & ELEMENT_KIND;
    if (element.kind == ELEMENT_UNSIGNED && (expected != ELEMENT_FLOAT || element.size >= 4)) {
        element.kind = expected;
    }
    return element;
}

/* Tries the reads of the slice, and then all: a branch that was not taken may matter too. */
static bool find_elements(LaunchSlicer *slicer, ReplayElements *elements) {
    Trace trace = {0};
    uint64_t before = slicer->spent;
    DeviceIncident incident = repeat(slicer, NULL, &trace);
    bool suffices = false;
    /* Zeros may make a loop endless. */
    slicer->run_budget = 4 * (slicer->spent - before) + 100000;
    uint8_t *marks = incident.instruction ? walk_back(slicer, &trace, &incident) : NULL;
    for (size_t i = 0; marks && i < trace.reads.count; i++) {
        const TraceRead *read = &trace.reads.items[i];
        slicer->loads_null |= (marks[read->step] & FEEDS) && read->step != incident.step &&
                              read->element.size == sizeof(void *) &&
                              !original_element(slicer, read, marks).bits;
    }
    for (int takes_all = 0; marks && takes_all < 2 && !suffices; takes_all++) {
        elements->count = 0;
        array_each (read, &trace.reads) {
            if (takes_all || marks[read->step] & IN_SLICE) {
                array_push(elements, original_element(slicer, read, marks));
            }
        }
        elements_settle(elements);
        suffices = is_repeated_by(slicer, elements);
    }
    free(marks);
    trace_free(&trace);
    if (suffices) {
        elements_minimise(elements, test_elements, slicer);
    }
    return suffices;
}

static void list_inputs(LaunchSlicer *slicer, const Trace *trace, const uint8_t *marks,
                        const ReplayElements *elements) {
    NumberTable needed = {0}, listed = {0};
    array_each (element, elements) {
        number_table_put(&needed, element->address, (uintptr_t)element);
    }
    const uint8_t ranks[] = {IN_SLICE | FEEDS, IN_SLICE, 0};
    for (size_t rank = 0; rank < COUNT_OF(ranks); rank++) {
        for (size_t i = trace->reads.count; i-- > 0;) {
            const TraceRead *read = &trace->reads.items[i];
            const ReplayElement *element =
                (const ReplayElement *)number_table_get(&needed, read->element.address);
            bool is_input = element || (ranks[rank] && read->step != slicer->slice->incident.step);
            if (is_input && (marks[read->step] & (IN_SLICE | FEEDS)) == ranks[rank] &&
                !number_table_get(&listed, read->element.address)) {
                number_table_put(&listed, read->element.address, 1);
                array_push(&slicer->slice->inputs,
                           (SliceInput){element ? *element : original_element(slicer, read, marks),
                                        read->pointer, element, rank == 0, -1});
            }
        }
    }
    number_table_free(&needed);
    number_table_free(&listed);
}

/* Returns the least block that has the threads of the slice. */
static bool note_slice(LaunchSlicer *slicer, const ReplayElements *elements, uint32_t block[3]) {
    Trace trace = {0};
    DeviceIncident incident = repeat(slicer, elements, &trace);
    if (incident.instruction) {
        uint8_t *marks = walk_back(slicer, &trace, &incident);
        slicer->slice->incident.step = incident.step;
        slicer->slice->last = incident.kind == FAULT_HANG ? trace.steps.items[incident.step - 1].instruction
                                                          : slicer->slice->incident.instruction;
        for (size_t at = 0; at < trace.steps.count; at++) {
            uint32_t thread[3];
            if (marks[at + 1] & IN_SLICE) {
                slicer->slice->kept[trace.steps.items[at].instruction->id] = true;
                machine_coordinates(trace.steps.items[at].thread, slicer->emulation.shape.block, thread);
                for (size_t i = 0; i < 3; i++) {
                    block[i] = thread[i] < block[i] ? block[i] : thread[i] + 1;
                }
            }
        }
        list_inputs(slicer, &trace, marks, elements);
        free(marks);
    }
    trace_free(&trace);
    return incident.instruction;
}

static void shrink_shape(LaunchSlicer *slicer, const ReplayElements *elements,
                         const uint32_t least_block[3]) {
    LaunchSlice *slice = slicer->slice;
    LaunchShape *shape = &slicer->emulation.shape;
    const DecodedModule *module = slice->module;
    if (shape->cluster[0] || shape->is_cooperative || slice->needs_earlier_blocks ||
        ptx_find(module->kernel->attributes, ".reqnctapercluster") < module->kernel->attributes.end) {
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        shape->grid[i] = slice->block[i] + 1;
    }
    slice->shape = *shape = repeat(slicer, elements, NULL).instruction ? *shape : slice->shape;
    for (size_t i = 0; i < 3; i++) {
        shape->block[i] = slicer->thread[i] < least_block[i] ? least_block[i] : slicer->thread[i] + 1;
    }
    if (module->uses_warps) {
        shape->block[0] = (shape->block[0] + 31) & ~31U;
    }
    if (!module->has_fixed_block && shape->block[0] <= slice->shape.block[0] &&
        repeat(slicer, elements, NULL).instruction) {
        slice->shape = *shape;
    }
}

LaunchSlice slice_take(const EmulationRequest *request, size_t index, const DecodedModule *module,
                       DeviceWatch watch, const DeviceIncident *incident) {
    const SnapshotLaunch *launch = &request->snapshot->launches.items[index];
    LaunchSlice slice = {.launch = index,
                         .module = module,
                         .incident = *incident,
                         .shape = launch->shape,
                         .kept = memory_new(module->instruction_count)};
    if (watch.kind == WATCH_ERROR) {
        watch = (DeviceWatch){WATCH_FAULT, watch.error, incident->instruction, .address = incident->address,
                              .bits = incident->bits};
        watch.size =
            incident->kind == FAULT_OUT_OF_BOUNDS && incident->distance > 16 * WILD_SLACK ? WILD_SLACK : 0;
    }
    if (watch.kind == WATCH_HANG) {
        watch = (DeviceWatch){WATCH_PATH, .bits = incident->bits};
    }
    if (watch.kind == WATCH_NAN) {
        watch = (DeviceWatch){WATCH_NAN, .instruction = incident->instruction, .address = incident->address,
                              .bits = incident->bits};
    }
    LaunchSlicer slicer = {.slice = &slice,
                           .emulation = emulation_of(request, index, module, watch, NULL),
                           .full = device_regions(launch, module, true),
                           .empty = device_regions(launch, module, false),
                           .run_budget = RUN_BUDGET};
    machine_coordinates(incident->block, launch->shape.grid, slice.block);
    machine_coordinates(incident->thread, launch->shape.block, slicer.thread);
    while (slicer.extent < EARLIER_BLOCKS && !repeat(&slicer, NULL, NULL).instruction) {
        slicer.extent++;
    }
    slice.needs_earlier_blocks = slicer.extent == EARLIER_BLOCKS;
    ReplayElements elements = {0};
    uint32_t least_block[3] = {0};
    slice.is_complete = find_elements(&slicer, &elements) && note_slice(&slicer, &elements, least_block);
    if (slice.is_complete) {
        shrink_shape(&slicer, &elements, least_block);
    }
    array_free(&elements);
    array_free(&slicer.full);
    array_free(&slicer.empty);
    return slice;
}

bool slice_may_wait(const LaunchSlice *slice) {
    bool may = false;
    array_each (function, &slice->module->functions) {
        array_each (instruction, &(*function)->code) {
            if (slice->kept[instruction->id] && instruction->space <= PTX_GLOBAL) {
                char *opcode = string_slice(instruction->opcode->text, instruction->opcode->size);
                may |= pattern_search("^atom|^ld.*\\.(volatile|acquire|relaxed|cv|cg)", opcode, NULL);
                free(opcode);
            }
        }
    }
    return may;
}

void slice_free(LaunchSlice *slice) {
    free(slice->kept);
    array_free(&slice->inputs);
}
