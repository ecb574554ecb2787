/* A fault costs a process and a pass next to nothing. So each question is a series of trials with ever more
 * of the data, and the first to fault has gained a word that is needed. */
#include "runner/replay/needed_data.h"

#include "base/path.h"
#include "base/process/process.h"
#include "program/failure.h"
#include "runner/replay/protocol.h"

#include <inttypes.h>

enum { TRIALS_PER_PROCESS = 256, MOST_WORDS = 16, MOST_POINTERS = 256, NEIGHBOURS_SEEN = 8 };
static const double worker_seconds = 120;

typedef struct DataSearch {
    const ReplayRequest *request;
    const SnapshotLaunch *launch;
    Array(uint64_t) needed; /* the highest first */
    bool keeps_freed_alive;
    uint32_t blocks;
    ReplayElement *nan; /* where one is sought: the first trial that gives one sets its place */
    Error *why;
} DataSearch;

static Outcome run_worker(const DataSearch *search, uint64_t from, uint64_t to, uint64_t step) {
    Strings words = {0}, environment = {0};
    strings_take(&words, path_installed(REPLAY_WORKER));
    strings_add(&words, search->request->folder);
    strings_take(&words, string_format("%" PRIu64, search->nan ? search->nan->address : 0));
    strings_add(&words, search->keeps_freed_alive ? "0" : "1");
    strings_take(&words, string_format("%u", search->blocks));
    strings_take(&words, string_format("%" PRIu64, from));
    strings_take(&words, string_format("%" PRIu64, to));
    strings_take(&words, string_format("%" PRIu64, step));
    array_each (word, &search->needed) {
        strings_take(&words, string_format("%" PRIu64, *word));
    }
    strings_add(&environment, "CUDA_DEVICE_MAX_CONNECTIONS=1"); /* a context is made in half the time */
    if (search->request->device) {
        strings_take(&environment, string_format("CUDA_VISIBLE_DEVICES=%s", search->request->device));
    }
    Outcome outcome = process_run(&(Command){.words = &words,
                                             .environment = &environment,
                                             .separate_errors = true,
                                             .limits.seconds = worker_seconds,
                                             .cancel = search->request->cancel});
    strings_free(&environment);
    strings_free(&words);
    return outcome;
}

/* The kernel may print too, so the worker's answer is the last line. */
static bool first_fault(const DataSearch *search, uint64_t from, uint64_t to, uint64_t step,
                        uint64_t *bound) {
    Outcome outcome = run_worker(search, from, to, step);
    Strings lines = strings_split(text_string(&outcome.output), "\n");
    const char *answer =
        outcome.ending == ENDED_BY_EXIT && lines.count ? *array_last(&lines) : "it does not end";
    char *rest = NULL;
    *bound = string_starts(answer, "fault ") ? strtoull(answer + strlen("fault "), &rest, 10) : 0;
    bool is_same = rest && error_codes_agree((int)strtol(rest, &rest, 10), search->request->snapshot->error);
    if (is_same && search->nan) {
        search->nan->address = strtoull(rest, &rest, 10);
        search->nan->size = (uint8_t)strtoul(rest, NULL, 10);
    }
    if (!is_same) {
        error_set(search->why, "when it is launched alone, %s",
                  rest                             ? "it faults in another way"
                  : string_equal(answer, "passes") ? (search->nan ? "it makes no NaN" : "it does not fault")
                                                   : answer);
    }
    strings_free(&lines);
    outcome_free(&outcome);
    return is_same;
}

/* The least bound from `from` up that faults, given that `bound` does. */
static bool narrow(const DataSearch *search, uint64_t from, uint64_t *bound) {
    for (;;) {
        uint64_t step = (*bound - from) / TRIALS_PER_PROCESS + 1;
        if (!first_fault(search, from, *bound, step, bound)) {
            return false;
        }
        if (step == 1 || *bound <= from) {
            return true;
        }
        from += (*bound - from - 1) / step * step + 1;
    }
}

