/* Records launches at a bounded cost: one event a site, and one line that always names the last. */
#pragma once

#include "../facts/limits.h"
#include "history.h"

/* A kernel's arguments: values[index] points to sizes[index] bytes. */
typedef struct Parameters {
    void *const *values;
    const uint32_t *sizes;
    size_t count;
} Parameters;

typedef struct Attempt {
    const void *function; /* tells kernels apart */
    const char *kernel;
    const Geometry *geometry;
    const Parameters *parameters;
} Attempt;

typedef struct LaunchPointer {
    uint32_t parameter, offset;
    uint64_t address;
    const char *state; /* before the launch */
} LaunchPointer;

/* The words of a launch's arguments that point into allocations. */
typedef struct LaunchPointers {
    bool known;
    LaunchPointer *items;
    size_t count;
    uint64_t ends; /* a bit for each parameter that points just past the allocation of an earlier word */
} LaunchPointers;

typedef struct Launches {
    Quota quota;
    Tally kernels, sites;
    uint64_t count;
    uint32_t site_count, last_site;
    uint64_t began, longest; /* in milliseconds: the last launch, and the slowest that has returned */
    char *latest;            /* the changing end of the "latest" line, mapped from the file */
    bool latest_written;
} Launches;

/* Returns the site, or 0 past the quota. Allocations that the kernel is given count as written afterwards.
 * The caller frees the pointers' items. */
uint32_t launches_record(Launches *launches, const Attempt *attempt, const Ledger *allocations,
                         LaunchPointers *pointers);
void launches_returned(Launches *launches, uint32_t site);

void launches_write_geometry(Event *event, const Geometry *geometry);
void launches_write_pointers(Event *event, const LaunchPointers *pointers, const Ledger *allocations,
                             bool urgent);
/* The times of launches count from the last call of this; the first is when the library is loaded. */
void launches_start_clock(void);
