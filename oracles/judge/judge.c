/* Ties the parts together: examination.c finds a failure, a Reference remembers it, and ruling.c looks for
 * it in one run. What is left here is how often to run. */
#include "oracles/judge/judge.h"

#include "base/parallel.h"
#include "base/shell.h"
#include "oracles/control/control.h"
#include "oracles/control/patch.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/precursors.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/experiments/healing.h"
#include "oracles/explain/diagnosis.h"
#include "oracles/injected/probe/events.h"
#include "oracles/judge/connections.h"
#include "oracles/judge/finding_launch.h"
#include "oracles/judge/judge_private.h"
#include "oracles/judge/rate.h"
#include "oracles/judge/recording.h"
#include "oracles/judge/ruling.h"
#include "oracles/judge/stored.h"
#include "oracles/kinds/assertions.h"
#include "oracles/kinds/nan.h"
#include "oracles/kinds/sanitizer_finding.h"
#include "oracles/kinds/table.h"
#include "oracles/same_bug/assertion.h"
#include "oracles/same_bug/bad_value.h"
#include "oracles/same_bug/fingerprint.h"
#include "oracles/same_bug/invariants.h"
#include "oracles/same_bug/repairs.h"

/* A reproducer must also build. */
static const double reproducer_seconds = 3600;

bool judge_accepts_goal(const Goal *goal, Error *error) {
    int code = 0;
    if (goal->error && !oracle_for_spelling(goal->error, &code)) {
        char *nearest = oracle_nearest_spelling(goal->error);
        if (nearest) {
            error_set(error, "unknown error '%s'\n  did you mean --error=%s?", goal->error, nearest);
        } else {
            error_set(error,
                      "unknown error '%s'\n  --error takes a CUDA error, a signal, or a kind such as hang; "
                      "`cured check` names the failure",
                      goal->error);
        }
        free(nearest);
        return false;
    }
    if (cuda_error_class(code) == ERROR_STATUS) {
        return error_set(error, "%s is a status, not a failure\n  if the program fails on it, use --match",
                         goal->error);
    }
    if (goal->test && (goal->error || goal->control.flags.count)) {
        return error_set(error, "%s cannot be used with --test\n  the script owns the build and the verdict",
                         goal->error ? "--error" : "--good-flags");
    }
    Pattern *match = goal->match ? pattern_new(goal->match, error) : NULL;
    if (match) {
        pattern_delete(match);
    }
    return match || !goal->match;
}

bool judge_goal_is_build(const Goal *goal) {
    int code = 0;
    const Oracle *oracle = goal->error ? oracle_for_spelling(goal->error, &code) : NULL;
    return oracle && oracle->trial == TRIAL_BUILD;
}

bool judge_goal_may_be_fault(const Goal *goal) {
    int code = 0;
    return !goal->error || oracle_for_spelling(goal->error, &code) == &oracle_kernel_fault;
}

char *judge_short_name(const char *error) {
    return oracle_short_name(error);
}

static void set_match(Judge *judge, char *expression) {
    if (judge->context.match) {
        pattern_delete(judge->context.match);
    }
    string_set(&judge->match, expression);
    judge->context.match = expression ? pattern_new(expression, NULL) : NULL;
}

Judge *judge_new(const Goal *goal, const Machine *machine, Observer observer) {
    Judge *judge = memory_new(sizeof *judge);
    judge->context = (JudgeContext){.goal = goal, .machine = machine, .observer = observer};
    judge->asked = goal;
    judge->auditor = auditor_new();
    set_match(judge, string_copy(goal->match));
    if (goal->test) {
        Text script = {0};
        shell_quote(&script, goal->test);
        judge->script = text_take(&script);
        judge->context.wanted = &oracle_test_script;
    } else if (goal->error) {
        judge->context.wanted = oracle_for_spelling(goal->error, &judge->context.wanted_code);
    }
    return judge;
}

void judge_set_test(Judge *judge, const TestRules *rules) {
    judge->context.is_test = true;
    test_rules_free(&judge->context.rules);
    judge->context.rules = test_rules_copy(rules);
}

bool judge_found_skip(const Judge *judge) {
    return judge->last && judge->last->is_skipped;
}

static void forget_examination(Judge *judge) {
    if (judge->examined) {
        examination_delete(judge->last);
        program_release(judge->examined);
    }
    judge->examined = NULL;
    judge->last = NULL;
}

