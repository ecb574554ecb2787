#include "reduction/inquiry.h"

#include "base/clock.h"
#include "base/demangle.h"
#include "base/file.h"
#include "intake/snapshot/race_replays.h"
#include "intake/snapshot/source/kernel_units.h"
#include "intake/snapshot/story.h"
#include "oracles/same_bug/bad_value.h"
#include "oracles/snapshots/taking.h"
#include "runner/replay/needed_data.h"

enum { BRIEF_INSTRUCTIONS = 200000000 };
/* For the run, in case the host is what hangs. */
static const double hang_seconds = 600, brief_hang_seconds = 20;

static KernelSourceRequest source_request(const Inquiry *inquiry) {
    const Setup *setup = inquiry->setup;
    const Subject *subject = inquiry->subject;
    return (KernelSourceRequest){.snapshot = inquiry->snapshot,
                                 .project = subject->project ? subject->program : NULL,
                                 .built = subject->capture ? capture_folder(subject->capture) : NULL,
                                 .machine = &setup->machine,
                                 .jobs = (unsigned)setup->options->jobs,
                                 .cancel = setup->cancel};
}

static void find_source(Inquiry *inquiry, Error *why) {
    Setup *setup = inquiry->setup;
    const char *scratch = setup_folder(setup, "kernels", why);
    if (!scratch) {
        return;
    }
    console_status(setup->console, "compiling the kernels alone");
    KernelSourceRequest request = source_request(inquiry);
    request.scratch = scratch;
    inquiry->source = kernel_source_new(&request, why);
    if (!inquiry->source && request.project && !subject_races(inquiry->subject)) {
        inquiry->unit_ptx = kernel_source_whole_ptx(&request);
    }
}

/* Only for a NaN or a hang is there no other way, so only then is the reason told. */
static void emulate(Inquiry *inquiry, bool wants_replays, Error *why) {
    Setup *setup = inquiry->setup;
    const Snapshot *snapshot = inquiry->snapshot;
    const char **ptx = memory_new(snapshot->launches.count * sizeof *ptx);
    for (size_t index = 0; index < snapshot->launches.count; index++) {
        const char *own = inquiry->source ? kernel_source_ptx(inquiry->source)[index] : NULL;
        ptx[index] = own ? own : snapshot->launches.items[index].code->ptx;
    }
    if (inquiry->unit_ptx) {
        ptx[snapshot->launches.count - 1] = inquiry->unit_ptx;
    }
    Strings own_files = {0};
    array_each (source, &inquiry->subject->program->sources) {
        if ((*source)->kind == SOURCE_CODE) {
            strings_add(&own_files, (*source)->path);
        }
    }
    console_status(setup->console, "following the thread that faults");
    double start = clock_now();
    EmulationRequest request = {snapshot,
                                ptx,
                                &own_files,
                                (unsigned)setup->options->jobs,
                                setup->cancel,
                                snapshot->error ? 0 : inquiry->subject->failure.fault.line,
                                .seeks_nan = inquiry->seeks_nan,
                                .budget = inquiry->is_brief ? BRIEF_INSTRUCTIONS : 0};
    inquiry->is_emulated =
        fault_find(&request, &inquiry->story, wants_replays ? &inquiry->replays : NULL,
                   (inquiry->seeks_nan || subject_hangs(inquiry->subject)) && !why->message ? why : NULL);
    stats_add(setup->stats, "emulating", clock_now() - start);
    strings_free(&own_files);
    free((void *)ptx);
}

bool inquiry_search_on_gpu(Inquiry *inquiry, Error *why) {
    Setup *setup = inquiry->setup;
    const Gpu *gpu = &setup->machine.gpu;
    if (failure_is_overrun_or_race(&inquiry->subject->failure) || subject_hangs(inquiry->subject) ||
        setup->options->remote) {
        if (!why->message) {
            error_set(why, "its kernel cannot be emulated, and its data is sought %s",
                      setup->options->remote ? "only on a GPU of this machine"
                                             : "on a GPU only where hardware sees the fault");
        }
        return false;
    }
    if (inquiry->story.hands_on_nan) {
        return false;
    }
    Replay replay = {0};
    BadValues values = {0};
    console_status(setup->console, "launching it alone, to find the data that it needs");
    double start = clock_now();
    bool is_found = needed_data_find(&(ReplayRequest){inquiry->snapshot, inquiry->folder,
                                                      gpu->chosen ? gpu->devices.items[0] : NULL,
                                                      setup->cancel, inquiry->seeks_nan},
                                     &replay, &values, why);
    stats_add(setup->stats, "replaying", clock_now() - start);
    if (is_found) {
        array_push(&inquiry->replays, replay);
    }
    if (inquiry->is_emulated) {
        array_free(&values);
    } else {
        inquiry->story.values = values;
    }
    return is_found;
}

/* A race mostly shows in the first launch, and its replay tells whether it does. */
static bool name_launch(const Inquiry *inquiry, TakingRequest *request, Error *why) {
    Subject *subject = inquiry->subject;
    request->is_overrun = !subject_races(subject);
    request->launch_count = 1;
    if (request->is_overrun || inquiry->seeks_launch) {
        console_status(inquiry->setup->console,
                       "running it under compute-sanitizer again, to find the launch");
        double start = clock_now();
        request->launch_count = judge_find_launch(subject->judge, inquiry->setup->options->jobs,
                                                  request->run.cancel, &subject->failure);
        stats_add(inquiry->setup->stats, "finding the launch", clock_now() - start);
    }
    request->kernel = subject->failure.kernel;
    return request->launch_count || error_set(why, "the finding does not repeat in the first launches");
}

