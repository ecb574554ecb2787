/* Named counters of calls and seconds, for --stats. Threads may share them. */
#pragma once

#include <jansson.h>

typedef struct Stats Stats;

Stats *stats_new(void);
void stats_delete(Stats *stats);
/* Counts one call. `stats` may be NULL. */
void stats_add(Stats *stats, const char *name, double seconds);
/* {"name": {"count": N, "seconds": S}, ...}, in order of first use. */
json_t *stats_json(Stats *stats);