void judge_delete(Judge *judge) {
    if (judge) {
        forget_examination(judge);
        reference_free(&judge->kept);
        lead_free(&judge->lead);
        auditor_delete(judge->auditor);
        strings_free(&judge->environment);
        set_match(judge, NULL);
        test_rules_free(&judge->context.rules);
        free(judge->script);
        free(judge);
    }
}

Finding judge_examine(Judge *judge, const Program *program, const Cancel *cancel, Failure *failure,
                      Error *why) {
    forget_examination(judge);
    judge->examined = program_retain(program);
    Request request = request_for(judge->context.wanted, program, judge->script, cancel);
    judge->last = examination_new(&judge->context, request);
    if (judge->last->why.message) {
        error_set(why, "%s", judge->last->why.message);
    }
    if (judge->last->chosen) {
        *failure = failure_copy(&judge->last->chosen->failure);
        diagnose(&judge->last->evidence, judge->last->chosen, failure);
    }
    return judge->last->finding;
}

const Goal *judge_goal(const Judge *judge) {
    return judge->context.goal;
}

unsigned judge_original_repeats(const Judge *judge) {
    return judge->lead.tool ? judge->lead.repeats : judge->kept.failure.repeats;
}

bool judge_saw_nan(const Judge *judge) {
    const ObservedFailure *chosen = judge->last ? judge->last->chosen : NULL;
    return chosen &&
           (chosen->oracle == &oracle_nan || (chosen->oracle == &oracle_wrong_result && chosen->launch)) &&
           judge->context.machine->gpu.kind == GPU_REAL && nan_count(evidence_output(&judge->last->evidence));
}

bool judge_check_shows_nan(const Judge *judge) {
    const Failure *failure = &judge->last->chosen->failure;
    char *words = failure_is_assertion(failure) ? assertion_report(&judge->last->evidence)
                                                : string_copy(failure->message);
    bool shows = words && nan_count(words);
    free(words);
    return shows;
}

bool judge_find_nan_launch(Judge *judge, const char *folder, const Cancel *cancel, Failure *failure,
                           Error *why) {
    return healing_find_launch(&judge->last->evidence, folder, cancel, failure, why);
}

const Program *judge_examined(const Judge *judge) {
    return judge->examined;
}

double judge_stuck_seconds(const Judge *judge) {
    static const double least = 3, factor = 3;
    return least + factor * trace_longest_launch(&judge->last->evidence) / 1000;
}

void judge_take_over(Judge *judge, const Judge *other) {
    static const double start_seconds = 3;
    /* An assertion is as flaky as its NaN. */
    if (other->last && !(judge_saw_nan(other) && other->examined->recipe.steps.count)) {
        judge->context.remade_seconds =
            real_slack_seconds / 2 + slack_factor * evidence_outcome(&other->last->evidence)->seconds;
    }
    if (other->last && other->last->chosen && other->last->chosen->oracle == &oracle_hang) {
        judge->context.remade_seconds = start_seconds + judge_stuck_seconds(other);
        judge->context.wanted = &oracle_hang;
    }
    const Oracle *tool = other->is_unexplained && judge_saw_nan(other) ? &oracle_nan : other->lead.tool;
    if (tool) {
        judge->lead = (Lead){.tool = tool, .repeats = other->lead.repeats};
        judge->context.wanted = tool;
        judge_aim_by_lead(judge);
    }
}

bool judge_choose(Judge *judge, FailureTest fits, const void *context, Failure *failure) {
    if (!examination_choose(judge->last, fits, context)) {
        return false;
    }
    failure_free(failure);
    *failure = failure_copy(&judge->last->chosen->failure);
    diagnose(&judge->last->evidence, judge->last->chosen, failure);
    return true;
}

bool judge_sees_again(const Judge *judge, const Cancel *cancel) {
    enum { MOST_RUNS = 3 };
    const Examination *last = judge->last;
    Reference seen = reference_new(&last->evidence, &last->failures, last->chosen);
    bool is_seen = false;
    for (unsigned run = 0; !is_seen && run < MOST_RUNS; run++) {
        Evidence evidence = {.context = &judge->context,
                             .kept = &seen,
                             .input = INPUT_CANDIDATE,
                             .request = last->evidence.request};
        evidence.request.cancel = cancel;
        Verdict verdict = judge_run(&evidence, DEPTH_FINGERPRINT);
        is_seen = verdict.ruling == RULED_SAME;
        verdict_free(&verdict);
        evidence_free(&evidence);
    }
    reference_free(&seen);
    return is_seen;
}

