/* A site is a kernel, a stack and the states of its pointers. The "latest" line is mapped and changed in
 * place, so a launch costs no system call, and the line outlives a process that is killed in a hang. */
#include "launches.h"

#include "watchdog.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define BLANK_NUMBER "         0"
#define LONGEST ",\"longest\":" BLANK_NUMBER
#define LAUNCHES ",\"launches\":" BLANK_NUMBER
#define LATEST_END BLANK_NUMBER ",\"returned\":0,\"milliseconds\":" BLANK_NUMBER LAUNCHES LONGEST "}\n"
enum { MOST_ENDS = 64 };
enum { DIGITS = sizeof BLANK_NUMBER - 1, END_LENGTH = sizeof LATEST_END - 1 };
enum { RETURNED_AT = sizeof BLANK_NUMBER ",\"returned\":" - 1, LONGEST_AT = END_LENGTH - 2 - DIGITS };
enum {
    LAUNCHES_AT = LONGEST_AT - (sizeof LONGEST - 1),
    MILLISECONDS_AT = LAUNCHES_AT - (sizeof LAUNCHES - 1)
};

static void *resize(void *items, size_t count, size_t size) {
    items = reallocarray(items, count, size);
    if (!items) {
        abort();
    }
    return items;
}

static bool ends_earlier(const LaunchPointers *earlier, const Ledger *allocations, uint64_t address) {
    const Allocation *ended = ledger_find(allocations, address - 1);
    for (size_t index = 0; ended && index < earlier->count; index++) {
        if (ledger_find(allocations, earlier->items[index].address) == ended) {
            return true;
        }
    }
    return false;
}

static LaunchPointers find_pointers(const Parameters *parameters, const Ledger *allocations) {
    LaunchPointers found = {.known = parameters != NULL};
    for (uint32_t index = 0; parameters && index < parameters->count; index++) {
        Bytes value = {parameters->values[index], parameters->sizes[index]};
        for (uint32_t offset = 0; value.data && offset + 8 <= value.size; offset += 8) {
            uint64_t address = bytes_number(value, offset, 8);
            const Allocation *allocation = ledger_find(allocations, address);
            if (allocation) {
                const char *state = allocation->freed     ? "freed"
                                    : allocation->written ? "written"
                                                          : "unwritten";
                found.items = resize(found.items, found.count + 1, sizeof(LaunchPointer));
                found.items[found.count++] = (LaunchPointer){index, offset, address, state};
            } else if (index < MOST_ENDS && ends_earlier(&found, allocations, address)) {
                found.ends |= (uint64_t)1 << index;
            }
        }
    }
    return found;
}

void launches_write_geometry(Event *event, const Geometry *geometry) {
    for (int part = 0; part < 2; part++) {
        event_open(event, part == 0 ? "grid" : "block", '[');
        for (int axis = 0; axis < 3; axis++) {
            event_number(event, NULL, part == 0 ? geometry->grid[axis] : geometry->block[axis]);
        }
        event_close(event, ']');
    }
    event_number(event, "shared", (int64_t)geometry->shared);
}

void launches_write_pointers(Event *event, const LaunchPointers *pointers, const Ledger *allocations,
                             bool urgent) {
    if (!pointers->known) {
        return;
    }
    event_open(event, "pointers", '[');
    for (size_t index = 0; index < pointers->count; index++) {
        const LaunchPointer *pointer = &pointers->items[index];
        event_open(event, NULL, '{');
        event_number(event, "parameter", pointer->parameter);
        event_number(event, "offset", pointer->offset);
        event_text(event, "state", pointer->state);
        history_write(event, ledger_find(allocations, pointer->address), pointer->address, urgent);
        event_close(event, '}');
    }
    event_close(event, ']');
    if (pointers->ends) {
        event_open(event, "ends", '[');
        for (int parameter = 0; parameter < MOST_ENDS; parameter++) {
            if (pointers->ends >> parameter & 1) {
                event_number(event, NULL, parameter);
            }
        }
        event_close(event, ']');
    }
}

static uint32_t add_site(Launches *launches, const Attempt *attempt, const Stack *stack,
                         const LaunchPointers *pointers, const Ledger *allocations) {
    Event event = event_begin_after_values("launch", false);
    event_number(&event, "site", ++launches->site_count);
    event_number(&event, "number", (int64_t)launches->count);
    event_text(&event, "kernel", attempt->kernel);
    launches_write_geometry(&event, attempt->geometry);
    launches_write_pointers(&event, pointers, allocations, false);
    event_stack(&event, stack);
    event_end(&event);
    return launches->site_count;
}