bool inquiry_begin(Inquiry *inquiry, bool wants_replays, Error *why) {
    Setup *setup = inquiry->setup;
    const Subject *subject = inquiry->subject;
    inquiry->folder = setup_folder(setup, "snapshot", why);
    TakingRequest request = {.run = {.program = subject->program, .exclusive = true, .cancel = setup->cancel},
                             .observer = runner_observer(setup->runner),
                             .launch_count = subject->failure.launch_count,
                             .kernel = inquiry->seeks_nan ? subject->failure.kernel : NULL,
                             .makes_nan = inquiry->seeks_nan,
                             .stuck_seconds =
                                 subject_hangs(subject) ? judge_stuck_seconds(subject->judge) : 0,
                             .folder = inquiry->folder};
    if (subject_hangs(subject)) {
        request.run.time_limit = inquiry->is_brief ? brief_hang_seconds : hang_seconds;
    }
    if (!inquiry->folder ||
        (failure_is_overrun_or_race(&subject->failure) && !name_launch(inquiry, &request, why))) {
        return false;
    }
    console_status(setup->console, "running it again, to take a snapshot of the launch that faults");
    double start = clock_now();
    inquiry->snapshot = snapshot_take(&request, &inquiry->run_seconds, why);
    stats_add(setup->stats, "snapshot", clock_now() - start);
    if (!inquiry->snapshot) {
        return false;
    }
    inquiry->guilty = array_last(&inquiry->snapshot->launches);
    const SnapshotCode *code = inquiry->guilty->code;
    KernelSourceRequest asked = source_request(inquiry);
    inquiry->is_project_kernel = kernel_is_of_project(&asked, inquiry->guilty);
    if (setup->machine.nvcc && (inquiry->is_project_kernel || (code->source && wants_replays))) {
        find_source(inquiry, why);
    }
    if (!subject_races(subject)) {
        emulate(inquiry, wants_replays, why);
    } else if (inquiry->source) {
        race_replays_propose(inquiry->guilty,
                             kernel_source_ptx(inquiry->source)[inquiry->snapshot->launches.count - 1],
                             &subject->failure, setup->cancel, &inquiry->replays, why);
    } else if (!why->message) {
        error_set(why, "a race is replayed only from the kernel's source");
    }
    return true;
}

void inquiry_end(Inquiry *inquiry) {
    replays_free(&inquiry->replays);
    fault_story_free(&inquiry->story);
    if (inquiry->source) {
        kernel_source_delete(inquiry->source);
    }
    free(inquiry->unit_ptx);
    snapshot_delete(inquiry->snapshot);
    if (inquiry->folder) {
        folder_remove(inquiry->folder);
    }
}

char *inquiry_bad_value(const Inquiry *inquiry, const Replay *replay) {
    if (inquiry->seeks_nan || subject_hangs(inquiry->subject)) {
        return NULL;
    }
    Retelling retelling = retelling_of_story(&inquiry->story, inquiry->guilty);
    RetoldValue *first = retelling.values.count ? retelling.values.items : NULL;
    char *description = NULL;
    if (first && first->element.address == inquiry->story.values.items[0].element.address) {
        first->element.bits = replay && replay->bad_bits ? replay->bad_bits : first->element.bits;
        const SkippedStore *skipped = &inquiry->story.skipped;
        description =
            skipped->launch && !replay
                ? bad_value_describe_skipped(
                      first, snapshot_region_at(inquiry->guilty, first->element.address), skipped->neighbour)
                : bad_value_describe(first);
    }
    array_free(&retelling.values);
    return description;
}

void inquiry_tell(const Inquiry *inquiry, Failure *failure) {
    const SnapshotLaunch *guilty = inquiry->guilty;
    char *values = story_of_values(&inquiry->story.values);
    Strings sentences = {0};
    if (guilty->is_in_graph) {
        char *name = demangle_name(guilty->kernel);
        strings_take(&sentences, string_format("The graph faults in its launch of %s.", name));
        string_set(&failure->kernel, string_copy(strrchr(name, ':') ? strrchr(name, ':') + 1 : name));
        free(name);
    }
    if (guilty->is_in_graph || failure->launch.known) { /* a run tells only a site's first launches */
        failure->launch = launch_of_shape(&guilty->shape);
    }
    if (inquiry->is_emulated) {
        strings_take(&sentences, story_of_fault(&inquiry->story));
    } else {
        array_each (region, &guilty->regions) {
            if (!region->bytes) {
                strings_take(&sentences, story_of_freed(guilty, region));
            }
        }
    }
    if (values) {
        strings_take(&sentences, values);
    }
    const FaultStory *story = &inquiry->story;
    if (story->skipped.launch) {
        strings_take(&sentences, story_of_skipping(&story->skipped));
    }
    bool misses = inquiry->is_emulated && (story_blames_allocation(story) || story_blames_offset(story));
    bool is_given = story->values.count && (!story->values.items[0].writer || story->skipped.needs_host);
    string_set(&failure->bad_value, inquiry_bad_value(inquiry, NULL));
    if ((misses || is_given) && !inquiry->seeks_nan && !subject_hangs(inquiry->subject)) {
        SnapshotBlame blame = {
            misses ? story->place : (ArgumentPlace){0},
            is_given ? story->values.items[0].place : (ArgumentPlace){0},
            hash_add_string((Hash){0}, story->skipped.launch ? story->skipped.launch->kernel : NULL)};
        judge_blame_arguments(inquiry->subject->judge, blame, failure);
    }
    string_set(&failure->story, sentences.count ? strings_join(&sentences, " ") : NULL);
    strings_free(&sentences);
}