Answer judge_blames_value(const Judge *judge, const char *bad_value, const Cancel *cancel) {
    Evidence evidence = judge->last->evidence;
    evidence.request.cancel = cancel;
    evidence.trouble = NULL;
    Answer answer = bad_value_is_to_blame(&evidence, &judge->last->chosen->failure, bad_value);
    free(evidence.trouble);
    return answer;
}

uint64_t judge_find_launch(Judge *judge, size_t jobs, const Cancel *cancel, Failure *failure) {
    Evidence *evidence = &judge->last->evidence;
    ObservedFailure *chosen = judge->last->chosen;
    uint64_t number = finding_launch_find(evidence, chosen, jobs, cancel);
    const json_t *launch = finding_launch_by_number(evidence, chosen->failure.kernel, number);
    if (launch && launch != chosen->launch) {
        chosen->launch = launch;
        finding_describe_launch(evidence, launch, &chosen->failure);
        finding_describe_launch(evidence, launch, failure);
    }
    return number;
}

static void add_patience(const Reference *kept, Strings *environment) {
    if (kept->notes.patience) {
        strings_take(environment, string_format(EVENTS_PATIENCE_VARIABLE "=%u", kept->notes.patience));
    }
    if (kept->notes.most_launches) {
        strings_take(environment,
                     string_format(EVENTS_MOST_LAUNCHES_VARIABLE "=%u", kept->notes.most_launches));
    }
}

static void update_environment(Judge *judge) {
    strings_free(&judge->environment);
    judge->environment = connections_environment(&judge->kept);
    add_patience(&judge->kept, &judge->environment);
    bad_value_request(&judge->kept.notes, &judge->environment);
    if (repairs_compare_fills(&judge->kept)) {
        strings_add(&judge->environment, EVENTS_FILL_VARIABLE "=0");
    }
}

static Evidence evidence_for(const Judge *judge, const Program *program, const Cancel *cancel) {
    const Reference *kept = &judge->kept;
    Request request = request_for(kept->oracle, program, judge->script, cancel);
    request.flags = &kept->flags;
    request.environment = &judge->environment;
    request.exclusive = kept->exclusive;
    request.time_limit = kept->time_limit;
    return (Evidence){.context = &judge->context, .kept = kept, .input = INPUT_CANDIDATE, .request = request};
}

double judge_measure_rate(Judge *judge, const Program *program, unsigned runs, const Cancel *cancel) {
    Evidence run = evidence_for(judge, program, cancel);
    RunTally tally = rate_count(&run, runs, judge->jobs);
    free(tally.trouble);
    return tally.runs ? (double)tally.failures / tally.runs : 0;
}

static bool measure(Judge *judge, const Program *program, const Cancel *cancel, Error *error) {
    Cancel limited = {.parent = cancel, .deadline = judge->deadline};
    Evidence run = evidence_for(judge, program, &limited);
    run.unconfirmed = &judge->kept.notes;
    /* From its project, its dumps, or the many runs of a search for repairs. */
    bool is_familiar = judge->is_replay || judge->lead.control.has_stand_ins ||
                       judge->lead.control.repairs.count || judge->kept.notes.waits.count;
    RunTally tally = rate_measure(&run, is_familiar, judge->jobs);
    judge->kept.notes.unmeasured = false;
    if (tally.trouble && cancel_is_raised(&limited) && !cancel_is_raised(cancel)) {
        judge->kept.notes.unmeasured = true;
        free(tally.trouble);
        tally = (RunTally){.runs = tally.runs + 1, .failures = tally.failures + 1}; /* with the first run */
    }
    if (tally.trouble) {
        error_set(error, "%s", tally.trouble);
        free(tally.trouble);
        return false;
    }
    if (!tally.failures) {
        return error_set(error,
                         "the failure showed once, but not in %u more runs\n"
                         "  make it likelier, for example by repeating the work within the program",
                         tally.runs);
    }
    rate_note(&tally, &judge->kept.failure);
    return true;
}

void judge_hurry(Judge *judge) {
    judge->context.is_hurried = true;
}

void judge_measure_until(Judge *judge, double deadline, size_t jobs) {
    judge->deadline = deadline;
    judge->jobs = jobs;
}

