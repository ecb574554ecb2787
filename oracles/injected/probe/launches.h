/* Records launches at a bounded cost: one event a site, and one line that always names the last. */
#pragma once

#include "../facts/limits.h"
#include "ledger.h"
#include "tally.h"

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

typedef struct SitePointers SitePointers;

typedef struct Launches {
    Quota quota;
    Tally kernels, sites;
    SitePointers *pointers; /* by site, from 1 */
    uint32_t site_count, last_site;
    char *latest; /* the changing end of the "latest" line, mapped from the file */
    bool latest_written;
} Launches;

/* Returns the site, or 0 past the quota. Allocations that the kernel is given count as written afterwards. */
uint32_t launches_record(Launches *launches, const Attempt *attempt, const Ledger *allocations);
void launches_returned(Launches *launches, uint32_t site);

void launches_write_geometry(Event *event, const Geometry *geometry);
void launches_write_pointers(Event *event, const Launches *launches, uint32_t site);
