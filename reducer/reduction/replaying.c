#include "reduction/replaying.h"

#include "analysis/instrument/packed_launch.h"
#include "analysis/nan/assertion.h"
#include "base/clock.h"
#include "base/pattern.h"
#include "intake/snapshot/driver_program.h"
#include "intake/snapshot/story.h"
#include "intake/snapshot/used_parameters.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/kinds/sanitizer_finding.h"
#include "program/lexical.h"
#include "program/library_fate.h"
#include "reduction/inquiry.h"

/* A program that takes longer to fault, or for each of its units to build, is not reduced whole. */
static const double slow_run_seconds = 5, slow_unit_seconds = 10;

static bool has_executable(const Subject *subject) {
    bool has = false;
    array_each (step, &subject->program->recipe.steps) {
        has |= step->kind == STEP_LINK;
    }
    return has;
}

/* What a kernel waits for may be up to the host, whose code a replay would turn into numbers. A hang keeps
 * all that code, though, which is too much in a large project. */
static bool is_small_hang(const Subject *subject) {
    enum { MOST_TOKENS = 3000 };
    return subject_hangs(subject) && has_executable(subject) &&
           program_counted_size(subject->program, &subject->failure).tokens <= MOST_TOKENS;
}

bool replaying_applies(const Setup *setup, const Subject *subject) {
    const Options *options = setup->options;
    return (subject->failure.launch_count > 0 || failure_is_overrun_or_race(&subject->failure)) &&
           !subject->failure.is_replay && !options->slurm && !options->goal.match &&
           !control_is_set(&options->goal.control);
}

void replaying_explain(Setup *setup, Subject *subject) {
    Inquiry inquiry = {.setup = setup, .subject = subject, .seeks_nan = subject->makes_nan};
    Error why = {0};
    if (!subject_races(subject) && !is_small_hang(subject) && inquiry_begin(&inquiry, false, &why)) {
        if (!inquiry.is_emulated) {
            inquiry_search_on_gpu(&inquiry, &why);
        }
        inquiry_tell(&inquiry, &subject->failure);
    }
    error_free(&why);
    inquiry_end(&inquiry);
}

/* With all that opens there, as the arguments of a macro do. */
static Span whole_line(const Source *source, uint32_t number) {
    Span line = source_line(source, number);
    size_t first = lexical_index(source, line.start), end = first;
    while (end < lexical_index(source, line.end)) {
        end = lexical_is(source, end, "(") ? lexical_skip(source, end) : end + 1;
    }
    return lexical_span(source, first, end);
}

/* Names do not lead through the array of arguments that such a launch takes, unless it is a plain list. Then
 * the host has a part in the cause only where the snapshot blames an allocation or an upload. */
static bool is_cut_off_from_host(const Inquiry *inquiry) {
    const Subject *subject = inquiry->subject;
    const Frame *site = failure_site(&subject->failure);
    const Source *source = site ? program_source(subject->program, site->file) : NULL;
    const FaultStory *story = &inquiry->story;
    const Program *respelt = packed_launch_respell(subject->program, site);
    bool is_packed = source && !respelt;
    program_release(respelt);
    return is_packed && inquiry->is_emulated && !story->values.count && story->kind != FAULT_FREED &&
           !story_blames_allocation(story) && !story_blames_offset(story) &&
           lexical_has(source, whole_line(source, site->line),
                       "cudaLaunchKernel cudaLaunchKernelEx cudaLaunchKernelExC cudaLaunchCooperativeKernel");
}

/* A size, a release or an upload that is wrong lies in host code, which a replay would turn into its numbers.
 * But a graph's kernel cannot be traced back to that code. */
static bool is_better_reduced_whole(const Inquiry *inquiry) {
    if (subject_hangs(inquiry->subject)) {
        return has_executable(inquiry->subject) &&
               !(inquiry->is_brief ? inquiry->story.hangs_by_device_code : inquiry->story.hangs_alone);
    }
    const BadValues *values = &inquiry->story.values;
    size_t units = 0;
    bool is_made_on_device = values->count && values->items[0].writer && !inquiry->story.skipped.needs_host;
    array_each (step, &inquiry->subject->program->recipe.steps) {
        units += step_unit(step) != NULL;
    }
    bool is_slow = inquiry->run_seconds > slow_run_seconds ||
                   inquiry->subject->build_seconds > slow_unit_seconds * (double)units;
    bool is_of_host = story_blames_argument(&inquiry->story, inquiry->guilty) ||
                      (!is_slow && !is_made_on_device && !is_cut_off_from_host(inquiry));
    return has_executable(inquiry->subject) && !subject_races(inquiry->subject) &&
           !inquiry->subject->asserts_nan && !inquiry->seeks_nan && !inquiry->guilty->is_in_graph &&
           is_of_host;
}