bool judge_finish_measuring(Judge *judge, const Program *program, const Cancel *cancel, Failure *failure,
                            Error *error) {
    if (!judge->kept.notes.unmeasured) {
        return true;
    }
    bool measured = measure(judge, program, cancel, error);
    failure->rate = judge->kept.failure.rate;
    failure->rate_runs = judge->kept.failure.rate_runs;
    failure->repeats = judge->kept.failure.repeats;
    return measured;
}

static bool try_control(Judge *judge, const Program *program, const Cancel *cancel, Error *error) {
    const Control *control = &judge->context.goal->control;
    if (!control_is_set(control)) {
        return true;
    }
    Evidence evidence = evidence_for(judge, program, cancel);
    char *rejection = invariant_control.reject_reason(&evidence, NULL);
    bool passes = !rejection && !evidence.trouble;
    if (evidence.trouble) {
        error_set(error, "%s", evidence.trouble);
    } else if (rejection) {
        error_set(error, "%s\n  a control must be a variant under which the project passes", rejection);
    }
    free(rejection);
    evidence_free(&evidence);
    return passes;
}

static void try_one_connection(Judge *judge, const Program *program, const Cancel *cancel) {
    if (!connections_may_be_one(&judge->kept, &judge->context, program)) {
        return;
    }
    judge->kept.notes.one_connection = true;
    update_environment(judge);
    Evidence evidence = evidence_for(judge, program, cancel);
    evidence.is_glance = true;
    Verdict verdict = judge_run(&evidence, DEPTH_SAME_BUG);
    judge->kept.notes.one_connection = verdict.ruling == RULED_SAME;
    verdict_free(&verdict);
    evidence_free(&evidence);
    update_environment(judge);
}

typedef enum Thrift {
    THRIFT_NONE = 0,
    THRIFT_OF_BUILD = 1,
    THRIFT_OF_RUNS = 2,
    THRIFT_OF_PROCESSES = 4
} Thrift;

static double busy_limit(const Judge *judge) {
    bool has_real_slack = judge->context.machine->gpu.kind == GPU_REAL &&
                          judge->context.goal->time_limit <= 0 &&
                          !(judge->kept.failure.traits & TRAIT_NEVER_ENDS);
    return has_real_slack ? judge->kept.time_limit - real_slack_seconds + busy_slack_seconds : 0;
}

static Verdict judge_built(const Judge *judge, const Program *program, unsigned thrift,
                           const Cancel *cancel) {
    if (judge->kept.oracle->trial == TRIAL_RUN &&
        program_is_bare(program)) { /* it would run among the user's files */
        return (Verdict){.ruling = RULED_DIFFERENT, .detail = string_copy("has no file left")};
    }
    const Program *watched = assertion_watched_in(&judge->kept, program);
    Evidence evidence = evidence_for(judge, watched, cancel);
    evidence.is_glance = thrift & THRIFT_OF_RUNS;
    evidence.request.failing_tool = thrift & THRIFT_OF_BUILD ? judge->kept.failure.call : NULL;
    evidence.request.busy_limit = busy_limit(judge);
    evidence.request.may_be_warm = thrift & THRIFT_OF_PROCESSES;
    Verdict verdict = judge_run(&evidence, DEPTH_SAME_BUG);
    verdict.was_warm = evidence.observation.was_warm;
    evidence_free(&evidence);
    program_release(watched);
    return verdict;
}

static void try_quick_build(Judge *judge, const Program *program, const Cancel *cancel) {
    if (judge->kept.oracle->trial == TRIAL_BUILD && judge->kept.failure.call) {
        Cancel limited = {.parent = cancel, .deadline = judge->deadline};
        Verdict verdict = judge_built(judge, program, THRIFT_OF_BUILD, &limited);
        judge->kept.notes.quick_build = verdict.ruling == RULED_SAME;
        verdict_free(&verdict);
    }
}

/* A small program costs too little to be worth the run. */
static void find_coverage(Judge *judge, const Program *program, const Cancel *cancel) {
    enum { FEWEST_TOKENS = 1500 };
    if (judge->kept.oracle->trial != TRIAL_RUN || program_size(program).tokens < FEWEST_TOKENS) {
        return;
    }
    Cancel limited = {.parent = cancel, .deadline = judge->deadline};
    Evidence evidence = evidence_for(judge, program, &limited);
    evidence.request.covers = true;
    Verdict verdict = judge_run(&evidence, DEPTH_FINGERPRINT);
    if (verdict.ruling == RULED_SAME && evidence.observation.coverage) {
        judge->kept.notes.coverage = json_incref(evidence.observation.coverage);
    }
    verdict_free(&verdict);
    evidence_free(&evidence);
}

