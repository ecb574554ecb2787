#include "oracles/snapshots/retelling.h"

#include "base/file.h"
#include "oracles/injected/facts/fatbin.h"
#include "oracles/snapshots/taking.h"

enum { MOST_BYTES = 64 << 20, MOST_INSTRUCTIONS = 50000000 };

Retelling retelling_of_story(const FaultStory *story, const SnapshotLaunch *launch) {
    Retelling retelling = {.has_allocation = story->place.allocation != 0,
                           .has_skipper = story->skipped.launch != NULL};
    array_each (value, &story->values) {
        const SnapshotRegion *region = snapshot_region_at(launch, value->element.address);
        /* A pointer is another in each program. */
        if (region && value->element.bits && !snapshot_region_at(launch, value->element.bits)) {
            array_push(&retelling.values,
                       {value->element, value->element.address - region->address, value->makers});
        }
    }
    return retelling;
}

typedef struct SoughtPtx {
    const Device *device;
    char *entry, *text;
    unsigned target;
} SoughtPtx;

/* The driver would take the newest too. */
static void take_ptx(void *context, const Image *image) {
    SoughtPtx *sought = context;
    bool is_better = image->kind == IMAGE_PTX && image->target.number > sought->target && sought->device &&
                     image_runs_on(image, sought->device);
    char *text = is_better ? image_unpack(image, &(size_t){0}) : NULL;
    if (text && strstr(text, sought->entry)) {
        string_set(&sought->text, text);
        sought->target = image->target.number;
    } else {
        free(text);
    }
}

/* NULL if there is none. The caller frees it. */
static char *ptx_of(const Snapshot *snapshot, const SnapshotLaunch *launch) {
    SoughtPtx sought = {device_find(snapshot->architecture),
                        .entry = string_format(".entry %s(", launch->kernel),
                        .text = string_copy(launch->code->ptx)};
    images_visit((Bytes){launch->code->fatbins.bytes, launch->code->fatbins.size}, take_ptx, &sought);
    free(sought.entry);
    return sought.text;
}

static Retelling emulate(const Snapshot *snapshot, const Failure *seen, const Cancel *cancel) {
    Array(char *) ptx = {0};
    array_each (launch, &snapshot->launches) {
        array_push(&ptx, ptx_of(snapshot, launch));
    }
    EmulationRequest request = {snapshot,
                                (const char *const *)ptx.items,
                                .jobs = 1,
                                .cancel = cancel,
                                .finding_line = snapshot->error ? 0 : seen->fault.line,
                                .doubts_variables = true,
                                .budget = MOST_INSTRUCTIONS};
    FaultStory story = {0};
    bool is_found = fault_find(&request, &story, NULL, NULL);
    Retelling retelling = retelling_of_story(&story, array_last(&snapshot->launches));
    retelling.is_known = is_found && story.is_sliced;
    fault_story_free(&story);
    array_each (text, &ptx) {
        free(*text);
    }
    array_free(&ptx);
    return retelling;
}

/* An overrun does not tell its launch, so the kernel's first is taken. */
Retelling retelling_make(Evidence *evidence, const Failure *seen) {
    const Observer *observer = &evidence->context->observer;
    char *prefix = observer->scratch ? string_format("%s/snapshot-", observer->scratch) : NULL;
    Error why = {0};
    char *folder = prefix ? folder_make_unique(prefix, &why) : NULL;
    if (why.message && !evidence->trouble) {
        evidence->trouble = string_copy(why.message);
    }
    bool is_overrun = failure_is_overrun_or_race(seen);
    TakingRequest request = {evidence->request,
                             *observer,
                             .launch_count = is_overrun ? 1 : seen->launch_count,
                             .kernel = is_overrun ? seen->kernel : NULL,
                             .is_overrun = is_overrun,
                             .most_bytes = MOST_BYTES,
                             .trouble = &evidence->trouble,
                             .folder = folder};
    Snapshot *snapshot = folder ? snapshot_take(&request, &(double){0}, &why) : NULL;
    Retelling retelling = snapshot && !array_last(&snapshot->launches)->obstacles.count
                              ? emulate(snapshot, seen, evidence->request.cancel)
                              : (Retelling){0};
    if (cancel_is_raised(evidence->request.cancel) && !evidence->trouble) {
        evidence->trouble = string_copy("cancelled");
    }
    snapshot_delete(snapshot);
    if (folder) {
        folder_remove(folder);
    }
    error_free(&why);
    free(folder);
    free(prefix);
    return retelling;
}