/* Adds those that are needed from `first` up to `end`, while all below them are there. */
static bool find_words(DataSearch *search, uint64_t first, uint64_t end) {
    for (size_t found = 0; narrow(search, first, &end); found++) {
        if (end == first) {
            return true;
        }
        if (found == MOST_WORDS) {
            return error_set(search->why, "it needs more than %d elements of its data", MOST_WORDS);
        }
        array_push(&search->needed, --end);
    }
    return false;
}

/* The sanitizer takes a minute over millions of threads that all fault. */
static LaunchShape cut_grid(const DataSearch *found) {
    enum { GROWTH = 16 };
    const LaunchShape *shape = &found->launch->shape;
    uint64_t bound = structure_words(found->launch),
             count = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
    DataSearch search = *found;
    search.why = NULL;
    for (search.blocks = 1; !shape->cluster[0] && (uint64_t)search.blocks * GROWTH <= count &&
                            search.blocks < UINT32_MAX / GROWTH;
         search.blocks *= GROWTH) {
        if (first_fault(&search, bound, bound, 1, &(uint64_t){0})) {
            return trial_shape(*shape, search.blocks);
        }
    }
    return *shape;
}

/* Whether the launch passes without any one of the first `count` needed words; with none, if nothing is
 * freed. */
static bool needs_each(const DataSearch *search, size_t count) {
    bool passes = true;
    for (size_t left_out = 0; passes && (left_out < count || left_out == 0); left_out++) {
        DataSearch control = {search->request, search->launch, .keeps_freed_alive = count == 0,
                              .nan = search->nan};
        for (size_t index = 0; index < search->needed.count; index++) {
            if (index != left_out || count == 0) {
                array_push(&control.needed, search->needed.items[index]);
            }
        }
        passes = !first_fault(&control, 0, 0, 1, &(uint64_t){0});
        array_free(&control.needed);
    }
    return passes;
}

/* Structures have padding with whatever the stack held. But a bound that becomes zero makes a new fault, so
 * they are cut only if the bad values, or else the freed memory, are still what makes the launch fault. */
static ParameterBytes cut_structures(const DataSearch *found) {
    const SnapshotLaunch *launch = found->launch;
    DataSearch search = {.request = found->request, .launch = launch, .nan = found->nan};
    bool has_culprit = found->needed.count > 0;
    array_each (region, &launch->regions) {
        has_culprit |= !region->bytes;
    }
    array_each (word, &found->needed) {
        array_push(&search.needed, *word);
    }
    bool is_cut = has_culprit && structure_words(launch) > 0 &&
                  find_words(&search, 0, structure_words(launch)) && needs_each(&search, found->needed.count);
    ParameterBytes parameters =
        trial_parameters(launch, is_cut ? 0 : UINT64_MAX, search.needed.items, search.needed.count);
    array_free(&search.needed);
    return parameters;
}

static uint32_t word_at(const SnapshotRegion *region, uint64_t offset) {
    uint32_t word = 0;
    if (offset < region->size) {
        memcpy(&word, region->bytes + offset,
               region->size - offset < sizeof word ? region->size - offset : sizeof word);
    }
    return word;
}

/* In an array of 64-bit integers, every other word only repeats a sign. */
static bool are_wide(const SnapshotRegion *region, uint64_t start, int64_t step) {
    size_t others = 0;
    for (uint64_t at = start + step, seen = 0; seen < NEIGHBOURS_SEEN; at += step, seen++) {
        uint32_t low = word_at(region, at), high = word_at(region, at + 4);
        if (high != (low >> 31 ? UINT32_MAX : 0)) {
            return false;
        }
        others += low != 0;
    }
    return others > 1;
}

/* The array may end on either side. */
static bool is_among_wide(const SnapshotRegion *region, uint64_t offset) {
    uint64_t start = offset - offset % 8;
    return start + 8 <= region->size && (are_wide(region, start, -8) || are_wide(region, start, 8));
}

