/* The rounds are ordered by cost, and each is run only if those before it leave the question open. */
#include "oracles/experiments/experiments.h"

#include "oracles/evidence/precursors.h"
#include "oracles/experiments/conclusion.h"
#include "oracles/experiments/suspects.h"
#include "oracles/kinds/kinds.h"

/* They take some twenty runs, four of them under compute-sanitizer. */
static const double longest_run_seconds = 20;

static bool follows_failed_call(const Evidence *evidence, const ObservedFailure *wrong) {
    EarlierCalls calls = earlier_calls_find(evidence, wrong);
    bool follows = earlier_calls_have_error(&calls);
    array_free(&calls);
    return follows;
}

bool experiments_apply(const Evidence *evidence, const ObservedFailure *wrong) {
    const JudgeContext *context = evidence->context;
    if (context->machine->gpu.kind != GPU_REAL || control_is_set(&context->goal->control) ||
        evidence->observation.reach != REACHED_RUN) {
        return false;
    }
    if (wrong) {
        return wrong->oracle == &oracle_wrong_result && wrong->launch &&
               !follows_failed_call(evidence, wrong);
    }
    return context->wanted == &oracle_wrong_result && !context->match && !evidence_failed(evidence) &&
           evidence->request.program->recipe.steps.count && trace_first(evidence, "launch");
}

/* False if flags cannot tell. */
static bool try_builds(ExperimentResults *results) {
    results_gather(results, EXPERIMENT_PLAINEST, EXPERIMENT_PLAINEST);
    if (results_have(results, EXPERIMENT_PLAINEST, VARIANT_SAME)) {
        return false;
    }
    results_gather(results, EXPERIMENT_UNFUSED, EXPERIMENT_DEBUG);
    if (results_have(results, EXPERIMENT_UNFUSED, VARIANT_MENDS) ||
        results_have(results, EXPERIMENT_PRECISE, VARIANT_MENDS)) {
        return true;
    }
    if (results_have(results, EXPERIMENT_PTXAS_0, VARIANT_MENDS)) {
        results_gather(results, EXPERIMENT_PTXAS_1, EXPERIMENT_PTXAS_UNFUSED);
    } else if (results_have(results, EXPERIMENT_CICC_0, VARIANT_MENDS)) {
        results_gather(results, EXPERIMENT_CICC_1, EXPERIMENT_CICC_UNFUSED);
    }
    return true;
}

static void explain_check(ExperimentResults *results, Text *out, Lead *lead) {
    results_gather(results, EXPERIMENT_MEMCHECK, EXPERIMENT_BLOCKING);
    if (!conclude_from_runs(results, out, lead)) {
        try_builds(results);
        conclude_from_builds(results, out, lead);
    }
}

/* Most programs that pass are right, and one build shows that. */
static void explain_output(ExperimentResults *results, Text *out, Lead *lead) {
    if (!results_have(results, EXPERIMENT_REPEAT, VARIANT_SAME) || !try_builds(results)) {
        return;
    }
    results_gather(results, EXPERIMENT_MEMCHECK, EXPERIMENT_PATTERN);
    if (results_have(results, EXPERIMENT_ZEROS, VARIANT_SAME) &&
        results_have(results, EXPERIMENT_PATTERN, VARIANT_SAME)) {
        conclude_from_builds(results, out, lead);
    }
}

static Strings all_kernels(const Evidence *evidence) {
    Strings kernels = {0};
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        char *kernel = event_is(event, "launch") ? event_kernel(event) : NULL;
        if (kernel) {
            strings_add_new(&kernels, kernel);
        }
        free(kernel);
    }
    return kernels;
}

Lead experiments_run(const Evidence *evidence, const ObservedFailure *wrong, const Cancel *cancel,
                     Failure *failure) {
    Lead lead = {0};
    if (evidence_outcome(evidence)->seconds >= longest_run_seconds) {
        string_set(
            &failure->explanation,
            string_format("No experiment was made, as a run takes %.0f s or more.", longest_run_seconds));
        return lead;
    }
    Strings kernels = all_kernels(evidence);
    ExperimentResults results = {.baseline = {.evidence = evidence, .wrong = wrong, .cancel = cancel},
                                 .suspects = wrong ? suspects_find(evidence, wrong) : strings_copy(&kernels)};
    results.all_are_suspects = kernels.count == results.suspects.count;
    strings_free(&kernels);
    Text explanation = {0};
    results_gather(&results, EXPERIMENT_REPEAT, EXPERIMENT_REPEAT);
    if (!results_have(&results, EXPERIMENT_REPEAT, VARIANT_UNKNOWN)) {
        (wrong ? explain_check : explain_output)(&results, &explanation, &lead);
    }
    if (cancel_is_raised(cancel) || results_have(&results, EXPERIMENT_REPEAT, VARIANT_UNKNOWN)) {
        lead_free(&lead);
        text_free(&explanation);
        text_add(&explanation, "The experiments could not be finished.");
    }
    lead.repeats = results.baseline.proof_runs;
    lead.suspects = strings_copy(&results.suspects);
    lead.needs_control = !wrong;
    strings_free(&failure->experiments);
    failure->experiments = results_lines(&results);
    string_set(&failure->explanation, text_take(&explanation));
    results_free(&results);
    return lead;
}