const json_t *judge_coverage(const Judge *judge) {
    return judge->kept.notes.coverage;
}

static bool remember(Judge *judge, const char *bad_value, Error *error) {
    Examination *last = judge->last;
    Evidence *evidence = &last->evidence;
    const Goal *goal = judge->context.goal;
    Reference *kept = &judge->kept;
    reference_free(kept);
    *kept = reference_new(evidence, &last->failures, last->chosen);
    kept->environment = strings_copy(&last->environment);
    kept->notes.one_connection_aside =
        connections_may_be_one_aside(&judge->context, evidence->request.program);
    kept->time_limit =
        goal->time_limit > 0
            ? goal->time_limit
            : (judge->context.machine->gpu.kind == GPU_REAL ? real_slack_seconds : model_slack_seconds) +
                  slack_factor * evidence_outcome(evidence)->seconds;
    bool adopted = !kept->oracle->adopt || kept->oracle->adopt(evidence, last->chosen, kept, error);
    update_environment(judge);
    if (adopted) {
        kept->notes.bad_value = string_copy(bad_value);
        invariants_learn(evidence, last->chosen, kept);
        update_environment(judge);
    }
    return evidence->trouble ? error_set(error, "%s", evidence->trouble) : adopted;
}

static bool note_patch(Judge *judge, const Program *original, Error *error) {
    const Control *control = &judge->context.goal->control;
    const char *patch = control->is_found ? NULL : control->patch;
    char *diff = patch ? patch_restate(patch, original, error) : NULL;
    bool fits = diff && patch_fits(diff, original, error);
    if (fits) {
        judge->kept.notes.patch = string_copy(diff);
    }
    free(diff);
    return fits || !patch;
}

bool judge_adopt(Judge *judge, const Program *program, const Cancel *cancel, Failure *failure, Error *error) {
    if (judge->examined != program) {
        Failure again = {0};
        judge_examine(judge, program, cancel, &again, NULL);
        failure_free(&again);
    }
    if (!judge->last->chosen) {
        return error_set(error, "%s", judge->last->why.message);
    }
    judge->last->evidence.request.cancel = cancel;
    judge->is_replay = failure->is_replay;
    if (!remember(judge, failure->bad_value, error) || !note_patch(judge, program, error) ||
        !measure(judge, program, cancel, error)) {
        return false;
    }
    if (!try_control(judge, program, cancel, error)) {
        bool can_do_without = judge->context.goal->control.is_found && !judge->lead.needs_control &&
                              !judge->lead.control.is_compared;
        if (!can_do_without) {
            return false;
        }
        error_free(error);
        judge_drop_lead(judge);
        return judge_adopt(judge, program, cancel, failure, error);
    }
    if (!judge->kept.notes.unmeasured) {
        try_one_connection(judge, program, cancel);
        try_quick_build(judge, program, cancel);
        find_coverage(judge, program, cancel);
    }
    judge->kept.failure.precursors = judge_precursors(judge);
    if (judge->lead.control.is_compared) {
        judge->kept.failure.reported = judge->lead.printed_at;
        judge->lead.printed_at = (Frames){0};
    }
    failure_free(failure);
    *failure = failure_copy(&judge->kept.failure);
    diagnose(&judge->last->evidence, judge->last->chosen, failure);
    forget_examination(judge);
    return true;
}

void judge_locate(Judge *judge, const Cancel *cancel, Failure *failure) {
    Examination *last = judge->last;
    if (!last || !last->chosen || !last->chosen->oracle->needs_pinning) {
        return;
    }
    last->evidence.request.cancel = cancel;
    Reference located = reference_new(&last->evidence, &last->failures, last->chosen);
    located.oracle->adopt(&last->evidence, last->chosen, &located, NULL);
    failure_free(failure);
    *failure = failure_copy(&located.failure);
    diagnose(&last->evidence, last->chosen, failure);
    reference_free(&located);
}

