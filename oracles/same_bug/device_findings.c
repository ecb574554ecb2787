/* A candidate has no finding of memcheck or initcheck that the original lacks. Where compute-sanitizer
 * watches the failure anyway, every candidate has to pass each tool that the original passed; else audits see
 * to it. */
#include "oracles/same_bug/device_findings.h"

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/sanitizer_finding.h"
#include "oracles/same_bug/invariant.h"

typedef struct SanitizerCheck {
    const Oracle *tool;
    const char *headline; /* how the findings that count begin */
    const char *complaint;
} SanitizerCheck;

enum { CHECK_OF_BOUNDS, CHECK_OF_READS };

static const SanitizerCheck checks[] = {
    [CHECK_OF_BOUNDS] = {&oracle_memcheck, "", "also makes an invalid memory access"},
    [CHECK_OF_READS] = {&oracle_initcheck, "Uninitialized", "reads memory that nothing wrote"},
};

/* A cut that makes a race may well pass under other flags. */
static const SanitizerCheck check_of_races = {&oracle_race, "", NULL};

/* False also where the tool cannot tell. */
static bool passes(Evidence *evidence, const SanitizerCheck *check) {
    ObservedFailures findings = {0};
    bool clean = sanitizer_run(evidence, sanitizer_tool_of(check->tool), check->tool, &findings, NULL);
    array_each (finding, &findings) {
        clean = clean && !string_starts(finding->failure.reason, check->headline);
    }
    observed_failures_free(&findings);
    return clean;
}

static void learn(Evidence *evidence, const ObservedFailure *observed, Reference *kept) {
    const Control *control = &evidence->context->goal->control;
    if (!kept->failure.finding) {
        /* The experiments have seen it pass. A difference in what nothing wrote would be no miscompile. */
        kept->notes.initialized = control_is_of_compiler(control) && control_frees_kernel(control);
        return;
    }
    const Oracle *own = observed->oracle == &oracle_kernel_fault ? &oracle_memcheck : observed->oracle;
    kept->notes.in_bounds = own != &oracle_memcheck && passes(evidence, &checks[CHECK_OF_BOUNDS]);
    kept->notes.initialized = own != &oracle_initcheck && passes(evidence, &checks[CHECK_OF_READS]);
}

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    (void)observed;
    const Notes *notes = &evidence->kept->notes;
    const bool was_clean[] = {[CHECK_OF_BOUNDS] = notes->in_bounds, [CHECK_OF_READS] = notes->initialized};
    for (const SanitizerCheck *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (was_clean[check - checks] && !evidence->is_glance && !passes(evidence, check)) {
            return string_copy(check->complaint);
        }
    }
    return NULL;
}

static bool runs_a_kernel(const Evidence *evidence) {
    size_t launches = 0, refused = 0;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        launches += event_is(event, "launch");
        refused += event_is(event, "error") && json_get_integer(event, "site") &&
                   cuda_error_class(event_code(event)) != ERROR_OF_KERNEL;
    }
    return launches > (refused ? 1 : 0);
}

static bool add_findings(Evidence *evidence, const SanitizerCheck *check, SanitizerFindings *out) {
    ObservedFailures findings = {0};
    bool worked = sanitizer_run(evidence, sanitizer_tool_of(check->tool), check->tool, &findings, NULL);
    array_each (finding, &findings) {
        const Failure *failure = &finding->failure;
        if (string_starts(failure->reason, check->headline)) {
            SanitizerFinding found = {.kind = string_copy(failure->reason),
                                      .is_access = check->tool == &oracle_memcheck};
            if (failure->fault.file) {
                array_push(&found.stack, frame_copy(&failure->fault));
            }
            array_push(&out->list, found);
        }
    }
    observed_failures_free(&findings);
    return worked;
}

SanitizerFindings device_findings_gather(Evidence *evidence) {
    /* A longer run could take a quarter of an hour under each tool. */
    static const double most_seconds = 20;
    const Failure *kept = &evidence->kept->failure;
    SanitizerFindings findings = {.are_of_device = true};
    if (evidence->context->machine->gpu.kind != GPU_REAL || kept->finding ||
        (kept->traits & TRAIT_NEVER_ENDS)) {
        return findings;
    }
    if (evidence->observation.reach == REACHED_NOTHING) {
        evidence_gather(evidence);
    }
    bool ran = !evidence->trouble && evidence->observation.reach == REACHED_RUN;
    if (ran && !runs_a_kernel(evidence)) {
        findings.known = findings.is_needless = evidence_is_watched(evidence);
        return findings;
    }
    findings.known = ran && evidence_outcome(evidence)->seconds < most_seconds;
    for (size_t index = 0; findings.known && index < COUNT_OF(checks); index++) {
        findings.known = add_findings(evidence, &checks[index], &findings);
    }
    const Control *control = &evidence->context->goal->control;
    if (findings.known && control->is_found && control_frees_kernel(control)) {
        add_findings(evidence, &check_of_races, &findings);
    }
    return findings;
}

static char *audit_reason(const Comparison *comparison) {
    const Profile *original = comparison->original, *candidate = comparison->candidate;
    return findings_difference(&comparison->kept->failure, original->program, &original->device,
                               candidate->program, &candidate->device);
}

static void claim(const Comparison *comparison, Strings *claims) {
    const Notes *notes = &comparison->kept->notes;
    if (notes->in_bounds) {
        strings_add(claims, "memcheck finds no error");
    }
    if (notes->initialized) {
        strings_add(claims, "initcheck finds no read of memory that nothing wrote");
    }
    findings_claim(&comparison->kept->failure, "memcheck and initcheck", &comparison->original->device,
                   &comparison->candidate->device, claims);
}

const Invariant invariant_device_findings = {
    .learn = learn, .reject_reason = reject_reason, .audit_reason = audit_reason, .claim = claim};
