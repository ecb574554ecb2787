#include "analysis/emulation/race_data.h"

#include "analysis/emulation/machine/machine.h"
#include "analysis/emulation/race_trace.h"

/* In instructions: of one run, and of all. */
enum { RUN_BUDGET = 4000000, SEARCH_BUDGET = 150000000 };
/* More than these were hardly shown to be needed. */
enum { MOST_ELEMENTS = 256 };

typedef struct RaceSearch {
    const DecodedModule *module;
    const ReplayLaunch *launch;
    const Cancel *cancel;
    bool may_clash;
    uint64_t spent;
} RaceSearch;

/* With the elements in zeroed memory, or without any, the snapshot's data. */
static bool races(RaceSearch *search, const ReplayElements *elements, Trace *trace) {
    const ReplayLaunch *launch = search->launch;
    DeviceRegions regions = device_regions(launch->original, search->module, !elements);
    GlobalMemory memory = elements ? elements_memory(elements) : (GlobalMemory){0};
    Emulation emulation = {search->module, launch->shape, &launch->parameters, &regions,
                           .cancel = search->cancel};
    EmulationResult result = {0};
    machine_run_block(&emulation, &memory, 0, EVERY_THREAD, RUN_BUDGET, trace, &result);
    search->spent += result.instructions;
    global_memory_free(&memory);
    array_free(&regions);
    return !result.is_unfinished && !result.other.instruction && race_has_pair(search->module, trace, launch);
}

static Sufficiency test_elements(void *context, const ReplayElements *elements) {
    RaceSearch *search = context;
    if (search->spent > SEARCH_BUDGET || cancel_is_raised(search->cancel)) {
        return STOP_ASKING;
    }
    Trace trace = {.minds_readers = true};
    bool suffices = races(search, elements, &trace) && (search->may_clash || !race_has_clash(&trace));
    trace_free(&trace);
    return suffices ? SUFFICES : LACKS_SOME;
}

bool race_data_add(const DecodedModule *module, Replay *replay, const Cancel *cancel) {
    RaceSearch search = {module, replay->launches.items, .cancel = cancel};
    Trace trace = {.minds_readers = true};
    ReplayElements elements = {0};
    bool has_race = races(&search, NULL, &trace);
    array_each (element, &replay->elements) {
        array_push(&elements, *element);
    }
    if (has_race) {
        search.may_clash = race_has_clash(&trace);
        array_each (read, &trace.reads) {
            ReplayElement element = read->element; /* it may have been written since the launch began */
            const SnapshotRegion *region = snapshot_region_at(search.launch->original, element.address);
            if (region && region->bytes) {
                memcpy(&element.bits, region->bytes + (element.address - region->address), element.size);
                array_push(&elements, element);
            }
        }
        elements_settle(&elements);
        has_race = test_elements(&search, &elements) == SUFFICES;
    }
    if (has_race) {
        elements_minimise(&elements, test_elements, &search);
    }
    trace_free(&trace);
    has_race &= elements.count <= MOST_ELEMENTS;
    array_free(has_race ? &replay->elements : &elements);
    replay->elements = has_race ? elements : replay->elements;
    return has_race;
}