void judge_blame_arguments(Judge *judge, SnapshotBlame blame, Failure *failure) {
    Examination *last = judge->last;
    last->chosen->blame = blame;
    ObservedFailure located = *last->chosen;
    located.failure = *failure;
    Precursors precursors = precursors_find(&last->evidence, &located);
    precursors_free(&failure->precursors);
    failure->precursors = precursors;
}

static void save_match(const Judge *judge, json_t *saved) {
    if (saved && judge->match) {
        json_object_set_new(saved, "match", json_exact(judge->match));
    }
}

json_t *judge_save(const Judge *judge) {
    json_t *saved = reference_to_json(&judge->kept);
    save_match(judge, saved);
    if (judge->context.goal != judge->asked) {
        json_object_set_new(saved, "lead", lead_to_json(&judge->lead));
    }
    return saved;
}

bool judge_restore(Judge *judge, const json_t *saved, Error *error) {
    reference_free(&judge->kept);
    if (!reference_from_json(saved, &judge->kept, error)) {
        return false;
    }
    update_environment(judge);
    set_match(judge, json_exact_value(json_object_get(saved, "match")));
    judge->context.wanted_code = cuda_error_code(judge->kept.failure.error);
    judge_drop_lead(judge);
    judge->lead = lead_from_json(json_object_get(saved, "lead"));
    if (lead_exists(&judge->lead)) {
        judge_aim_by_lead(judge);
    }
    return true;
}

void judge_restore_traits(const Judge *judge, Failure *failure) {
    failure->traits = judge->kept.failure.traits;
}

static Verdict judge_repeatedly(const Judge *judge, const Program *candidate, unsigned thrift,
                                const Cancel *cancel) {
    unsigned repeats = judge->kept.failure.repeats;
    thrift |= judge->kept.notes.quick_build ? THRIFT_OF_BUILD : THRIFT_NONE;
    for (unsigned run = 1;; run++) {
        Verdict verdict = judge_built(judge, candidate, thrift, cancel);
        if (verdict.ruling != RULED_PASSES || run >= repeats) {
            verdict.by_chance =
                repeats > 1 && (verdict.ruling == RULED_PASSES || verdict.ruling == RULED_DIFFERENT);
            return verdict;
        }
        verdict_free(&verdict);
    }
}

Verdict judge_candidate(Judge *judge, const Program *candidate, const Cancel *cancel) {
    return judge_repeatedly(judge, candidate, THRIFT_NONE, cancel);
}

static bool fails_in_real_kernel(const Judge *judge) {
    return judge->context.machine->gpu.kind == GPU_REAL && judge->kept.failure.phase == PHASE_KERNEL;
}

/* A failure on the host costs one run in any case. */
static bool may_run_warm(const Judge *judge) {
    return fails_in_real_kernel(judge) && judge->kept.failure.repeats == 1 && !judge->kept.exclusive;
}

bool judge_can_glance(const Judge *judge) {
    const Notes *notes = &judge->kept.notes;
    return may_run_warm(judge) || notes->access.path || notes->in_bounds || notes->initialized ||
           failure_differs_from_control(&judge->kept.failure);
}

Verdict judge_glance(Judge *judge, const Program *candidate, const Cancel *cancel) {
    return judge_repeatedly(judge, candidate, THRIFT_OF_RUNS, cancel);
}

/* Until a warm run has shown the failure, each that does not is repeated in a process of its own. */
Verdict judge_warm_glance(Judge *judge, const Program *candidate, const Cancel *cancel) {
    Warmth warmth = judge->warmth;
    if (warmth == WARMTH_MISLEADS || !may_run_warm(judge)) {
        return judge_glance(judge, candidate, cancel);
    }
    Verdict verdict = judge_built(judge, candidate, THRIFT_OF_RUNS | THRIFT_OF_PROCESSES, cancel);
    if (verdict.was_warm && verdict.ruling == RULED_SAME) {
        atomic_compare_exchange_strong(&judge->warmth, &warmth, WARMTH_TRUSTED);
    } else if (verdict.was_warm && warmth == WARMTH_UNTRIED) {
        verdict_free(&verdict);
        verdict = judge_glance(judge, candidate, cancel);
        if (verdict.ruling == RULED_SAME) {
            judge->warmth = WARMTH_MISLEADS;
        }
    }
    return verdict;
}

