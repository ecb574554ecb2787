/* While all launches are healed, no NaN is handed on, so those that leave one have made it. Sound kernels
 * make NaNs that are dropped later, and an integer may look like one. So the kernel that counts is the first
 * whose healing takes a NaN out of the output. */
#include "oracles/experiments/healing.h"

#include "oracles/injected/probe/snapshot/format.h"
#include "oracles/kinds/nan.h"

enum { MOST_KERNELS = 6 };
static const double slack_seconds = 60, slack_factor = 10;

typedef struct HealingSearch {
    Evidence *original;
    const char *folder;
    const Cancel *cancel;
    Strings environment; /* of the latest run */
} HealingSearch;

typedef enum HealedRun { RUN_SPOILT, RUN_ALIKE, RUN_HEALED } HealedRun;

static Evidence run_healing(HealingSearch *search, const char *kernels) {
    strings_free(&search->environment);
    strings_add(&search->environment, SNAPSHOT_AT_VARIABLE "=0");
    strings_take(&search->environment, string_format(SNAPSHOT_HEALS_VARIABLE "=%s", kernels));
    Request request = search->original->request;
    request.environment = &search->environment;
    request.snapshot = search->folder;
    request.cancel = search->cancel;
    request.time_limit = slack_seconds + slack_factor * evidence_outcome(search->original)->seconds;
    return evidence_further(search->original, INPUT_ORIGINAL, request);
}

/* A program that gives up early prints no NaN either. */
static HealedRun weigh(const HealingSearch *search, const Evidence *run) {
    const Outcome *outcome = evidence_outcome(run), *own = evidence_outcome(search->original);
    if (run->observation.reach != REACHED_RUN ||
        (outcome->ending != ENDED_BY_EXIT && outcome->ending != own->ending) ||
        (outcome->status && outcome->status != own->status) ||
        (trace_first(run, "error") && !trace_first(search->original, "error"))) {
        return RUN_SPOILT;
    }
    return nan_count(evidence_output(run)) < nan_count(evidence_output(search->original)) ? RUN_HEALED
                                                                                          : RUN_ALIKE;
}

typedef Array(const json_t *) HealedEvents;

/* One for each kernel, the sure ones first. */
static HealedEvents suspects_of(const Evidence *run) {
    HealedEvents suspects = {0};
    Strings kernels = {0};
    for (int is_sure = 1; is_sure >= 0; is_sure--) {
        for (size_t index = 0; index < trace_count(run); index++) {
            const json_t *event = trace_at(run, index);
            if (event_is(event, "healed") && json_is_true(json_object_get(event, "sure")) == is_sure &&
                strings_add_new(&kernels, json_get_string(event, "kernel"))) {
                array_push(&suspects, event);
            }
        }
    }
    strings_free(&kernels);
    return suspects;
}

static const json_t *first_that_matters(HealingSearch *search, const HealedEvents *suspects) {
    const json_t *found = NULL;
    Strings healed = {0};
    for (size_t index = 0; !found && index < suspects->count && index < MOST_KERNELS; index++) {
        strings_add(&healed, json_get_string(suspects->items[index], "kernel"));
        char *kernels = strings_join(&healed, " ");
        Evidence run = run_healing(search, kernels);
        HealedRun outcome = weigh(search, &run);
        found = outcome == RUN_HEALED ? suspects->items[index] : NULL;
        if (outcome == RUN_SPOILT) {
            free(healed.items[--healed.count]);
        }
        evidence_free(&run);
        free(kernels);
    }
    strings_free(&healed);
    return found;
}

bool healing_find_launch(Evidence *original, const char *folder, const Cancel *cancel, Failure *failure,
                         Error *why) {
    HealingSearch search = {original, folder, cancel, {0}};
    Evidence all = run_healing(&search, SNAPSHOT_HEALS_ALL);
    HealedEvents suspects = suspects_of(&all);
    HealedRun outcome = weigh(&search, &all);
    const json_t *guilty = outcome == RUN_ALIKE ? NULL
                           : outcome == RUN_HEALED && suspects.count == 1
                               ? suspects.items[0]
                               : first_that_matters(&search, &suspects);
    if (guilty) {
        frames_free(&failure->stack);
        free(failure->kernel);
        free(failure->instance);
        event_describe(&all, guilty, failure);
        failure->launch_count = (uint64_t)json_get_integer(guilty, "number");
    } else if (suspects.count) {
        error_set(why,
                  "with numbers in the place of those that launches leave, the output says \"nan\" as often");
    } else {
        error_set(why, "no launch outside a graph leaves one in memory");
    }
    array_free(&suspects);
    evidence_free(&all);
    strings_free(&search.environment);
    return guilty;
}
