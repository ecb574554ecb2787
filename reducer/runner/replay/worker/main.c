/* See protocol.h. Pointers are moved to new allocations, as they will be in the reproducer. */
#include "base/memory.h"
#include "runner/replay/protocol.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    ATTRIBUTE_DYNAMIC_SHARED = 8,
    ATTRIBUTE_LARGE_CLUSTER = 14,
    LAUNCH_COOPERATIVE = 2,
    LAUNCH_CLUSTER = 4
};
/* Left unmapped between the regions and their pristine copies, so that an overrun finds nothing there. */
static const size_t gap_bytes = 1 << 30;

static void *driver;

static void require(const char *name, int result) {
    if (result != 0) {
        printf("%s fails with error %d\n", name, result);
        exit(EXIT_FAILURE);
    }
}

/* Every argument of the calls that are made here travels in one register. */
typedef int DriverCall(uint64_t, uint64_t, uint64_t, uint64_t);

static int call(const char *name, const uint64_t arguments[4]) {
    DriverCall *function = NULL;
    *(void **)&function = dlsym(driver, name);
    return function ? function(arguments[0], arguments[1], arguments[2], arguments[3]) : -1;
}

#define TRY(name, ...) call(name, (uint64_t[4]){__VA_ARGS__})
#define MUST(name, ...) require(name, TRY(name, __VA_ARGS__))
#define AT(pointer) ((uintptr_t)(pointer))

typedef struct PlacedRegion {
    uint64_t address, pristine;
} PlacedRegion;

typedef struct Replayer {
    const SnapshotLaunch *launch;
    uint64_t module, function;
    PlacedRegion *regions;
    void **arguments;
    SnapshotPointers pointers;
    Array(uint64_t) listed;
} Replayer;

static uint64_t moved(const Replayer *replayer, uint64_t word) {
    const SnapshotRegion *region = snapshot_region_at(replayer->launch, word);
    return region
               ? replayer->regions[region - replayer->launch->regions.items].address + word - region->address
               : word;
}

static void load(Replayer *replayer) {
    const SnapshotLaunch *launch = replayer->launch;
    uint64_t context = 0;
    MUST("cuInit", 0);
    MUST("cuDevicePrimaryCtxRetain", AT(&context), 0);
    MUST("cuCtxSetCurrent", context);
    MUST("cuModuleLoadData", AT(&replayer->module),
         AT(launch->code->cubin.size || !launch->code->ptx ? text_string(&launch->code->cubin)
                                                           : launch->code->ptx));
    MUST("cuModuleGetFunction", AT(&replayer->function), replayer->module, AT(launch->kernel));
    TRY("cuFuncSetAttribute", replayer->function, ATTRIBUTE_DYNAMIC_SHARED, launch->shape.shared_bytes);
    TRY("cuFuncSetAttribute", replayer->function, ATTRIBUTE_LARGE_CLUSTER, 1);
}

static void allocate(Replayer *replayer, bool frees) {
    const SnapshotRegions *regions = &replayer->launch->regions;
    uint64_t gap = 0;
    replayer->regions = memory_new((regions->count + 1) * sizeof *replayer->regions);
    for (size_t index = 0; index < regions->count; index++) {
        const SnapshotRegion *region = &regions->items[index];
        if (region->bytes) {
            MUST("cuMemAlloc_v2", AT(&replayer->regions[index].pristine), region->size);
            MUST("cuMemcpyHtoD_v2", replayer->regions[index].pristine, AT(region->bytes), region->size);
        }
    }
    TRY("cuMemAlloc_v2", AT(&gap), gap_bytes);
    for (size_t index = 0; index < regions->count; index++) {
        const SnapshotRegion *region = &regions->items[index];
        uint64_t *address = &replayer->regions[index].address;
        if (region->variable) {
            MUST("cuModuleGetGlobal_v2", AT(address), 0, replayer->module, AT(region->variable));
        } else {
            MUST("cuMemAlloc_v2", AT(address), region->size);
        }
    }
    TRY("cuMemFree_v2", gap);
    for (size_t index = 0; index < regions->count; index++) {
        if (frees && !regions->items[index].bytes) {
            MUST("cuMemFree_v2", replayer->regions[index].address);
        }
    }
}

static void set_arguments(Replayer *replayer, uint64_t bound) {
    ParameterBytes parameters =
        trial_parameters(replayer->launch, bound, replayer->listed.items, replayer->listed.count);
    for (size_t index = 0; index < parameters.count; index++) {
        size_t size = parameters.items[index].size;
        uint64_t *words = (uint64_t *)text_take(&parameters.items[index]);
        for (size_t word = 0; word < size / sizeof *words; word++) {
            words[word] = moved(replayer, words[word]);
        }
        free(replayer->arguments[index]);
        replayer->arguments[index] = words;
    }
    array_free(&parameters);
}

/* Those from `first` up to `end`. */
static void restore_words(const Replayer *replayer, uint64_t first, uint64_t end) {
    const SnapshotRegions *regions = &replayer->launch->regions;
    uint64_t start = structure_words(replayer->launch);
    for (size_t index = 0; index < regions->count; start += region_words(&regions->items[index++])) {
        uint64_t size = regions->items[index].bytes ? regions->items[index].size : 0;
        uint64_t from = first > start ? (first - start) * REPLAY_WORD_BYTES : 0;
        uint64_t to = end > start ? (end - start) * REPLAY_WORD_BYTES : 0;
        to = to < size ? to : size;
        if (from < to) {
            MUST("cuMemcpyDtoD_v2", replayer->regions[index].address + from,
                 replayer->regions[index].pristine + from, to - from);
        }
    }
}

