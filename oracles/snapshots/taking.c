#include "oracles/snapshots/taking.h"

#include "base/file.h"
#include "base/path.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/injected/probe/events.h"
#include "oracles/injected/probe/snapshot/format.h"

#include <inttypes.h>

/* The first may find that the fault comes earlier, and the next that it lies deep in a graph. */
enum { MOST_RUNS = 4 };

/* The index, or NULL if no launch faulted. */
static json_t *run_once(const TakingRequest *request, const char *at, double *seconds) {
    Request run = request->run;
    Strings environment = run.environment ? strings_copy(run.environment) : (Strings){0};
    strings_take(&environment, string_format(SNAPSHOT_AT_VARIABLE "=%s", at));
    strings_add(&environment, "CUPY_CACHE_IN_MEMORY=1"); /* a cubin from its cache would have no source */
    if (request->kernel) {
        strings_take(&environment, string_format(SNAPSHOT_KERNEL_VARIABLE "=%s", request->kernel));
    }
    if (request->makes_nan) {
        strings_add(&environment, SNAPSHOT_HEALS_VARIABLE "=" SNAPSHOT_HEALS_ALL);
    }
    if (request->stuck_seconds > 0) {
        strings_take(&environment,
                     string_format(EVENTS_PATIENCE_VARIABLE "=%.0f", 1000 * request->stuck_seconds));
    }
    if (request->is_overrun) {
        strings_add(&environment, PYTORCH_WITHOUT_CACHE);
    }
    if (request->most_bytes) {
        strings_take(&environment, string_format(SNAPSHOT_MOST_VARIABLE "=%" PRIu64, request->most_bytes));
    }
    folder_remove(request->folder);
    folder_make(request->folder, NULL);
    run.environment = &environment;
    run.snapshot = request->folder;
    run.probe = true;
    Observation observation = request->observer.observe(request->observer.context, &run);
    char *path = path_join(request->folder, SNAPSHOT_INDEX);
    json_t *index = json_read_file(path, NULL);
    free(path);
    if (request->trouble && !*request->trouble) {
        *request->trouble = string_copy(observation.trouble);
    }
    *seconds = observation.run.seconds;
    observation_free(&observation);
    strings_free(&environment);
    return index;
}

Snapshot *snapshot_take(const TakingRequest *request, double *run_seconds, Error *why) {
    char *at = string_format("%" PRIu64, request->launch_count);
    bool is_taken = false;
    for (int run = 0; at && !is_taken && run < MOST_RUNS; run++) {
        json_t *index = run_once(request, at, run_seconds);
        const char *found = json_get_string(index, "at");
        is_taken = json_array_size(json_object_get(index, "launches")) > 0;
        error_set(why, "%s",
                  !found && request->kernel ? "it lies in a graph, or is not made in each run"
                  : !found                  ? "no launch faults when each is waited for"
                  : strchr(found, '.')
                      ? "its graph is too large"
                      : "it lies in a graph that cannot be run node by node, or comes at another "
                        "time in each run");
        found = !found && request->makes_nan ? "1" : found; /* tuning may have taken fewer launches */
        string_set(&at, string_equal(at, found) ? NULL : string_copy(found));
        json_decref(index);
    }
    free(at);
    if (is_taken) {
        error_free(why);
    }
    return is_taken ? snapshot_read(request->folder, why) : NULL;
}