static ReplayElement element_of(const SnapshotLaunch *launch, uint64_t word) {
    const SnapshotRegion *region = launch->regions.items;
    for (word -= structure_words(launch); word >= region_words(region); region++) {
        word -= region_words(region);
    }
    uint64_t offset = word * REPLAY_WORD_BYTES;
    if (!is_among_wide(region, offset)) {
        return (ReplayElement){region->address + offset, word_at(region, offset), 4, ELEMENT_SIGNED};
    }
    offset -= offset % 8;
    uint64_t bits = (uint64_t)word_at(region, offset + 4) << 32 | word_at(region, offset);
    return (ReplayElement){region->address + offset, bits, 8, ELEMENT_SIGNED};
}

/* By the nearest pointer at or below it, as one allocation may hold many arrays. */
static ArgumentPlace place_of(const SnapshotLaunch *launch, uint64_t address) {
    const SnapshotRegion *region = snapshot_region_at(launch, address);
    uint64_t pointer;
    snapshot_parameter_into(launch, region, address, &pointer);
    return snapshot_place_of(launch, pointer, address);
}

static int by_address(const void *left, const void *right) {
    uint64_t one = ((const ReplayElement *)left)->address, other = ((const ReplayElement *)right)->address;
    return (one > other) - (one < other);
}

/* Libraries' headers fill a module with variables that no kernel reads. */
static bool is_needed(const SnapshotLaunch *launch, const SnapshotRegion *region, const Replay *replay) {
    bool is_used =
        !region->variable || snapshot_parameter_into(launch, region, UINT64_MAX, &(uint64_t){0}) >= 0;
    array_each (element, &replay->elements) {
        is_used |= element->address - region->address < region->size ||
                   element->bits - region->address < region->size;
    }
    return is_used;
}

static void add_launch(const DataSearch *search, Replay *replay) {
    const SnapshotLaunch *launch = search->launch;
    array_push(&replay->launches,
               {.original = launch, .shape = cut_grid(search), .parameters = cut_structures(search)});
    array_each (region, &launch->regions) {
        if (is_needed(launch, region, replay)) {
            array_push(&replay->buffers,
                       {region->address, region->size, !region->bytes, string_copy(region->variable)});
        }
    }
}

bool needed_data_find(const ReplayRequest *request, Replay *replay, BadValues *values, Error *why) {
    ReplayElement nan = {REPLAY_ANY_NAN, .kind = ELEMENT_FLOAT};
    DataSearch search = {request, array_last(&request->snapshot->launches),
                         .nan = request->seeks_nan ? &nan : NULL, .why = why};
    SnapshotPointers pointers = snapshot_pointers(search.launch);
    uint64_t first = structure_words(search.launch), end = first;
    array_each (region, &search.launch->regions) {
        end += region_words(region);
    }
    bool is_found = pointers.count <= MOST_POINTERS
                        ? (!search.nan || first_fault(&search, end, end, 1, &(uint64_t){0})) &&
                              find_words(&search, first, end)
                        : error_set(why, "its memory holds more than %d pointers", MOST_POINTERS);
    /* Without an emulation, nothing tells a division of zeros from the original's. */
    if (is_found && search.nan && !search.needed.count) {
        is_found = error_set(why, "it makes a NaN of zeros too, so the data that is to blame cannot be told");
    }
    if (is_found) {
        *replay = (Replay){.result = search.nan ? nan : (ReplayElement){0}};
        array_each (word, &search.needed) {
            ReplayElement element = element_of(search.launch, *word);
            if (search.nan && element.size == sizeof(float) && element.bits >> 23) {
                element.kind = ELEMENT_FLOAT;
            }
            if (!replay->elements.count || array_last(&replay->elements)->address != element.address) {
                array_push(&replay->elements, element);
                array_push(values, {.place = place_of(search.launch, element.address), .element = element});
            }
        }
        array_each (pointer, &pointers) {
            array_push(&replay->elements, {pointer->address, pointer->target, 8, ELEMENT_UNSIGNED});
        }
        array_sort(&replay->elements, by_address);
        add_launch(&search, replay);
    }
    array_free(&pointers);
    array_free(&search.needed);
    return is_found;
}