/* `replayed` is a line of the program. */
static bool comes_from(const Program *program, const Frame *replayed, const Frame *original) {
    const Source *source = replayed->file ? program_source(program, replayed->file) : NULL;
    return !original->file || (source && source_came_from(source, source_line(source, replayed->line),
                                                          original->file, original->line, original->line));
}

typedef struct SoughtRace {
    const Program *replay;
    const Failure *original;
    bool takes_any_read;
} SoughtRace;

static bool races_alike(const void *context, const Failure *seen) {
    const SoughtRace *sought = context;
    const Program *replay = sought->replay;
    const Failure *original = sought->original;
    bool has_write = comes_from(replay, &seen->fault, &original->fault);
    bool is_same = (has_write && comes_from(replay, &seen->partner, &original->partner)) ||
                   (comes_from(replay, &seen->fault, &original->partner) &&
                    comes_from(replay, &seen->partner, &original->fault));
    bool is_akin = has_write && original->fault.file && string_equal(original->reason, seen->reason);
    return string_equal(seen->oracle, original->oracle) &&
           finding_is_warning(original) == finding_is_warning(seen) &&
           (is_same || (sought->takes_any_read && is_akin));
}

/* One missing barrier sets a write against many reads, and which of them racecheck names first is chance. */
static bool fails_alike(const Inquiry *inquiry, const Program *program, Subject *tried) {
    const Failure *original = &inquiry->subject->failure, *replayed = &tried->failure;
    if (inquiry->seeks_nan) {
        return string_equal(replayed->oracle, "nan");
    }
    if (subject_races(inquiry->subject)) {
        return (judge_choose(tried->judge, races_alike, &(SoughtRace){program, original, false},
                             &tried->failure) ||
                judge_choose(tried->judge, races_alike, &(SoughtRace){program, original, true},
                             &tried->failure)) &&
               judge_sees_again(tried->judge, inquiry->setup->cancel);
    }
    /* An assertion's text changes where its macros are written out. */
    bool is_same_assertion = cuda_error_code(original->error) == CODE_ASSERT && original->fault.file &&
                             comes_from(program, &replayed->fault, &original->fault);
    return errors_agree(replayed->error, original->error) &&
           (string_equal(replayed->kernel, original->kernel) ||
            (inquiry->guilty->is_in_graph && !replayed->kernel)) &&
           (!original->reason || is_same_assertion || string_equal(replayed->reason, original->reason));
}

/* The lines of the program that come from those which the emulated threads depend on. */
static Frames slice_in(const Inquiry *inquiry, const Program *program, const Replay *replay) {
    Frames slice = {0};
    const Source *file = program->sources.items[0];
    array_each (launch, &replay->launches) {
        array_each (line, &launch->cause) {
            const Source *own = source_named(inquiry->subject->program, line->file);
            Spans spans = own ? source_find_origin(file, (Place){own->path, line->line}) : (Spans){0};
            array_each (span, &spans) {
                array_push(&slice, (Frame){.file = string_copy(file->path),
                                           .line = source_line_at(file, span->start)});
            }
            array_free(&spans);
        }
    }
    return slice;
}

typedef enum ReplayText { REPLAY_CUT, REPLAY_WHOLE, REPLAY_DRIVER_MAIN } ReplayText;

/* A writer that has lost statements may store other garbage. */
static bool has_other_value(const Inquiry *inquiry, const Replay *replay, const Subject *tried,
                            const char *bad_value) {
    return bad_value && replay->bad_bits && replay->launches.count > 1 &&
           judge_blames_value(tried->judge, bad_value, inquiry->setup->cancel) == ANSWER_NO;
}

