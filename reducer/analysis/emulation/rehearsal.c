#include "analysis/emulation/rehearsal.h"

/* In instructions, for each launch. */
#define LAUNCH_BUDGET 60000000
#define FIRST_BLOCK_BUDGET 250000000
/* For the block that hangs. */
#define HANG_BUDGET 30000000

static DeviceRegions regions_of(const ReplayDraft *draft, const DecodedModule *module) {
    static const uint8_t live;
    SnapshotLaunch world = {0};
    array_each (buffer, &draft->replay.buffers) {
        array_push(&world.regions, (SnapshotRegion){buffer->address, buffer->size,
                                                    buffer->is_freed ? NULL : &live, buffer->variable});
    }
    DeviceRegions regions = device_regions(
        world.regions.count ? &world : &(SnapshotLaunch){.regions = draft->regions}, module, false);
    array_free(&world.regions);
    return regions;
}

uint64_t rehearsal_patience(const EmulationRequest *request, const LaunchSlice *slice) {
    enum { SHORT_BLOCK = 3000000, MARGIN = 8 };
    const SnapshotLaunch *launch = &request->snapshot->launches.items[slice->launch];
    DeviceRegions regions = device_regions(launch, slice->module, true);
    Emulation emulation = {slice->module, launch->shape,   &launch->parameters,
                           &regions,      .goes_on = true, .cancel = request->cancel};
    GlobalMemory memory = {0};
    EmulationResult result = {0};
    machine_run_block(&emulation, &memory, slice_linear_index(slice->block, launch->shape.grid), EVERY_THREAD,
                      SHORT_BLOCK, NULL, &result);
    global_memory_free(&memory);
    array_free(&regions);
    return result.is_unfinished || slice->needs_earlier_blocks ? 0
                                                               : MARGIN * result.instructions + SHORT_BLOCK;
}

/* The block that matters runs first, since the budget may not reach to all. */
static EmulationResult run_launch(const Emulation *emulation, const DraftLaunch *launch,
                                  GlobalMemory *memory) {
    const LaunchSlice *slice = launch->slice;
    EmulationResult result = {0};
    uint64_t count = machine_block_count(&emulation->shape);
    uint64_t first =
        slice->needs_earlier_blocks ? 0 : slice_linear_index(slice->block, emulation->shape.grid);
    uint64_t budget = slice->needs_earlier_blocks ? FIRST_BLOCK_BUDGET : LAUNCH_BUDGET;
    first = first < count ? first : 0;
    bool hangs = slice->incident.kind == FAULT_HANG;
    /* Whether later blocks hang too is not known of the original. */
    count = hangs ? slice_linear_index(slice->block, emulation->shape.grid) + 1 : count;
    machine_run_block(emulation, memory, first, EVERY_THREAD,
                      hangs              ? HANG_BUDGET
                      : launch->patience ? launch->patience
                                         : FIRST_BLOCK_BUDGET,
                      NULL, &result);
    for (uint64_t block = 0; block < count && !result.is_unfinished && !result.other.instruction; block++) {
        if (result.instructions >= budget) {
            result.is_unfinished = true;
        } else if (block != first) {
            machine_run_block(emulation, memory, block, EVERY_THREAD, budget - result.instructions, NULL,
                              &result);
        }
    }
    return result;
}

static bool is_same_fault(const ReplayDraft *draft, const DeviceIncident *seen) {
    const DraftLaunch *last = array_last(&draft->launches);
    const DeviceIncident *fault = draft->fault;
    if (!seen->instruction || seen->kind != fault->kind || seen->pointer != fault->pointer ||
        seen->is_certain < fault->is_certain) {
        return false;
    }
    if (fault->kind == FAULT_HANG) { /* zeros must not make threads hang for another reason */
        return seen->distance <= fault->distance &&
               (last->module != last->whole || seen->bits == fault->bits);
    }
    return last->module == last->whole
               ? machine_is_same_statement(last->whole, seen->instruction, fault->instruction)
               : seen->instruction->operation == fault->instruction->operation;
}

