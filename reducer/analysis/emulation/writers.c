#include "analysis/emulation/writers.h"

#define MOST_LINKS 12
#define MOST_INPUTS_FOLLOWED 4
/* A parameter with more is taken for a float or a pointer. */
#define LEAST_REAL_BITS (1 << 28)
/* In instructions, for a launch across which the element changed, and for one across which it did not. */
#define LIKELY_BUDGET 1000000000
#define UNLIKELY_BUDGET 30000000

static const DecodedModule *module_of(WriterChain *chain, size_t launch) {
    const char *text = chain->request->ptx[launch];
    if (!chain->modules[launch] && text) {
        chain->modules[launch] =
            decoded_module_read(text, &chain->request->snapshot->launches.items[launch], NULL);
    }
    return chain->modules[launch];
}

/* Before the launch. False if that cannot reach it. */
static bool read_element(const WriterChain *chain, size_t launch, ReplayElement *element) {
    const SnapshotRegion *region =
        snapshot_region_at(&chain->request->snapshot->launches.items[launch], element->address);
    if (!region || !region->bytes || element->size > region->size - (element->address - region->address)) {
        return false;
    }
    element->bits = 0;
    memcpy(&element->bits, region->bytes + (element->address - region->address), element->size);
    return true;
}

/* The new link, or -1. */
static int add_link(WriterChain *chain, size_t launch, DeviceWatch watch, uint64_t budget, unsigned depth) {
    const DecodedModule *module = module_of(chain, launch);
    if (!module || chain->links.count >= MOST_LINKS) {
        return -1;
    }
    DeviceIncident store = slice_search(chain->request, launch, module, watch, budget).incident;
    if (!store.instruction) {
        return -1;
    }
    LaunchSlice slice = slice_take(chain->request, launch, module, watch, &store);
    if (watch.kind == WATCH_NEIGHBOUR) {
        /* A smaller launch would leave out the store for another reason. */
        slice.is_omission = true;
        slice.shape = chain->request->snapshot->launches.items[launch].shape;
    }
    array_push(&chain->links, (ChainLink){slice, depth});
    return (int)chain->links.count - 1;
}

static int find_writer(WriterChain *chain, size_t reader, ReplayElement element, unsigned depth) {
    DeviceWatch watch = {WATCH_STORE, .address = element.address, .bits = element.bits, .size = element.size};
    const SnapshotLaunch *launches = chain->request->snapshot->launches.items;
    for (size_t launch = reader; launch-- > 0;) {
        ReplayElement before = element;
        if (read_element(chain, launch, &before)) {
            bool has_changed = before.bits != element.bits;
            if (has_changed && depth > 1 && string_equal(launches[launch].kernel, launches[reader].kernel)) {
                return -1; /* an earlier turn of the same loop tells nothing new */
            }
            int link = add_link(chain, launch, watch, has_changed ? LIKELY_BUDGET : UNLIKELY_BUDGET, depth);
            if (link >= 0 || has_changed) {
                return link;
            }
        }
    }
    return -1;
}

/* An ordinary number is nobody's mistake. */
static bool is_plain_data(const ReplayElement *element) {
    uint64_t exponent = element->size == 8 ? 0x7ffULL << 52 : 0xffULL << 23;
    return element->kind == ELEMENT_FLOAT && (element->bits & exponent) != exponent;
}

/* How far from the stale element the nearest one lies that has changed since the launch; 0 if there is none.
 * It held the same, or lies so far off that it is the same field of any small structure. */
static int64_t distance_to_replaced(const WriterChain *chain, size_t launch, ReplayElement stale) {
    enum { MOST_STEPS = 1 << 23, WHOLE_STRUCTURES = 120 };
    size_t reader = chain->links.items[0].slice.launch;
    bool is_open[] = {true, true};
    for (int64_t step = 2; step < MOST_STEPS && (is_open[0] || is_open[1]); step++) {
        int64_t distance = step / 2 * stale.size * (step % 2 ? 1 : -1);
        ReplayElement before = {stale.address + (uint64_t)distance, .size = stale.size}, after = before;
        is_open[step % 2] =
            is_open[step % 2] && read_element(chain, launch, &before) && read_element(chain, reader, &after);
        if (is_open[step % 2] && before.bits != after.bits &&
            (before.bits == stale.bits || step / 2 % WHOLE_STRUCTURES == 0)) {
            return distance;
        }
    }
    return 0;
}

/* The new link, or -1. The neighbour may lie at the end of a row of stale elements. */
static int add_neighbour(WriterChain *chain, size_t launch, SliceInput input) {
    ReplayElement stale = input.element;
    DeviceWatch watch = {WATCH_NEIGHBOUR, .address = stale.address, .pointer = input.pointer,
                         .size = stale.size};
    int link = add_link(chain, launch, watch, UNLIKELY_BUDGET, 1);
    int64_t distance = link < 0 ? distance_to_replaced(chain, launch, stale) : 0;
    watch.address += (uint64_t)(distance < 0 ? distance + stale.size : distance - stale.size);
    return distance ? add_link(chain, launch, watch, UNLIKELY_BUDGET, 1) : link;
}

