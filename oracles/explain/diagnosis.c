/* One rule for each kind of failure. The first that has something to say gives the cause. */
#include "oracles/explain/diagnosis.h"

#include "oracles/evidence/cuda_errors.h"
#include "oracles/explain/diagnosis_build.h"
#include "oracles/explain/rules.h"
#include "oracles/explain/statement.h"
#include "oracles/kinds/kinds.h"

static void failed_call(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (!facts->code) {
        return;
    }
    char *values = strings_join(&failure->values, ", ");
    text_format(out, "%s%s%s%s fails: %s", failure->call ? failure->call : "A CUDA call", *values ? "(" : "",
                values, *values ? ")" : "", failure->message ? failure->message : failure->error);
    if (failure->reason) {
        text_format(out, " (%s)", failure->reason);
    }
    text_add(out, failure->call || facts->code == CODE_UNLOADING
                      ? "."
                      : ". The probe could not watch this run, so only its output tells.");
    free(values);
}

static void failed_build(const DiagnosisFacts *facts, Text *out) {
    if (facts->failure->phase == PHASE_BUILD) {
        diagnose_build(facts->evidence, facts->observed->oracle, facts->failure, out);
    }
}

static void test_script(const DiagnosisFacts *facts, Text *out) {
    if (facts->observed->oracle == &oracle_test_script) {
        text_add(out, "The test script exits with status 0.");
    }
}

static void printed_nan(const DiagnosisFacts *facts, Text *out) {
    if (facts->observed->oracle == &oracle_nan) {
        text_add(out, "The program prints a NaN.");
    }
}

static void plain_message(const DiagnosisFacts *facts, Text *out) {
    const char *text = facts->failure->message ? facts->failure->message : facts->failure->error;
    text_append(out, text, strcspn(text, "\n"));
}

static void broken_test_rules(const DiagnosisFacts *facts, Text *cause) {
    if (!test_rules_are_plain(&facts->failure->rules)) {
        char *complaint = test_rules_complaint(&facts->failure->rules, evidence_outcome(facts->evidence));
        text_format(cause, "The test fails by its CTest properties: %s.", complaint);
        free(complaint);
    }
}

static DiagnosisRule *const rules[] = {
    broken_test_rules,
    explain_missing_image,
    explain_static_initializer,
    explain_unknown_kernel,
    explain_unknown_symbol,
    explain_mangled_name,
    explain_limit,
    explain_opt_in,
    explain_pitch,
    explain_allocation,
    explain_symbol_size,
    explain_pointers,
    explain_rejected_ptx,
    explain_kernel_fault,
    failed_call,
    failed_build,
    explain_rejected_source,
    explain_crash,
    explain_hang,
    explain_finding,
    explain_wrong_result,
    printed_nan,
    test_script,
    plain_message,
};

static void complete(const Evidence *evidence, const ObservedFailure *located, Failure *failure) {
    precursors_free(&failure->precursors);
    failure->precursors = precursors_find(evidence, located);
    if (failure->phase != PHASE_BUILD) {
        string_set(&failure->statement, statement_text(evidence->request.program, statement_frame(failure)));
    }
    failure->without_cuda =
        failure->phase == PHASE_HOST && evidence_is_watched(evidence) && !trace_first(evidence, "start");
}

void diagnose(const Evidence *evidence, const ObservedFailure *observed, Failure *failure) {
    const char *seen = json_get_string(trace_first(evidence, "start"), "arch");
    /* By now the failure may have memcheck's finding, which the run itself lacks. */
    ObservedFailure located = *observed;
    located.failure = *failure;
    DiagnosisFacts facts = {
        .evidence = evidence,
        .observed = observed,
        .failure = failure,
        .earlier = earlier_calls_find(evidence, &located),
        .code = cuda_error_code(failure->error),
        .subject = failure->kernel ? failure->kernel
                   : failure->call ? failure->call
                                   : "A CUDA call",
        .architecture =
            seen && string_starts(seen, "sm_") ? seen : evidence->context->machine->gpu.architecture,
        .gpu = evidence_is_modelled(evidence) ? "the modelled GPU" : "this GPU",
    };
    complete(evidence, &located, failure);
    Text cause = {0};
    for (size_t index = 0; !cause.size && index < COUNT_OF(rules); index++) {
        rules[index](&facts, &cause);
    }
    add_library_arguments(&facts, &cause);
    add_capture(&facts, &cause);
    add_after_main(&facts, &cause);
    add_earlier_errors(&facts, &cause);
    add_fate_of_error(&facts, &cause);
    string_set(&failure->cause, text_take(&cause));
    array_free(&facts.earlier);
}
