/* Two builds serve all invariants: one has the host's sanitizers and fills fresh memory with a pattern, and
 * the other fills it with zeros. */
#include "oracles/judge/audit.h"

#include "base/parallel.h"
#include "oracles/injected/probe/events.h"
#include "oracles/judge/ruling.h"
#include "oracles/same_bug/device_findings.h"
#include "oracles/same_bug/host_findings.h"
#include "oracles/same_bug/invariants.h"
#include "oracles/same_bug/waits.h"

#define STACK_FILL_OPTION "-ftrivial-auto-var-init"

struct Auditor {
    pthread_mutex_t lock;
    const Program *program; /* the original, once a part of its Profile is made */
    Profile original;
    unsigned parts;  /* of that */
    Hash passed;     /* the last candidate that did: the result is often audited just before it is chosen */
    Strings checked; /* of that one */
    bool has_passed;
};

/* What a Profile can be made of. The first has the host's findings too. */
enum { PART_PATTERN = 1 << FILL_PATTERN, PART_ZEROS = 1 << FILL_ZEROS, PART_DEVICE = 1 << FILL_COUNT };

/* The two Fills are run side by side. The device's tools follow the one with zeros, which tells them whether
 * a kernel runs. */
typedef struct Profiling {
    Evidence base;
    unsigned parts;
    Profile *profile;
    char *troubles[FILL_COUNT];
} Profiling;

Auditor *auditor_new(void) {
    Auditor *auditor = memory_new(sizeof *auditor);
    pthread_mutex_init(&auditor->lock, NULL);
    return auditor;
}

void auditor_delete(Auditor *auditor) {
    profile_free(&auditor->original);
    program_release(auditor->program);
    strings_free(&auditor->checked);
    pthread_mutex_destroy(&auditor->lock);
    free(auditor);
}

/* A flaky failure proves nothing by its absence. Where compute-sanitizer is at work initcheck sees more, also
 * of a race with a stream, which a slower host may lose. */
static bool fills_can_tell(const Evidence *run) {
    const Failure *kept = &run->kept->failure;
    return kept->operands && kept->repeats <= 1 && !kept->finding &&
           !(run->context->goal->control.producer && run->kept->notes.initialized);
}

