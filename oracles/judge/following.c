/* The Judge's experiments on a wrong result, and how it goes on by what they found. */
#include "oracles/control/patch.h"
#include "oracles/evidence/precursors.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/experiments/experiments.h"
#include "oracles/experiments/variant.h"
#include "oracles/explain/diagnosis.h"
#include "oracles/judge/judge_private.h"
#include "oracles/kinds/guilty_launch.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/sanitizer_finding.h"
#include "oracles/same_bug/invariant.h"
#include "oracles/same_bug/repairs.h"

bool judge_can_experiment(const Judge *judge) {
    const Examination *last = judge->last;
    return last && (last->finding == FOUND_GOAL || last->finding == FOUND_NOTHING) && !last->is_skipped &&
           experiments_apply(&last->evidence, last->chosen);
}

void judge_experiment(Judge *judge, const Cancel *cancel, Failure *failure) {
    lead_free(&judge->lead);
    judge->lead = experiments_run(&judge->last->evidence, judge->last->chosen, cancel, failure);
    judge->is_unexplained = judge->lead.is_unexplained;
}

Lead *judge_lead(Judge *judge) {
    return &judge->lead;
}

static Answer answer_of(VariantEffect effect) {
    return effect == VARIANT_MENDS                               ? ANSWER_YES
           : effect == VARIANT_SAME || effect == VARIANT_CHANGES ? ANSWER_NO
                                                                 : ANSWER_UNKNOWN;
}

static Baseline baseline_for(const Judge *judge, const Program *variant, const Cancel *cancel) {
    return (Baseline){.evidence = &judge->last->evidence,
                      .wrong = judge->last->chosen,
                      .program = variant,
                      .cancel = cancel};
}

Answer judge_variant_passes(const Judge *judge, const Program *variant, const Cancel *cancel) {
    Baseline baseline = baseline_for(judge, variant, cancel);
    return answer_of(variant_try(&baseline, NULL, NULL));
}

bool judge_variant_fails_alike(const Judge *judge, const Program *variant, const Cancel *cancel) {
    Baseline baseline = baseline_for(judge, variant, cancel);
    return variant_try(&baseline, NULL, NULL) == VARIANT_SAME;
}

bool judge_variant_overruns(const Judge *judge, const Program *variant, const Cancel *cancel) {
    Baseline baseline = baseline_for(judge, variant, cancel);
    Evidence evidence = baseline_evidence(&baseline);
    bool overruns =
        sanitizer_finds(&evidence, sanitizer_tool_of(&oracle_memcheck), &oracle_memcheck) == ANSWER_YES;
    free(evidence.trouble);
    free(evidence.undecided);
    return overruns;
}

Answer judge_variant_seems_to_pass(const Judge *judge, const Program *variant, const char *variable,
                                   const Cancel *cancel) {
    Baseline baseline = baseline_for(judge, variant, cancel);
    baseline.is_hasty = true;
    return answer_of(variant_try(&baseline, NULL, variable));
}

char *judge_variant_output(const Judge *judge, const Program *variant, bool is_controlled,
                           const Cancel *cancel) {
    const Control *control = is_controlled ? &judge->lead.control : &(Control){0};
    char *flags = strings_join(&control->flags, " "), *variables = strings_join(&control->environment, " ");
    const Program *patched = control->patch ? patch_apply(control->patch, variant) : NULL;
    Evidence run = variant_run(&(Baseline){.evidence = &judge->last->evidence,
                                           .program = patched ? patched : variant,
                                           .cancel = cancel},
                               flags, variables);
    program_release(patched);
    free(flags);
    free(variables);
    char *output = string_copy(text_string(&run.observation.run.output));
    evidence_free(&run);
    return output;
}

void judge_blame_by_lead(Judge *judge, Failure *failure) {
    const Evidence *evidence = &judge->last->evidence;
    ObservedFailure *chosen = judge->last->chosen;
    const json_t *launch = chosen && !strings_have(&judge->lead.kernels, chosen->failure.kernel)
                               ? guilty_launch_among(evidence, &judge->lead.kernels)
                               : NULL;
    if (launch) {
        chosen->launch = launch;
        finding_describe_launch(evidence, launch, &chosen->failure);
        finding_describe_launch(evidence, launch, failure);
    }
}

Precursors judge_precursors(const Judge *judge) {
    Precursors precursors = precursors_find(&judge->last->evidence, judge->last->chosen);
    if (judge->lead.kernels.count) {
        precursors_drop_launches(&precursors);
    }
    return precursors;
}