static bool stores_if_larger(const WriterChain *chain, const LaunchSlice *slice, uint64_t address) {
    Arena arena = {0};
    SnapshotLaunch larger = chain->request->snapshot->launches.items[slice->launch];
    Snapshot snapshot = {.launches = {&larger, 1, 1}};
    EmulationRequest request = *chain->request;
    request.snapshot = &snapshot;
    DeviceWatch watch = {WATCH_ANY_STORE, .address = address};
    larger.shape.grid[0] *= 2;
    larger.shape.grid[1] *= larger.shape.grid[1] > 1 || larger.shape.block[1] > 1 ? 2 : 1;
    bool stores = slice_search(&request, 0, slice->module, watch, UNLIKELY_BUDGET).incident.instruction;
    ParameterBytes given = larger.parameters;
    larger.parameters.items = arena_new(&arena, (given.count + 1) * sizeof(Text));
    for (size_t i = 0; i < given.count; i++) {
        uint64_t count = 0, *twice = arena_new(&arena, sizeof count);
        memcpy(&count, given.items[i].bytes, given.items[i].size <= sizeof count ? given.items[i].size : 0);
        *twice = 2 * count;
        larger.parameters.items[i] =
            count && count < LEAST_REAL_BITS ? (Text){(char *)twice, given.items[i].size, 0} : given.items[i];
    }
    stores = stores || slice_search(&request, 0, slice->module, watch, UNLIKELY_BUDGET).incident.instruction;
    arena_free(&arena);
    return stores;
}

/* A launch that fills the array beside a stale element, but skips that. It skipped it for what it read in the
 * place of what it read for the neighbour. */
static void find_omission(WriterChain *chain, SliceInput input) {
    ReplayElement stale = input.element;
    size_t first = input.writer < 0 ? 0 : chain->links.items[input.writer].slice.launch + 1;
    int link = -1;
    for (size_t launch = chain->links.items[0].slice.launch; link < 0 && launch-- > first;) {
        ReplayElement before = stale;
        if (read_element(chain, launch, &before)) {
            if (before.bits != stale.bits) {
                return;
            }
            link = add_neighbour(chain, launch, input);
        }
    }
    if (link < 0) {
        return;
    }
    LaunchSlice *slice = &chain->links.items[link].slice;
    bool is_beside = slice->incident.address - stale.address + stale.size <= 2ULL * stale.size;
    chain->needs_host = input.writer < 0 || !is_beside || stores_if_larger(chain, slice, stale.address);
    SliceInput *steering = NULL;
    array_each (each, &slice->inputs) {
        steering = !steering && !each->feeds_address && !is_plain_data(&each->element) ? each : steering;
    }
    if (steering) {
        SliceInput twin = *steering;
        twin.element.address +=
            slice->incident.address < stale.address ? twin.element.size : -twin.element.size;
        if (read_element(chain, slice->launch, &twin.element)) {
            twin.is_needed = true;
            array_insert(&slice->inputs, 0, twin);
        }
    }
}

static void follow_inputs(WriterChain *chain, size_t index) {
    ChainLink link = chain->links.items[index];
    size_t followed = 0;
    bool is_fault = !link.depth && !chain->request->seeks_nan;
    /* A step of zero is enough for that. */
    bool minds_zeros = is_fault && link.slice.incident.kind == FAULT_HANG;
    array_each (input, &link.slice.inputs) {
        if ((input->is_needed || minds_zeros) && (is_fault || !is_plain_data(&input->element)) &&
            followed++ < MOST_INPUTS_FOLLOWED) {
            input->writer = find_writer(chain, link.slice.launch, input->element, link.depth + 1);
            if (is_fault && followed == 1 && input->feeds_address && input->is_needed) {
                find_omission(chain, *input);
            }
        }
    }
}

WriterChain writers_follow(const EmulationRequest *request, DecodedModule *module, LaunchSlice fault) {
    WriterChain chain = {request, memory_new(request->snapshot->launches.count * sizeof(DecodedModule *)),
                         .links = {0}};
    chain.modules[fault.launch] = module;
    array_push(&chain.links, (ChainLink){fault, 0});
    for (size_t i = 0; i < chain.links.count && !cancel_is_raised(request->cancel); i++) {
        follow_inputs(&chain, i);
    }
    return chain;
}

void writers_free(WriterChain *chain) {
    array_each (link, &chain->links) {
        slice_free(&link->slice);
    }
    for (size_t i = 0; i < chain->request->snapshot->launches.count; i++) {
        decoded_module_delete(chain->modules[i]);
    }
    free(chain->modules);
    array_free(&chain->links);
}