static uint64_t key_of_site(const Attempt *attempt, const Stack *stack, const LaunchPointers *pointers) {
    uint64_t key = key_mix(key_of_stack(stack), (uintptr_t)attempt->function);
    for (size_t index = 0; index < pointers->count; index++) {
        const LaunchPointer *pointer = &pointers->items[index];
        key = key_mix(key_mix(key, (uint64_t)pointer->parameter << 32 | pointer->offset),
                      (uintptr_t)pointer->state);
    }
    return key;
}

static uint32_t find_site(Launches *launches, const Attempt *attempt, const LaunchPointers *pointers,
                          const Ledger *allocations) {
    Stack stack = stack_here();
    uint64_t key = key_of_site(attempt, &stack, pointers);
    if (launches->site_count >= EVENTS_PYTHON_SITES && !tally_find(&launches->sites, key)->site) {
        stack.python.depth = 0;
        key = key_of_site(attempt, &stack, pointers);
    }
    Count *count = tally_find(&launches->sites, key);
    if (count->site == 0 && quota_allows(&launches->quota, key)) {
        count->site = add_site(launches, attempt, &stack, pointers, allocations);
    }
    return count->site;
}

static char *map_latest(void) {
    Event event = event_begin("latest");
    event_literal(&event, "site", BLANK_NUMBER);
    event_number(&event, "returned", 0);
    event_literal(&event, "milliseconds", BLANK_NUMBER);
    event_literal(&event, "launches", BLANK_NUMBER);
    event_literal(&event, "longest", BLANK_NUMBER);
    off_t end = event_end(&event);
    int file = end >= END_LENGTH ? open(event_file(), O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) {
        return NULL;
    }
    off_t start = end - END_LENGTH;
    off_t page = start - start % sysconf(_SC_PAGESIZE);
    char *mapped = mmap(NULL, (size_t)(end - page), PROT_READ | PROT_WRITE, MAP_SHARED, file, page);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped + (start - page);
}

static uint64_t milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static uint64_t loaded_at;

__attribute__((constructor)) void launches_start_clock(void) {
    loaded_at = milliseconds_now();
}

static void overwrite_number(char *place, uint32_t number) {
    char digits[] = BLANK_NUMBER;
    for (size_t at = DIGITS; number > 0; number /= 10) {
        digits[--at] = (char)('0' + number % 10);
    }
    memcpy(place, digits, DIGITS);
}

static void set_latest(Launches *launches, uint32_t site) {
    if (!launches->latest_written) {
        launches->latest_written = true;
        launches->latest = map_latest();
    }
    launches->last_site = site;
    launches->began = milliseconds_now();
    if (launches->latest) {
        overwrite_number(launches->latest, site);
        overwrite_number(launches->latest + MILLISECONDS_AT, (uint32_t)(launches->began - loaded_at));
        overwrite_number(launches->latest + LAUNCHES_AT, (uint32_t)launches->count);
        launches->latest[RETURNED_AT] = '0';
    }
}

uint32_t launches_record(Launches *launches, const Attempt *attempt, const Ledger *allocations,
                         LaunchPointers *pointers) {
    launches->count++;
    *pointers = find_pointers(attempt->parameters, allocations);
    for (size_t index = 0; index < pointers->count; index++) {
        ledger_find(allocations, pointers->items[index].address)->written = true;
    }
    Count *kernel = tally_find(&launches->kernels, key_mix(0, (uintptr_t)attempt->function));
    if (++kernel->times <= EVENTS_LAUNCHES_EXAMINED) {
        kernel->site = find_site(launches, attempt, pointers, allocations);
    }
    set_latest(launches, kernel->site);
    if (kernel->site) {
        watchdog_begin_launch();
    }
    return kernel->site;
}

void launches_returned(Launches *launches, uint32_t site) {
    watchdog_end_launch();
    if (launches->latest && launches->last_site == site) {
        launches->latest[RETURNED_AT] = '1';
        uint64_t taken = milliseconds_now() - launches->began;
        launches->longest = taken > launches->longest ? taken : launches->longest;
        overwrite_number(launches->latest + LONGEST_AT, (uint32_t)launches->longest);
    }
}