/* Takes the program, which may be NULL. */
static bool try_program(Inquiry *inquiry, const Program *program, const Replay *replay, ReplayText text,
                        Error *why) {
    bool is_driver_main = text == REPLAY_DRIVER_MAIN;
    char *bad_value = inquiry_bad_value(inquiry, replay);
    Subject *subject = inquiry->subject, tried = {0};
    Error reason = {0};
    Finding finding = program ? subject_examine_like(inquiry->setup, subject_program_alone(program), subject,
                                                     &tried, &reason)
                              : FOUND_NOTHING;
    bool is_same = finding == FOUND_GOAL && fails_alike(inquiry, program, &tried) &&
                   !(text == REPLAY_CUT && has_other_value(inquiry, replay, &tried, bad_value));
    inquiry->tries++;
    inquiry->did_not_build = finding == FOUND_FAILED_BUILD;
    if (is_same) {
        failure_take_origin(&tried.failure, &subject->failure);
        string_set(&tried.failure.bad_value, string_copy(bad_value));
        subject_stand_for(&tried, subject_origin(subject));
        if (inquiry->seeks_nan) {
            string_set(&tried.failure.kernel, string_copy(subject->failure.kernel));
        }
        tried.failure.is_marked =
            subject_races(subject) || (inquiry->is_emulated && inquiry->story.values.count &&
                                       !failure_is_overrun_or_race(&subject->failure));
        if (inquiry->is_emulated && inquiry->story.is_sliced && !is_driver_main && !replay->is_exact &&
            !subject_hangs(subject)) {
            tried.failure.slice = slice_in(inquiry, program, replay);
        }
        tried.failure.python_lines = story_quote_python(replay, subject->program);
        subject_forget(subject);
        tried.project = subject->project;
        tried.capture = subject->capture;
        tried.code_is_fixed = is_driver_main;
        *subject = tried;
    } else {
        if (program) {
            error_set(why, "when it is launched alone, %s",
                      reason.message ? reason.message : "it fails in another way");
        }
        subject_free(&tried);
    }
    free(bad_value);
    error_free(&reason);
    program_release(program);
    return is_same;
}

/* A project has a result without a replay. */
static bool is_out_of_time(const Inquiry *inquiry, Error *why) {
    const Setup *setup = inquiry->setup;
    double most = setup->options->max_time;
    return inquiry->tries && inquiry->subject->project && most > 0 && clock_now() > setup->started + most &&
           !error_set(why, "the time is up");
}

static const Program *program_of(const Inquiry *inquiry, Replay *replay, KernelForm form, Error *why) {
    const Program *program = kernel_source_program(inquiry->source, replay, &inquiry->story, form, why);
    const Frame *fault = &inquiry->subject->failure.fault;
    if (!program || !replay->is_exact || inquiry->seeks_nan || !inquiry->is_emulated || !fault->file) {
        return program;
    }
    Launch launch = launch_of_shape(&array_last(&replay->launches)->shape);
    const Program *narrowed = nan_assertion_narrow(program, (Place){fault->file, fault->line}, &launch,
                                                   inquiry->story.block, inquiry->story.thread);
    program_release(program);
    return narrowed;
}

/* The boldest first, and none twice. A race needs every barrier, a NaN every assignment, and a hang the ways
 * out that it does not take. */
static bool try_forms(Inquiry *inquiry, Replay *replay, Error *why) {
    Hash last = {0};
    for (KernelForm form = subject_hangs(inquiry->subject) ? KERNEL_FORM_WHOLE
                           : subject_races(inquiry->subject) || replay->is_exact || replay->has_idle_threads
                               ? KERNEL_FORM_WRITERS
                               : KERNEL_FORM_VALUE;
         form <= KERNEL_FORM_WHOLE; form++) {
        const Program *program = program_of(inquiry, replay, form, why);
        bool is_new = program && !hash_equal(program->hash, last);
        last = program ? program->hash : last;
        if (!is_new || is_out_of_time(inquiry, why)) {
            program_release(program);
        } else if (try_program(inquiry, program, replay, form < KERNEL_FORM_WHOLE ? REPLAY_CUT : REPLAY_WHOLE,
                               why)) {
            return true;
        } else if ((inquiry->did_not_build || replay->hangs) && !replay->needs_allocations) {
            replay->needs_allocations = true;
            return try_forms(inquiry, replay, why);
        }
    }
    return false;
}

