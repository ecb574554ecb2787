/* Two builds serve all invariants: one has the host's sanitizers and fills fresh memory with a pattern, and
 * the other fills it with zeros. */
#include "oracles/judge/audit.h"

#include "base/parallel.h"
#include "oracles/injected/probe/events.h"
#include "oracles/judge/ruling.h"
#include "oracles/same_bug/device_findings.h"
#include "oracles/same_bug/host_findings.h"
#include "oracles/same_bug/invariants.h"

#define STACK_FILL_OPTION "-ftrivial-auto-var-init"

/* gcc's pattern for the stack. */
enum { PATTERN_BYTE = 0xfe };

struct Auditor {
    pthread_mutex_t lock;
    const Program *program; /* the original, once it has its Profile */
    Profile original;
};

/* The parts of a Profile are made side by side: one for each Fill, and the device's. */
enum { PART_OF_DEVICE = FILL_COUNT, PART_COUNT };

typedef struct Profiling {
    Evidence base;
    Profile profile;
    char *troubles[PART_COUNT];
} Profiling;

Auditor *auditor_new(void) {
    Auditor *auditor = memory_new(sizeof *auditor);
    pthread_mutex_init(&auditor->lock, NULL);
    return auditor;
}

void auditor_delete(Auditor *auditor) {
    profile_free(&auditor->original);
    program_release(auditor->program);
    pthread_mutex_destroy(&auditor->lock);
    free(auditor);
}

/* A flaky failure proves nothing by its absence, and where compute-sanitizer is at work initcheck sees more.
 */
static bool fills_can_tell(const Failure *kept) {
    return kept->operands && kept->repeats <= 1 && !kept->finding;
}

static void request_fill(Fill fill, bool fills_stack, Strings *flags, Strings *environment) {
    strings_add(flags,
                "-Xcompiler=-w"); /* these builds draw false warnings, and a project may have -Werror */
    if (fills_stack) {
        strings_take(flags, string_format("-Xcompiler=" STACK_FILL_OPTION "=%s",
                                          fill == FILL_ZEROS ? "zero" : "pattern"));
    }
    strings_take(environment,
                 string_format(EVENTS_FILL_VARIABLE "=%d", fill == FILL_ZEROS ? 0 : PATTERN_BYTE));
    if (fill == FILL_PATTERN) {
        host_findings_request(flags, environment, PATTERN_BYTE);
    } else { /* glibc fills with the complement, but not what comes from a thread's cache */
        strings_add(environment, "GLIBC_TUNABLES=glibc.malloc.perturb=255:glibc.malloc.tcache_count=0");
    }
}

static FilledRun judge_filled(Evidence *run, bool fills_stack) {
    Verdict verdict = judge_run(run, DEPTH_SAME_BUG);
    Ending ending = evidence_outcome(run)->ending;
    bool was_stopped = ending == ENDED_BY_MEMORY_LIMIT ||
                       (ending == ENDED_BY_TIME_LIMIT && !(run->kept->failure.traits & TRAIT_NEVER_ENDS));
    FilledRun filled = {.known = run->observation.reach == REACHED_RUN && !was_stopped &&
                                 verdict.ruling != RULED_NOTHING,
                        .fills_stack = fills_stack};
    if (filled.known && verdict.ruling != RULED_SAME) {
        filled.difference = string_copy(verdict.detail ? verdict.detail : "passes");
    }
    verdict_free(&verdict);
    return filled;
}

/* False if the compiler cannot fill the stack, as gcc cannot before 12. */
static bool run_filled(Profiling *profiling, Fill fill, bool fills_stack) {
    Evidence run = profiling->base;
    Strings flags = strings_copy(run.request.flags), environment = strings_copy(run.request.environment);
    request_fill(fill, fills_stack, &flags, &environment);
    run.request.flags = &flags;
    run.request.environment = &environment;
    if (fills_can_tell(&run.kept->failure)) {
        profiling->profile.filled[fill] = judge_filled(&run, fills_stack);
    } else {
        evidence_gather(&run);
    }
    if (fill == FILL_PATTERN) {
        profiling->profile.host = host_findings_read(&run);
    }
    string_set(&profiling->troubles[fill], string_copy(run.trouble));
    bool is_refused =
        run.observation.reach == REACHED_FAILED_BUILD && strstr(evidence_output(&run), STACK_FILL_OPTION);
    evidence_free(&run);
    strings_free(&flags);
    strings_free(&environment);
    return !is_refused;
}

static void make_part(void *context, size_t part) {
    Profiling *profiling = context;
    if (part == PART_OF_DEVICE) {
        Evidence run = profiling->base;
        profiling->profile.device = device_findings_gather(&run);
        profiling->troubles[part] = string_copy(run.trouble);
        evidence_free(&run);
    } else if ((part == FILL_PATTERN || fills_can_tell(&profiling->base.kept->failure)) &&
               !run_filled(profiling, part, true)) {
        run_filled(profiling, part, false);
    }
}

/* Returns the trouble of the machine, if any, which the caller frees. */
static char *make_profile(const Evidence *base, const Program *program, Profile *out) {
    Profiling profiling = {.base = *base, .profile.program = program};
    profiling.base.request.program = program;
    if (base->kept->oracle->trial == TRIAL_RUN && program->recipe.steps.count) {
        parallel_for(PART_COUNT, PART_COUNT, make_part, &profiling);
    }
    char *trouble = NULL;
    for (size_t part = 0; part < PART_COUNT; part++) {
        if (profiling.troubles[part]) {
            string_set(&trouble, profiling.troubles[part]);
        }
    }
    *out = profiling.profile;
    return trouble;
}

static char *learn_original(Auditor *auditor, const Evidence *base, const Program *original) {
    pthread_mutex_lock(&auditor->lock);
    char *trouble = auditor->program ? NULL : make_profile(base, original, &auditor->original);
    if (trouble) {
        profile_free(&auditor->original);
    } else if (!auditor->program) {
        auditor->program = program_retain(original);
    }
    pthread_mutex_unlock(&auditor->lock);
    return trouble;
}

/* Where no value decides the failure, no finding of the original is its bug. Then a clean candidate needs no
 * comparison. */
static bool depends_on_original(const Failure *kept, const Profile *candidate) {
    return kept->operands || candidate->host.list.count || candidate->device.list.count;
}

Verdict auditor_rule(Auditor *auditor, const Evidence *candidate, const Program *original) {
    Profile profile, unknown = {0};
    Comparison comparison = {candidate->kept, candidate->context->goal, &unknown, &profile};
    char *trouble = make_profile(candidate, candidate->request.program, &profile);
    if (!trouble && depends_on_original(&candidate->kept->failure, &profile)) {
        trouble = learn_original(auditor, candidate, original);
        comparison.original = &auditor->original;
    }
    Verdict verdict = {.ruling = RULED_NOTHING, .detail = trouble};
    if (!trouble) {
        verdict.detail = invariants_audit_reason(&comparison);
        verdict.ruling = verdict.detail ? RULED_DIFFERENT : RULED_SAME;
        verdict.checked = verdict.detail ? (Strings){0} : invariants_claims(&comparison);
    }
    profile_free(&profile);
    return verdict;
}
