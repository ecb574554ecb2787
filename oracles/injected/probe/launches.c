/* A site is a kernel, a stack and the states of its pointers. The "latest" line is mapped and changed in
 * place, so a launch costs no system call, and the line outlives a process that is killed in a hang. */
#include "launches.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define BLANK_NUMBER "         0"
#define LATEST_END BLANK_NUMBER ",\"returned\":0,\"milliseconds\":" BLANK_NUMBER "}\n"
enum { DIGITS = sizeof BLANK_NUMBER - 1, END_LENGTH = sizeof LATEST_END - 1 };
enum { RETURNED_AT = sizeof BLANK_NUMBER ",\"returned\":" - 1, MILLISECONDS_AT = END_LENGTH - 2 - DIGITS };

typedef struct Pointer {
    uint32_t parameter, offset;
    const char *state;
    Allocation *allocation; /* only while the launch is being recorded */
} Pointer;

struct SitePointers {
    bool known;
    Pointer *items;
    size_t count;
};

static void *resize(void *items, size_t count, size_t size) {
    items = reallocarray(items, count, size);
    if (!items) {
        abort();
    }
    return items;
}

static SitePointers find_pointers(const Parameters *parameters, const Ledger *allocations) {
    SitePointers found = {.known = parameters != NULL};
    for (uint32_t index = 0; parameters && index < parameters->count; index++) {
        Bytes value = {parameters->values[index], parameters->sizes[index]};
        for (uint32_t offset = 0; value.data && offset + 8 <= value.size; offset += 8) {
            Allocation *allocation = ledger_find(allocations, bytes_number(value, offset, 8));
            if (allocation) {
                const char *state = allocation->freed     ? "freed"
                                    : allocation->written ? "written"
                                                          : "unwritten";
                found.items = resize(found.items, found.count + 1, sizeof(Pointer));
                found.items[found.count++] = (Pointer){index, offset, state, allocation};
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

void launches_write_pointers(Event *event, const Launches *launches, uint32_t site) {
    const SitePointers *pointers = &launches->pointers[site - 1];
    if (!pointers->known) {
        return;
    }
    event_open(event, "pointers", '[');
    for (size_t index = 0; index < pointers->count; index++) {
        event_open(event, NULL, '{');
        event_number(event, "parameter", pointers->items[index].parameter);
        event_number(event, "offset", pointers->items[index].offset);
        event_text(event, "state", pointers->items[index].state);
        event_close(event, '}');
    }
    event_close(event, ']');
}

/* Takes the pointers. */
static uint32_t add_site(Launches *launches, const Attempt *attempt, const Stack *stack,
                         SitePointers *pointers) {
    launches->pointers = resize(launches->pointers, launches->site_count + 1, sizeof(SitePointers));
    launches->pointers[launches->site_count++] = *pointers;
    *pointers = (SitePointers){0};
    Event event = event_begin("launch");
    event_number(&event, "site", launches->site_count);
    event_text(&event, "kernel", attempt->kernel);
    launches_write_geometry(&event, attempt->geometry);
    launches_write_pointers(&event, launches, launches->site_count);
    event_stack(&event, stack);
    event_end(&event);
    return launches->site_count;
}

static uint32_t find_site(Launches *launches, const Attempt *attempt, SitePointers *pointers) {
    Stack stack = stack_here();
    uint64_t key = key_mix(key_of_stack(&stack), (uintptr_t)attempt->function);
    for (size_t index = 0; index < pointers->count; index++) {
        const Pointer *pointer = &pointers->items[index];
        key = key_mix(key_mix(key, (uint64_t)pointer->parameter << 32 | pointer->offset),
                      (uintptr_t)pointer->state);
    }
    Count *count = tally_find(&launches->sites, key);
    if (count->site == 0 && quota_allows(&launches->quota, key)) {
        count->site = add_site(launches, attempt, &stack, pointers);
    }
    return count->site;
}

static char *map_latest(void) {
    Event event = event_begin("latest");
    event_literal(&event, "site", BLANK_NUMBER);
    event_number(&event, "returned", 0);
    event_literal(&event, "milliseconds", BLANK_NUMBER);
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

__attribute__((constructor)) static void note_load_time(void) {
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
    if (launches->latest) {
        overwrite_number(launches->latest, site);
        overwrite_number(launches->latest + MILLISECONDS_AT, (uint32_t)(milliseconds_now() - loaded_at));
        launches->latest[RETURNED_AT] = '0';
    }
}

uint32_t launches_record(Launches *launches, const Attempt *attempt, const Ledger *allocations) {
    SitePointers pointers = find_pointers(attempt->parameters, allocations);
    for (size_t index = 0; index < pointers.count; index++) {
        pointers.items[index].allocation->written = true;
    }
    Count *kernel = tally_find(&launches->kernels, key_mix(0, (uintptr_t)attempt->function));
    if (++kernel->times <= EVENTS_LAUNCHES_EXAMINED) {
        kernel->site = find_site(launches, attempt, &pointers);
    }
    free(pointers.items);
    set_latest(launches, kernel->site);
    return kernel->site;
}

void launches_returned(Launches *launches, uint32_t site) {
    if (launches->latest && launches->last_site == site) {
        launches->latest[RETURNED_AT] = '1';
    }
}
