/* A fault inside a kernel. Every later call returns it, so it is pinned to its launch by making launches
 * block, and to its statement by memcheck. Without memcheck, the whole kernel has to stay. */
#include <math.h>

#include "base/clock.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/handling.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/kinds.h"

static size_t first_fault(const Evidence *evidence) {
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        if ((event_is(event, "error") || event_is(event, "retrieved")) &&
            cuda_error_class(event_code(event)) == ERROR_OF_KERNEL) {
            return index;
        }
    }
    return TRACE_END;
}

/* A failed assertion prints its own place. */
static void read_assertion(const Evidence *evidence, Failure *failure) {
    Strings groups = {0};
    if (pattern_search("^(.+?):(\\d+): (.*): block: .* Assertion `(.*)` failed", evidence_output(evidence),
                       &groups)) {
        const Source *source = source_named(evidence->request.program, groups.items[1]);
        failure->reason = wording_shape(groups.items[4]);
        failure->fault = (Frame){.function = wording_bare_name(groups.items[3]),
                                 .file = source ? string_copy(source->path) : NULL,
                                 .line = (uint32_t)strtoul(groups.items[2], NULL, 10)};
    }
    strings_free(&groups);
}

static int fault_in_output(const Evidence *evidence) {
    const CudaError *error =
        evidence_is_watched(evidence) ? NULL : cuda_error_in_text(evidence_output(evidence));
    return error && cuda_error_class(error->code) == ERROR_OF_KERNEL ? error->code : 0;
}

/* Every call from the first on returns the fault, and the program may look at any of them. */
static bool was_received(const Evidence *evidence, size_t first) {
    for (size_t index = first; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        if (event_is(event, "retrieved") || (event_is(event, "error") && handling_of(evidence, event).used)) {
            return true;
        }
    }
    return false;
}

static void find(Evidence *evidence, ObservedFailures *out) {
    size_t order = first_fault(evidence);
    const json_t *event = trace_at(evidence, order);
    int code = event ? event_code(event) : fault_in_output(evidence);
    if (!code) {
        return;
    }
    bool driver = string_equal(json_get_string(event, "api"), "driver");
    char *name = cuda_error_name(code, driver);
    ObservedFailure *observed = observed_failures_add(out, &oracle_kernel_fault, name, PHASE_KERNEL);
    Failure *failure = &observed->failure;
    observed->order = order;
    observed->event = event;
    observed->received = was_received(evidence, order);
    observed->silent = !cuda_error_mention(code, evidence_output(evidence));
    failure->message = string_copy(cuda_error_message(code));

    bool pinned = launches_block(evidence) && json_get_integer(event, "site");
    const char *member = pinned || !json_get_integer(event, "last_site") ? "site" : "last_site";
    failure->launch_count = (uint64_t)json_get_integer(event, "launches");
    observed->launch = json_get_flag(event, "after_graph") ? NULL : trace_launch(evidence, event, member);
    event_describe(evidence, observed->launch ? observed->launch : event, failure);
    if (observed->launch) {
        failure->call = string_copy(driver ? "cuLaunchKernel" : "cudaLaunchKernel");
        event_describe_report(evidence, pinned ? NULL : event, failure);
    } else {
        failure->call = json_get_copy(event, "call");
    }
    if (pinned) { /* a kernel's later launches all count for one site, but this call is the launch itself */
        frames_free(&failure->python);
        failure->python = python_frames_of(event);
    }
    if (code == CODE_ASSERT) {
        read_assertion(evidence, failure);
    }
    free(name);
}

/* The first finding in the kernel that has a statement in the project; with an anchor, that statement. */
static const ObservedFailure *finding_in(const Evidence *evidence, const ObservedFailures *findings,
                                         const char *kernel, const StatementAnchor *anchor) {
    array_each (finding, findings) {
        const Frame *fault = &finding->failure.fault;
        if (fault->file && (!kernel || string_equal(finding->failure.kernel, kernel)) &&
            (!anchor || anchor_holds(anchor, evidence->request.program, fault))) {
            return finding;
        }
    }
    return NULL;
}

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    ObservedFailures findings = {0};
    (void)error;
    if (!observed->failure.fault.file && recipe_compiles_cuda(&evidence->request.program->recipe)) {
        double start = clock_now();
        sanitizer_run(evidence, "memcheck", &oracle_memcheck, &findings, NULL);
        kept->notes.sanitized = (unsigned)ceil(1000 * (clock_now() - start));
    }
    const ObservedFailure *finding = finding_in(evidence, &findings, observed->failure.kernel, NULL);
    if (finding) {
        frame_free(&kept->failure.fault);
        kept->failure.fault = frame_copy(&finding->failure.fault);
        kept->failure.access = string_copy(finding->failure.reason);
        kept->failure.finding = string_copy(finding->failure.message);
        kept->notes.access = anchor_new(evidence->request.program, &finding->failure.fault);
        strings_add_new(&kept->flags, SANITIZER_BUILD_FLAG);
    }
    if (finding && !kept->failure.kernel) { /* a plain run does not tell which kernel of a graph faults */
        kept->failure.kernel = string_copy(finding->failure.kernel);
        kept->notes.any_kernel = true;
    }
    bool guarded = kept->failure.fault.file != NULL,
         controlled = control_is_set(&evidence->context->goal->control);
    kept->failure.guard = guarded ? GUARD_STATEMENT : controlled ? GUARD_NONE : GUARD_KERNEL;
    if (launches_block(evidence) && !controlled && !evidence->context->goal->time_limit) {
        kept->notes.patience = launch_patience(trace_longest_launch(evidence));
        uint64_t count = kept->failure.launch_count;
        kept->notes.most_launches = count && count < UINT32_MAX / 20 ? (unsigned)(10 * count + 1000) : 0;
    }
    observed_failures_free(&findings);
    return true;
}

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    const Reference *kept = evidence->kept;
    const StatementAnchor *anchor = &kept->notes.access;
    if (!anchor->path || evidence->is_glance) {
        return NULL;
    }
    ObservedFailures findings = {0};
    sanitizer_limit_by_original(evidence);
    sanitizer_run(evidence, "memcheck", &oracle_memcheck, &findings, NULL);
    const ObservedFailure *finding = finding_in(evidence, &findings, observed->failure.kernel, anchor);
    char *rejection = NULL;
    if (!finding) {
        rejection = string_copy("faults at another statement");
    } else if (!string_equal(finding->failure.reason, kept->failure.access)) {
        rejection = string_format("faults for another reason: %s", finding->failure.reason);
    }
    observed_failures_free(&findings);
    return rejection;
}

const Oracle oracle_kernel_fault = {
    .name = "kernel-fault",
    .trial = TRIAL_RUN,
    .operands = OPERANDS_OF_STATEMENT,
    .needs_kernel = true,
    .needs_pinning = true,
    .is_timeless = true,
    .find = find,
    .adopt = adopt,
    .reject_reason = reject_reason,
};