/* A longer run gains little, and may have to be made for nothing. */
void judge_warm_up(Judge *judge, const Program *program, const Cancel *cancel) {
    static const double most_seconds = 1;
    if (may_run_warm(judge) && judge->kept.time_limit < real_slack_seconds + slack_factor * most_seconds &&
        judge->kept.oracle->attention != WATCHED_ON_REQUEST) {
        Verdict verdict = judge_warm_glance(judge, program, cancel);
        verdict_free(&verdict);
    }
}

bool judge_stays_warm(const Judge *judge) {
    const Oracle *oracle = judge->kept.oracle;
    return may_run_warm(judge) && oracle != &oracle_kernel_fault && oracle->attention != WATCHED_ON_REQUEST;
}

size_t judge_width(const Judge *judge) {
    enum { SLOW_WIDTH = 4, WIDTH = 8 };
    const Reference *kept = &judge->kept;
    const Gpu *gpu = &judge->context.machine->gpu;
    if (gpu->kind != GPU_REAL || kept->oracle->trial != TRIAL_RUN || judge_stays_warm(judge)) {
        return 0;
    }
    bool is_slow =
        kept->exclusive || kept->oracle->attention == WATCHED_ON_REQUEST || kept->failure.repeats > 1;
    return (is_slow ? SLOW_WIDTH : WIDTH) * (gpu->devices.count ? gpu->devices.count : 1);
}

bool judge_builds_quickly(const Judge *judge) {
    return judge->kept.notes.quick_build;
}

Verdict judge_whole_build(Judge *judge, const Program *candidate, const Cancel *cancel) {
    return judge_built(judge, candidate, THRIFT_NONE, cancel);
}

Verdict judge_audit(Judge *judge, const Program *original, const Program *candidate, const Cancel *cancel) {
    if (judge_builds_quickly(judge)) {
        Verdict whole = judge_whole_build(judge, candidate, cancel);
        if (whole.ruling == RULED_NOTHING) {
            return whole;
        }
        if (whole.ruling != RULED_SAME) {
            whole.ruling = RULED_DIFFERENT;
            whole.detail = whole.detail ? whole.detail : string_copy("passes when it is built in full");
            return whole;
        }
        verdict_free(&whole);
    }
    Evidence evidence = evidence_for(judge, candidate, cancel);
    return auditor_rule(judge->auditor, &evidence, original);
}

json_t *judge_record(Judge *judge, const Program *instrumented, const Strings *wanted, const Cancel *cancel,
                     bool *ran) {
    json_t *events = NULL;
    Strings environment = strings_copy(&judge->environment);
    char *numbers = strings_join(wanted, ",");
    strings_take(&environment, string_format(EVENTS_WANTED_VARIABLE "=%s", numbers));
    free(numbers);
    for (unsigned run = 0; !events && (!run || run < judge->kept.failure.repeats); run++) {
        Evidence evidence = evidence_for(judge, instrumented, cancel);
        evidence.request.environment = &environment;
        events = recording_make(&evidence);
        *ran = !evidence.trouble && evidence.observation.reach == REACHED_RUN;
        bool is_hopeless = !*ran || evidence.observation.run.ending == ENDED_BY_TIME_LIMIT;
        evidence_free(&evidence);
        if (is_hopeless) {
            break;
        }
    }
    strings_free(&environment);
    return events;
}

bool judge_kernels_end(const Judge *judge) {
    const Reference *kept = &judge->kept;
    return fails_in_real_kernel(judge) && kept->oracle != &oracle_kernel_fault &&
           !(kept->failure.traits & TRAIT_NEVER_ENDS);
}

char *judge_output(Judge *judge, const Program *variant, const Cancel *cancel) {
    Evidence evidence = evidence_for(judge, variant, cancel);
    evidence.request.probe = false; /* and so no limit on a launch */
    evidence_gather(&evidence);
    Ending ending = evidence.observation.run.ending;
    bool has_ended = !evidence.trouble && evidence.observation.reach == REACHED_RUN &&
                     (ending == ENDED_BY_EXIT || ending == ENDED_BY_SIGNAL);
    char *output = has_ended ? string_copy(evidence_output(&evidence)) : NULL;
    evidence_free(&evidence);
    return output;
}

/* What repro.sh takes from the environment, beside $NVCC. */
static Strings script_environment(const Judge *judge) {
    Strings environment = {0};
    char *sanitizer = sanitizer_path(judge->context.machine);
    if (sanitizer) {
        strings_take(&environment, string_format("COMPUTE_SANITIZER=%s", sanitizer));
    }
    if (judge->context.goal->control.nvcc) {
        strings_take(&environment, string_format("GOOD_NVCC=%s", judge->context.goal->control.nvcc));
    }
    free(sanitizer);
    return environment;
}