static void restore(const Replayer *replayer, uint64_t bound) {
    const SnapshotRegions *regions = &replayer->launch->regions;
    for (size_t index = 0; index < regions->count; index++) {
        if (regions->items[index].bytes) {
            MUST("cuMemsetD8_v2", replayer->regions[index].address, 0, regions->items[index].size);
        }
    }
    restore_words(replayer, 0, bound);
    array_each (word, &replayer->listed) {
        restore_words(replayer, *word, *word + 1);
    }
    array_each (pointer, &replayer->pointers) {
        uint64_t target = moved(replayer, pointer->target);
        MUST("cuMemcpyHtoD_v2", moved(replayer, pointer->address), AT(&target), sizeof target);
    }
}

static int launch_and_wait(const Replayer *replayer, const LaunchShape *shape) {
    struct {
        int kind, padding;
        uint32_t value[16];
    } attributes[] = {{LAUNCH_COOPERATIVE, 0, {shape->is_cooperative}},
                      {LAUNCH_CLUSTER, 0, {shape->cluster[0], shape->cluster[1], shape->cluster[2]}}};
    struct {
        uint32_t grid[3], block[3], shared;
        void *stream, *attributes;
        unsigned count;
    } configuration = {
        .shared = shape->shared_bytes, .attributes = attributes, .count = shape->cluster[0] ? 2 : 1};
    memcpy(configuration.grid, shape->grid, sizeof shape->grid);
    memcpy(configuration.block, shape->block, sizeof shape->block);
    int refusal = TRY("cuLaunchKernelEx", AT(&configuration), replayer->function, AT(replayer->arguments), 0);
    int fault = TRY("cuCtxSynchronize", 0);
    require("cuLaunchKernelEx", fault ? 0 : refusal);
    return fault;
}

/* The size of the NaN whose upper bytes are these; 0 if they are no such. */
static unsigned nan_size(const uint8_t *bytes, uint64_t end) {
    uint16_t top = 0, below = 0;
    memcpy(&top, bytes + end - 2, sizeof top);
    memcpy(&below, bytes + end - (end % 4 ? 2 : 4), sizeof below);
    return end % 8 == 0 && (top & 0x7fff) == 0x7ff8 && !below ? 8
           : top != 0x7fff                                    ? 0
           : below == 0xffff                                  ? 4
                                                              : 2;
}

/* In the lower half of a word, the bits of one may be a part of a float, so those come last. */
static bool find_nan(const Replayer *replayer, uint64_t wanted, uint64_t *address, unsigned *size) {
    *size = 0;
    for (uint64_t first = 4; first && !*size; first -= 2) {
        array_each (region, &replayer->launch->regions) {
            bool is_anywhere = wanted == REPLAY_ANY_NAN;
            if (*size || !region->bytes || (!is_anywhere && wanted - region->address >= region->size)) {
                continue;
            }
            uint64_t start = is_anywhere ? region->address : wanted & ~7ULL,
                     length = region->address + region->size - start;
            length = is_anywhere || length < 8 ? length : 8;
            uint8_t *bytes = memory_new(length);
            MUST("cuMemcpyDtoH_v2", AT(bytes), moved(replayer, start), length);
            for (uint64_t end = first; end <= length && !*size; end += 4) {
                *size = nan_size(bytes, end);
                *address = start + end - *size;
                bool is_new =
                    memcmp(bytes + end - *size, region->bytes + (*address - region->address), *size) != 0;
                *size = is_new && (is_anywhere || *address == wanted) ? *size : 0;
            }
            free(bytes);
        }
    }
    return *size;
}

int main(int count, char **arguments) {
    enum { FOLDER = 1, NAN_AT, FREES, BLOCKS, FROM, TO, STEP, FIRST_WORD };
    static Replayer replayer;
    Error error = {0};
    const Snapshot *snapshot = count >= FIRST_WORD ? snapshot_read(arguments[FOLDER], &error) : NULL;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!snapshot || !driver) {
        puts(error.message ? error.message : "no NVIDIA driver is installed");
        return EXIT_FAILURE;
    }
    replayer.launch = array_last(&snapshot->launches);
    replayer.pointers = snapshot_pointers(replayer.launch);
    load(&replayer);
    allocate(&replayer, string_equal(arguments[FREES], "1"));
    replayer.arguments = memory_new((replayer.launch->parameters.count + 1) * sizeof *replayer.arguments);
    for (int index = FIRST_WORD; index < count; index++) {
        array_push(&replayer.listed, strtoull(arguments[index], NULL, 10));
    }
    LaunchShape shape = trial_shape(replayer.launch->shape, (uint32_t)strtoul(arguments[BLOCKS], NULL, 10));
    uint64_t last = strtoull(arguments[TO], NULL, 10), step = strtoull(arguments[STEP], NULL, 10);
    for (uint64_t bound = strtoull(arguments[FROM], NULL, 10);; bound += step) {
        bound = bound < last && step ? bound : last;
        set_arguments(&replayer, bound);
        restore(&replayer, bound);
        int fault = launch_and_wait(&replayer, &shape);
        uint64_t wanted = strtoull(arguments[NAN_AT], NULL, 10), address = 0;
        unsigned size = 0;
        if (wanted && !fault && find_nan(&replayer, wanted, &address, &size)) {
            printf("fault %" PRIu64 " 0 %" PRIu64 " %u\n", bound, address, size);
            return EXIT_SUCCESS;
        }
        if (fault || bound == last) {
            printf(fault ? "fault %" PRIu64 " %d\n" : "passes\n", bound, fault);
            return EXIT_SUCCESS;
        }
    }
}