static void request_fill(Fill fill, bool fills_stack, Strings *flags, Strings *environment) {
    strings_add(flags,
                "-Xcompiler=-w"); /* these builds draw false warnings, and a project may have -Werror */
    if (fills_stack) {
        strings_take(flags, string_format("-Xcompiler=" STACK_FILL_OPTION "=%s",
                                          fill == FILL_ZEROS ? "zero" : "pattern"));
    }
    strings_add(environment, fill == FILL_ZEROS ? EVENTS_FILL_VARIABLE "=0" : EVENTS_FILL_WITH_PATTERN);
    if (fill == FILL_PATTERN) {
        host_findings_request(flags, environment);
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

/* Gathers the run. False if the compiler cannot fill the stack, as gcc cannot before 12. */
static bool run_filled(Profiling *profiling, Fill fill, bool fills_stack, Evidence *run) {
    *run = profiling->base;
    run->is_audited = true;
    Strings flags = strings_copy(run->request.flags), environment = strings_copy(run->request.environment);
    request_fill(fill, fills_stack, &flags, &environment);
    run->request.flags = &flags;
    run->request.environment = &environment;
    if (fills_can_tell(run)) {
        profiling->profile->filled[fill] = judge_filled(run, fills_stack);
    } else {
        evidence_gather(run);
    }
    run->request = profiling->base.request;
    strings_free(&flags);
    strings_free(&environment);
    return run->observation.reach != REACHED_FAILED_BUILD || !strstr(evidence_output(run), STACK_FILL_OPTION);
}

static void make_part(void *context, size_t fill) {
    Profiling *profiling = context;
    Profile *profile = profiling->profile;
    Evidence run = profiling->base;
    bool is_filled = (profiling->parts & 1u << fill) && (fill == FILL_PATTERN || fills_can_tell(&run));
    if (is_filled && !run_filled(profiling, fill, true, &run)) {
        evidence_free(&run);
        run_filled(profiling, fill, false, &run);
    }
    if (is_filled && fill == FILL_PATTERN) {
        profile->host = host_findings_read(&run);
    }
    if (fill == FILL_ZEROS && (profiling->parts & PART_DEVICE) && !run.trouble) {
        if (!is_filled || !profile->filled[fill].known || profile->filled[fill].difference) {
            evidence_free(&run);
            run = profiling->base;
        }
        profile->device = device_findings_gather(&run);
        profile->waits = waits_gather(&run);
    }
    profiling->troubles[fill] = string_copy(run.trouble);
    evidence_free(&run);
}

/* Returns the trouble of the machine, if any, which the caller frees. */
static char *add_to_profile(const Evidence *base, const Program *program, unsigned parts, Profile *profile) {
    Profiling profiling = {.base = *base, .parts = parts, .profile = profile};
    profile->program = profiling.base.request.program = program;
    if (parts && base->kept->oracle->trial == TRIAL_RUN && program->recipe.steps.count) {
        parallel_for(FILL_COUNT, FILL_COUNT, make_part, &profiling);
    }
    char *trouble = NULL;
    for (Fill fill = 0; fill < FILL_COUNT; fill++) {
        if (profiling.troubles[fill]) {
            string_set(&trouble, profiling.troubles[fill]);
        }
    }
    return trouble;
}

/* A clean candidate needs no comparison, unless a finding of the original may be the bug and must stay. */
static unsigned parts_to_compare(const Failure *kept, const Profile *candidate) {
    bool host_counts = kept->operands || candidate->host.list.count;
    bool device_counts = (kept->operands && kept->phase == PHASE_KERNEL) || candidate->device.list.count;
    return (host_counts ? PART_PATTERN : 0) | (candidate->filled[FILL_ZEROS].difference ? PART_ZEROS : 0) |
           (device_counts ? PART_DEVICE : 0);
}

static char *learn_original(Auditor *auditor, const Evidence *base, const Program *original, unsigned parts) {
    if (!auditor->program) {
        auditor->program = program_retain(original);
    }
    char *trouble = add_to_profile(base, auditor->program, parts & ~auditor->parts, &auditor->original);
    auditor->parts = trouble ? 0 : auditor->parts | parts;
    if (trouble) {
        profile_free(&auditor->original);
    }
    return trouble;
}

static Verdict compare(Auditor *auditor, const Evidence *candidate, const Program *original,
                       const Profile *profile) {
    char *trouble =
        learn_original(auditor, candidate, original, parts_to_compare(&candidate->kept->failure, profile));
    if (trouble) {
        return (Verdict){.ruling = RULED_NOTHING, .detail = trouble};
    }
    Comparison comparison = {candidate->kept, candidate->context->goal, &auditor->original, profile};
    char *reason = invariants_audit_reason(&comparison);
    if (reason) {
        return (Verdict){.ruling = RULED_DIFFERENT, .detail = reason};
    }
    strings_free(&auditor->checked);
    auditor->checked = invariants_claims(&comparison);
    auditor->passed = profile->program->hash;
    auditor->has_passed = true;
    return (Verdict){.ruling = RULED_SAME, .checked = strings_copy(&auditor->checked)};
}

Verdict auditor_rule(Auditor *auditor, const Evidence *candidate, const Program *original) {
    const Program *program = candidate->request.program;
    pthread_mutex_lock(&auditor->lock);
    bool is_known = auditor->has_passed && hash_equal(auditor->passed, program->hash);
    Verdict verdict = {.ruling = RULED_SAME,
                       .checked = is_known ? strings_copy(&auditor->checked) : (Strings){0}};
    pthread_mutex_unlock(&auditor->lock);
    if (is_known) {
        return verdict;
    }
    Profile profile = {0};
    char *trouble = add_to_profile(candidate, program, PART_PATTERN | PART_ZEROS | PART_DEVICE, &profile);
    pthread_mutex_lock(&auditor->lock);
    verdict = trouble ? (Verdict){.ruling = RULED_NOTHING, .detail = trouble}
                      : compare(auditor, candidate, original, &profile);
    pthread_mutex_unlock(&auditor->lock);
    profile_free(&profile);
    return verdict;
}
