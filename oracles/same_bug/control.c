/* A Variant owns what the control's Request borrows. */
#include "oracles/same_bug/control.h"

#include "oracles/evidence/reference.h"
#include "oracles/judge/judge.h"
#include "oracles/same_bug/patch.h"

typedef struct Variant {
    const Program *program; /* NULL if the patch does not apply */
    Strings flags, environment;
} Variant;

static Strings joined(const Strings *base, const Strings *more) {
    Strings list = base ? strings_copy(base) : (Strings){0};
    strings_extend(&list, more);
    return list;
}

/* A state of the last release has no note, and its patch needs no restating. */
const Program *control_patched(const Goal *goal, const Reference *kept, const Program *program) {
    char *diff = kept ? json_exact_value(json_object_get(kept->notes, CONTROL_PATCH_NOTE))
                      : patch_restate(goal->control.patch, program, NULL);
    const Program *patched = diff || kept ? patch_apply(diff ? diff : goal->control.patch, program) : NULL;
    free(diff);
    return patched;
}

static Evidence observe_variant(Evidence *evidence, Variant *variant) {
    const Control *control = &evidence->judging->goal->control;
    const Program *program = evidence->request.program;
    variant->program = control->patch ? control_patched(evidence->judging->goal, evidence->kept, program)
                                      : program_retain(program);
    variant->flags = joined(evidence->request.flags, &control->flags);
    variant->environment = joined(evidence->request.environment, &control->environment);
    Request request = evidence->request;
    request.program = variant->program;
    request.flags = &variant->flags;
    request.environment = &variant->environment;
    request.nvcc = control->nvcc;
    if (!variant->program) {
        return (Evidence){.judging = evidence->judging, .observation = {.reach = REACHED_FAILED_BUILD}};
    }
    return evidence_further(evidence, SUBJECT_CONTROL, request);
}

static void variant_free(Variant *variant) {
    if (variant->program) {
        program_release(variant->program);
    }
    strings_free(&variant->flags);
    strings_free(&variant->environment);
}

Evidence control_observe(Evidence *evidence) {
    Variant variant = {0};
    Evidence control = observe_variant(evidence, &variant);
    control.request = (Request){.trial = control.request.trial};
    variant_free(&variant);
    return control;
}

static char *first_failure(Evidence *control, const Oracle *oracle) {
    if (control->observation.reach == REACHED_FAILED_BUILD) {
        return string_copy(control->request.program ? "the control does not build"
                                                    : "the control's patch no longer applies");
    }
    ObservedFailures sightings = oracles_find(control, oracle);
    char *objection = NULL;
    array_each (sighting, &sightings) {
        if (!objection && !sighting->handled) {
            objection = judge_short_name(sighting->failure.error);
            string_set(&objection, string_format("the control fails too, with %s", objection));
        }
    }
    /* For a test script, failing is passing. */
    if (!objection && (control->undecided || (oracle->trial != TRIAL_SCRIPT && evidence_failed(control)))) {
        objection = string_copy("the control fails too");
    }
    observed_failures_free(&sightings);
    return objection;
}

char *control_object(Evidence *evidence, const Oracle *oracle, unsigned runs) {
    char *objection = NULL;
    for (unsigned run = 0; run < runs && !objection && !evidence->trouble; run++) {
        Variant variant = {0};
        Evidence control = observe_variant(evidence, &variant);
        objection = first_failure(&control, oracle);
        if (control.trouble && !evidence->trouble) {
            evidence->trouble = string_copy(control.trouble);
        }
        evidence_free(&control);
        variant_free(&variant);
    }
    return objection;
}
