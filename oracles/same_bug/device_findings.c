/* A candidate has no finding of memcheck or initcheck that the original lacks. Where compute-sanitizer
 * watches the failure anyway, every candidate has to pass each tool that the original passed; else audits see
 * to it. */
#include "oracles/same_bug/device_findings.h"

#include "base/clock.h"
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

enum { CHECK_OF_BOUNDS, CHECK_OF_READS, CHECK_OF_COPIES, CHECK_OF_RACES, CHECK_COUNT };

static const SanitizerCheck checks[] = {
    [CHECK_OF_BOUNDS] = {&oracle_memcheck, "", "also makes an invalid memory access"},
    [CHECK_OF_READS] = {&oracle_initcheck, "Uninitialized", "reads memory that nothing wrote"},
    /* It takes in the last. What a program prints for comparison, it has mostly downloaded. */
    [CHECK_OF_COPIES] = {&oracle_initcheck, "", "reads or downloads memory that nothing wrote"},
    /* Only of audits: a cut that makes a race may well pass under other flags. */
    [CHECK_OF_RACES] = {&oracle_race, "", NULL},
};

typedef struct CheckResult {
    bool is_wanted, has_worked;
    ObservedFailures findings; /* those that count */
} CheckResult;

typedef struct CheckResults {
    CheckResult of[CHECK_COUNT];
} CheckResults;

static void run_check(Evidence *evidence, size_t index, void *context) {
    const SanitizerCheck *check = &checks[index];
    CheckResult *result = &((CheckResults *)context)->of[index];
    ObservedFailures *findings = &result->findings;
    result->has_worked = result->is_wanted &&
                         sanitizer_run(evidence, sanitizer_tool_of(check->tool), check->tool, findings, NULL);
    for (size_t i = findings->count; i-- > 0;) {
        if (!string_starts(findings->items[i].failure.reason, check->headline)) {
            failure_free(&findings->items[i].failure);
            array_remove(findings, i);
        }
    }
}

static CheckResults run_checks(Evidence *evidence, const bool is_wanted[CHECK_COUNT]) {
    CheckResults results = {0};
    for (size_t index = 0; index < CHECK_COUNT; index++) {
        results.of[index].is_wanted = is_wanted[index];
    }
    if (memchr(is_wanted, true, CHECK_COUNT)) {
        evidence_ask_at_once(evidence, CHECK_COUNT, run_check, &results);
    }
    return results;
}

static void check_results_free(CheckResults *results) {
    for (size_t index = 0; index < CHECK_COUNT; index++) {
        observed_failures_free(&results->of[index].findings);
    }
}

/* False also where the tool cannot tell. */
static bool is_clean(const CheckResult *result) {
    return result->has_worked && !result->findings.count;
}

static void learn(Evidence *evidence, const ObservedFailure *observed, Reference *kept) {
    const Control *control = &evidence->context->goal->control;
    const Oracle *own = observed->oracle == &oracle_kernel_fault ? &oracle_memcheck : observed->oracle;
    bool has_finding = kept->failure.finding != NULL;
    /* The experiments have seen it pass. A difference in what nothing wrote would be no miscompile. */
    bool is_of_compiler = !has_finding && control_is_of_compiler(control) && control_frees_kernel(control);
    /* Without the project's check, hardly any cut that spoils the data is refused otherwise; but see
     * repairs.c. */
    bool is_unchecked = control->is_compared && !control->repairs.count;
    double start = clock_now();
    CheckResults results = run_checks(
        evidence, (bool[CHECK_COUNT]){[CHECK_OF_BOUNDS] = (is_unchecked && !control->has_stand_ins) ||
                                                          (has_finding && own != &oracle_memcheck),
                                      [CHECK_OF_READS] = (is_unchecked && !is_of_compiler) ||
                                                         (has_finding && own != &oracle_initcheck),
                                      [CHECK_OF_COPIES] = is_of_compiler});
    kept->notes.sanitized += (unsigned)(1000 * (clock_now() - start));
    kept->notes.in_bounds = is_clean(&results.of[CHECK_OF_BOUNDS]);
    kept->notes.initialized = is_of_compiler || is_clean(&results.of[CHECK_OF_READS]);
    kept->notes.downloads_written = is_clean(&results.of[CHECK_OF_COPIES]);
    check_results_free(&results);
}

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    (void)observed;
    const Notes *notes = &evidence->kept->notes;
    if (evidence->is_glance) {
        return NULL;
    }
    sanitizer_limit_by_original(evidence);
    CheckResults results = run_checks(
        evidence, (bool[CHECK_COUNT]){[CHECK_OF_BOUNDS] = notes->in_bounds,
                                      [CHECK_OF_READS] = notes->initialized && !notes->downloads_written,
                                      [CHECK_OF_COPIES] = notes->downloads_written});
    const char *complaint = NULL;
    for (size_t index = 0; !complaint && index < CHECK_COUNT; index++) {
        const CheckResult *result = &results.of[index];
        complaint = result->is_wanted && !is_clean(result) ? checks[index].complaint : NULL;
    }
    check_results_free(&results);
    return string_copy(complaint);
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

static void add_findings(const CheckResult *result, SanitizerFindings *out) {
    array_each (finding, &result->findings) {
        const Failure *failure = &finding->failure;
        SanitizerFinding found = {.kind = string_copy(failure->reason),
                                  .is_access = finding->oracle == &oracle_memcheck};
        if (failure->fault.file) {
            array_push(&found.stack, frame_copy(&failure->fault));
        }
        array_push(&out->list, found);
    }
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
    if (!ran || evidence_outcome(evidence)->seconds >= most_seconds) {
        return findings;
    }
    const Control *control = &evidence->context->goal->control;
    CheckResults results =
        run_checks(evidence, (bool[CHECK_COUNT]){[CHECK_OF_BOUNDS] = true,
                                                 [CHECK_OF_READS] = true,
                                                 [CHECK_OF_RACES] =
                                                     control->is_found && control_frees_kernel(control) &&
                                                     (!control_has_cure(control) || control->repairs.count)});
    findings.known = true;
    for (size_t index = 0; findings.known && index < CHECK_COUNT; index++) {
        add_findings(&results.of[index], &findings);
        findings.known = results.of[index].has_worked || index > CHECK_OF_READS;
    }
    check_results_free(&results);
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
