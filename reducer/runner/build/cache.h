/* What steps gave, by the hash of all that they read: a file, or the way in which they failed.
 * It keeps within a budget by forgetting what was used longest ago. Threads share it. */
#pragma once

#include "base/hash.h"
#include "base/process/process.h"
#include "runner/build/manifest.h"

typedef struct StepResult {
    Outcome outcome;
    char *tool;    /* the stage that failed, or NULL */
    Strings reads; /* of a compile that succeeded, the paths in the Program; none if they are unknown */
} StepResult;

void step_result_free(StepResult *result);

typedef struct Cache Cache;

Cache *cache_new(const char *folder, size_t budget_bytes);
void cache_delete(Cache *cache);
/* By these the keys of compiles are made. */
Manifests *cache_manifests(Cache *cache);

typedef enum Lookup {
    LOOKUP_FOUND,
    LOOKUP_CLAIMED, /* the caller builds it, and must call cache_release */
    LOOKUP_CANCELLED,
} Lookup;

/* Waits while another thread holds the claim. If found, fills `result`, which the caller frees,
 * and puts the file of a step that succeeded at `path`. */
Lookup cache_fetch(Cache *cache, Hash key, const char *path, const Cancel *cancel, StepResult *result);
/* The same without waiting or claiming. */
bool cache_peek(Cache *cache, Hash key, const char *path, StepResult *result);
/* The file at `path` is linked where possible, so it should not change afterwards. Needs no claim. */
void cache_store(Cache *cache, Hash key, const char *path, const StepResult *result);
void cache_release(Cache *cache, Hash key);