bool judge_is_unexplained(const Judge *judge) {
    return judge->is_unexplained;
}

void judge_aim_by_lead(Judge *judge) {
    judge->led = lead_goal(&judge->lead, judge->asked);
    judge->context.goal = &judge->led;
}

void judge_drop_lead(Judge *judge) {
    lead_free(&judge->lead);
    judge->context.goal = judge->asked;
}

/* NULL unless it shows the failure that the Lead is about. */
static Examination *examine_by_lead(Judge *judge, const Cancel *cancel) {
    const Lead *lead = &judge->lead;
    const Oracle *wanted = judge->context.wanted;
    judge->context.wanted = lead->tool ? lead->tool : wanted;
    Examination *led = examination_new(
        &judge->context,
        request_for(judge->context.wanted, lead->program ? lead->program : judge->examined, NULL, cancel));
    if (led->finding == FOUND_GOAL && (!lead->tool || examination_choose(led, lead_is_about, lead))) {
        return led;
    }
    judge->context.wanted = wanted;
    examination_delete(led);
    return NULL;
}

/* Takes it. */
static void go_on_with(Judge *judge, Examination *led, Failure *failure) {
    examination_delete(judge->last);
    judge->last = led;
    const Program *examined = program_retain(led->evidence.request.program);
    program_release(judge->examined);
    judge->examined = examined;
    led->evidence.request.cancel = NULL;
    Failure found = failure_copy(&led->chosen->failure);
    diagnose(&led->evidence, led->chosen, &found);
    failure_take_origin(&found, failure);
    failure_free(failure);
    *failure = found;
}

bool judge_follow_lead(Judge *judge, const Cancel *cancel, Failure *failure) {
    /* A finding is not what --match asks for. One without a line can only be replayed, which is
     * worth the risk of failing where there is no code to cut.  */
    const Failure *finding = &judge->lead.finding;
    bool has_hold =
        finding->fault.file || (failure_is_overrun_or_race(finding) && !judge->examined->recipe.steps.count);
    if (!lead_exists(&judge->lead) || (judge->lead.tool && (judge->match || !has_hold))) {
        judge_drop_lead(judge);
        return false;
    }
    judge_aim_by_lead(judge);
    if (judge->last->chosen && !judge->lead.tool) {
        return true;
    }
    Examination *led = examine_by_lead(judge, cancel);
    if (!led) {
        judge_drop_lead(judge);
        return false;
    }
    go_on_with(judge, led, failure);
    return true;
}

bool judge_follow_variant(Judge *judge, const Program *variant, bool is_compared, const Cancel *cancel,
                          Failure *failure) {
    double remade_seconds = judge->context.remade_seconds;
    judge->context.remade_seconds =
        real_slack_seconds + slack_factor * evidence_outcome(&judge->last->evidence)->seconds;
    judge->lead.control.is_compared = is_compared;
    judge_aim_by_lead(judge);
    Examination *led =
        examination_new(&judge->context, request_for(judge->context.wanted, variant, NULL, cancel));
    bool shows = led->finding == FOUND_GOAL && led->chosen->oracle == &oracle_wrong_result &&
                 failure_differs_from_control(&led->chosen->failure) == is_compared;
    char *rejection = shows ? invariant_cure.reject_reason(&led->evidence, led->chosen) : NULL;
    shows = shows && !rejection && repairs_agree(&led->evidence) && !led->evidence.trouble;
    free(rejection);
    judge->context.remade_seconds = remade_seconds;
    if (shows) {
        go_on_with(judge, led, failure);
        judge_blame_by_lead(judge, failure);
    } else {
        examination_delete(led);
        judge->lead.control.is_compared = false;
        judge_aim_by_lead(judge);
    }
    return shows;
}

void judge_exchange_repairs(Judge *judge, Strings *repairs) {
    Control *control = &judge->lead.control;
    Strings others = control->repairs;
    control->repairs = *repairs;
    *repairs = others;
    string_set(&control->patch, string_copy(control->repairs.items[0]));
    judge_aim_by_lead(judge);
}

void judge_forget_cure(Judge *judge) {
    Control *control = &judge->lead.control;
    control->keeps_kernel |= control->producer != NULL;
    string_set(&control->producer, NULL);
    string_set(&control->consumer, NULL);
    strings_free(&control->rounding);
    judge_aim_by_lead(judge);
}