static bool is_same_thread(const ReplayDraft *draft, const DeviceIncident *seen) {
    const ReplayLaunch *last = array_last(&draft->replay.launches);
    uint32_t own[2][3], original[2][3];
    machine_coordinates(seen->block, last->shape.grid, own[0]);
    machine_coordinates(seen->thread, last->shape.block, own[1]);
    machine_coordinates(draft->fault->block, last->original->shape.grid, original[0]);
    machine_coordinates(draft->fault->thread, last->original->shape.block, original[1]);
    return memcmp(own, original, sizeof own) == 0;
}

Rehearsal rehearsal_run(ReplayDraft *draft, const ReplayElements *elements, Reaches *reaches) {
    Rehearsal rehearsal = {0};
    GlobalMemory memory = elements_memory(elements);
    for (size_t i = 0; i < draft->launches.count && !rehearsal.has_other_fault; i++) {
        const DraftLaunch *launch = &draft->launches.items[i];
        const ReplayLaunch *replayed = &draft->replay.launches.items[i];
        bool is_last = i + 1 == draft->launches.count;
        DeviceRegions regions = regions_of(draft, launch->module);
        DeviceWatch watch = {is_last ? WATCH_ERROR : WATCH_NOTHING, .error = draft->request->snapshot->error,
                             .line = draft->request->finding_line};
        const DeviceRegion *holder =
            is_last && draft->bad ? device_region_at(&regions, draft->bad->address) : NULL;
        if (holder) {
            global_memory_read(&memory, holder, draft->bad->address, draft->bad->size, &rehearsal.bad_bits);
        }
        if (is_last && draft->fault->kind == FAULT_HANG) {
            watch.kind = WATCH_HANG;
        } else if (is_last && draft->fault->kind == FAULT_NAN) {
            watch = (DeviceWatch){
                WATCH_NAN, .instruction = launch->module == launch->whole ? draft->fault->instruction : NULL,
                .address = draft->fault->address, .bits = draft->fault->bits};
        }
        Emulation emulation = {launch->module,
                               replayed->shape,
                               &replayed->parameters,
                               &regions,
                               watch,
                               .goes_on = true,
                               .cancel = draft->request->cancel,
                               .reaches = reaches};
        EmulationResult result = run_launch(&emulation, launch, &memory);
        draft->spent += result.instructions + 8 * elements->count;
        rehearsal.is_partial |= result.is_partial;
        rehearsal.is_unfinished |= result.is_unfinished;
        /* Zeros have made a loop endless. */
        bool spins = launch->patience && result.is_unfinished && result.instructions < LAUNCH_BUDGET &&
                     draft->fault->kind != FAULT_HANG;
        rehearsal.repeats =
            is_last && !spins && !result.other.instruction && is_same_fault(draft, &result.incident);
        rehearsal.bad_bits =
            rehearsal.repeats && is_same_thread(draft, &result.incident) ? rehearsal.bad_bits : 0;
        rehearsal.has_other_fault =
            spins || result.other.instruction || (result.incident.is_certain && !rehearsal.repeats);
        array_free(&regions);
    }
    global_memory_free(&memory);
    return rehearsal;
}

void rehearsal_add_pointers(ReplayDraft *draft, bool takes_data) {
    for (size_t i = 0; i < draft->launches.count; i++) {
        const DraftLaunch *launch = &draft->launches.items[i];
        const ReplayLaunch *replayed = &draft->replay.launches.items[i];
        DeviceRegions regions = device_regions(replayed->original, launch->whole, true);
        TraceReads pointers = {0};
        GlobalMemory memory = {0};
        Emulation emulation = {launch->whole,
                               replayed->shape,
                               &replayed->parameters,
                               &regions,
                               .watch = {draft->fault->kind == FAULT_HANG ? WATCH_HANG : WATCH_ERROR,
                                         .error = draft->request->snapshot->error},
                               .goes_on = true,
                               .cancel = draft->request->cancel,
                               .pointers = &pointers,
                               .noted = takes_data ? launch->kept : NULL};
        run_launch(&emulation, launch, &memory);
        array_each (read, &pointers) {
            ReplayElement element = read->element;
            if (emulation.noted) {
                global_memory_read(NULL, device_region_at(&regions, element.address), element.address,
                                   element.size, &element.bits);
            }
            array_push(&draft->elements, element);
        }
        global_memory_free(&memory);
        array_free(&pointers);
        array_free(&regions);
    }
    elements_settle(&draft->elements);
}