static bool try_replay(Inquiry *inquiry, Replay *replay, Error *why) {
    console_status(inquiry->setup->console, "launching it from a short main");
    const Failure *failure = &inquiry->subject->failure;
    replay->is_exact =
        inquiry->seeks_nan || (cuda_error_code(failure->error) == CODE_ASSERT && failure->reason &&
                               pattern_search("isnan|isfinite|isinf", failure->reason, NULL));
    if (inquiry->source) {
        return try_forms(inquiry, replay, why);
    }
    used_parameters_keep(replay);
    const Program *program = driver_program(replay);
    if (!program) {
        error_set(why, "its code was not seen as it was loaded");
    }
    return try_program(inquiry, program, replay, REPLAY_DRIVER_MAIN, why);
}

static bool try_replays(Inquiry *inquiry, Error *why) {
    if (!inquiry->source && inquiry->is_project_kernel) {
        return false;
    }
    if (subject_hangs(inquiry->subject) && inquiry->is_emulated && !inquiry->replays.count) {
        return error_set(why, "without the rest of its data, threads hang for another reason");
    }
    array_each (replay, &inquiry->replays) {
        if (try_replay(inquiry, replay, why)) {
            return true;
        }
    }
    return inquiry->is_emulated && inquiry_search_on_gpu(inquiry, why) &&
           try_replay(inquiry, array_last(&inquiry->replays), why);
}

static void note_lines(const Program *program, const KernelLines *lines, Frames *out) {
    array_each (line, lines) {
        const Source *source = source_named(program, line->file);
        if (source) {
            array_push(out, (Frame){.file = string_copy(source->path), .line = line->line});
        }
    }
}

static void note_slices(const FaultStory *story, Subject *subject) {
    KernelLine store = story->skipped.stored_at;
    note_lines(subject->program, &story->lines, &subject->failure.slice);
    note_lines(subject->program, &(KernelLines){&store, store.file != NULL, 1}, &subject->failure.skipped);
    if (subject->failure.skipped.count) {
        note_lines(subject->program, &story->skipped.lines, &subject->failure.skipped);
    }
}

static bool take_over(Inquiry *inquiry, Error *why) {
    Subject *subject = inquiry->subject;
    bool is_done = inquiry_begin(inquiry, true, why);
    if (is_done) {
        bool stays = is_better_reduced_whole(inquiry);
        if (!stays && !inquiry->is_emulated && (inquiry->source || !inquiry->is_project_kernel)) {
            inquiry_search_on_gpu(inquiry, why);
        }
        inquiry_tell(inquiry, &subject->failure);
        bool is_replayed = !stays && try_replays(inquiry, why);
        if (!is_replayed && inquiry->is_emulated && !inquiry->seeks_nan && !subject_hangs(subject)) {
            story_note_buffers(&inquiry->story, inquiry->guilty, &subject->failure);
            note_slices(&inquiry->story, subject);
        }
        is_done = stays || is_replayed;
    }
    const SnapshotLaunch *guilty = inquiry->guilty;
    if (!is_done && guilty && guilty->obstacles.count) {
        error_set(why, "it uses %s", guilty->obstacles.items[0]);
    } else if (!is_done && guilty && guilty->textures.count && !inquiry->source) {
        error_set(why, "it uses a texture, which is made anew only for a kernel with source");
    }
    inquiry_end(inquiry);
    return is_done;
}

bool replaying_take_over(Setup *setup, Subject *subject, Error *why) {
    Inquiry first = {.setup = setup,
                     .subject = subject,
                     .seeks_nan = subject->makes_nan,
                     .is_brief = is_small_hang(subject)};
    bool is_done = setup_require_nvcc(setup, why) && take_over(&first, why);
    if (!is_done && subject_races(subject) && first.tries && !is_out_of_time(&first, why)) {
        error_free(why);
        is_done = take_over(&(Inquiry){.setup = setup, .subject = subject, .seeks_launch = true}, why);
    }
    if (is_done) {
        error_free(why);
    } else {
        error_set(why, "the launch that %s cannot be replayed: %s",
                  first.seeks_nan          ? "makes the NaN"
                  : subject_hangs(subject) ? "hangs"
                                           : "faults",
                  why->message ? why->message : "no reason is known");
    }
    return is_done;
}