static Verdict run_script(Judge *judge, const Program *files, bool pinned, JudgeDepth depth,
                          const Cancel *cancel) {
    const Reference *kept = &judge->kept;
    Strings environment = script_environment(judge);
    if (pinned) {
        strings_extend(&environment, &kept->environment);
        add_patience(kept, &environment);
    }
    Request request = {.trial = TRIAL_SCRIPT,
                       .program = files,
                       .script = "sh repro.sh",
                       .runs_program = kept->oracle->trial == TRIAL_RUN,
                       .environment = &environment,
                       .probe = kept->oracle->trial == TRIAL_RUN && !kept->oracle->unprobed,
                       .exclusive = kept->exclusive,
                       .time_limit = reproducer_seconds,
                       .cancel = cancel};
    Evidence evidence = {
        .context = &judge->context, .kept = kept, .input = INPUT_REPRODUCER, .request = request};
    Verdict verdict = judge_run(&evidence, depth);
    verdict.output = string_copy(evidence_output(&evidence));
    verdict.by_chance = kept->failure.repeats > 1 && verdict.ruling == RULED_PASSES;
    save_match(judge, verdict.saved);
    evidence_free(&evidence);
    strings_free(&environment);
    return verdict;
}

typedef struct ScriptRuns {
    Judge *judge;
    const Program *files;
    const Cancel *cancel;
    Cancel second; /* raised once the first has lost the failure */
    Verdict verdicts[2];
} ScriptRuns;

/* It must fail as it is; only the second run, with blocking launches, shows in which kernel. */
static void run_script_once(void *context, size_t is_pinned) {
    ScriptRuns *runs = context;
    const Reference *kept = &runs->judge->kept;
    if (is_pinned && cancel_is_raised(&runs->second)) {
        return;
    }
    JudgeDepth depth = kept->environment.count && !is_pinned ? DEPTH_ERROR : DEPTH_FINGERPRINT;
    Verdict *verdict = &runs->verdicts[is_pinned];
    *verdict =
        run_script(runs->judge, runs->files, is_pinned, depth, is_pinned ? &runs->second : runs->cancel);
    if (verdict->by_chance && !is_pinned) {
        verdict_free(verdict);
        *verdict = run_script(runs->judge, runs->files, false, depth, runs->cancel);
    }
    if (verdict->ruling != RULED_SAME && !is_pinned) {
        cancel_raise(&runs->second);
    }
}

Verdict judge_reproducer(Judge *judge, const Program *files, const Cancel *cancel) {
    const Reference *kept = &judge->kept;
    if (kept->failure.phase == PHASE_KERNEL && kept->oracle != &oracle_wrong_result &&
        judge->context.machine->gpu.kind != GPU_REAL) {
        return (Verdict){.ruling = RULED_UNDECIDED,
                         .detail =
                             string_copy("this failure needs a kernel to execute, and there is no GPU")};
    }
    ScriptRuns runs = {judge, files, cancel, {.parent = cancel}, {{0}}};
    size_t count = kept->environment.count ? 2 : 1;
    parallel_for(count, kept->exclusive ? 1 : count, run_script_once, &runs);
    Verdict *plain = &runs.verdicts[0], *pinned = &runs.verdicts[1];
    if (plain->ruling != RULED_SAME || count == 1) {
        verdict_free(pinned);
        return *plain;
    }
    string_set(&pinned->output, string_copy(plain->output));
    verdict_free(plain);
    return *pinned;
}

char *judge_repaired_lines(const Judge *judge, const Program *candidate, const Cancel *cancel) {
    const Control *control = &judge->context.goal->control;
    if (!control->repairs.count || !control->is_compared) {
        return NULL;
    }
    Evidence evidence = evidence_for(judge, candidate, cancel);
    char *lines = control_output(&evidence);
    evidence_free(&evidence);
    return lines;
}

char *judge_control_patch(const Judge *judge, const Program *candidate) {
    const Goal *goal = judge->context.goal;
    const Program *patched = goal->control.patch ? control_patched(goal, &judge->kept, candidate) : NULL;
    if (!patched) {
        return NULL;
    }
    char *diff = patch_between(candidate, patched);
    program_release(patched);
    return diff;
}
