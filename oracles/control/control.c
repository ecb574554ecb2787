#include "oracles/control/control.h"

#include "oracles/control/patch.h"
#include "oracles/evidence/wording.h"

static Strings joined(const Strings *base, const Strings *more) {
    Strings list = base ? strings_copy(base) : (Strings){0};
    strings_extend(&list, more);
    return list;
}

/* A state of the last release has no note, and its patch needs no restating. */
const Program *control_patched(const Goal *goal, const Reference *kept, const Program *program) {
    if (goal->control.repairs.count) {
        return patch_apply(goal->control.patch, program);
    }
    char *diff = kept ? string_copy(kept->notes.patch) : patch_restate(goal->control.patch, program, NULL);
    const Program *patched = diff || kept ? patch_apply(diff ? diff : goal->control.patch, program) : NULL;
    free(diff);
    return patched;
}

ControlRun *control_run_new(Evidence *evidence) {
    const Control *control = &evidence->context->goal->control;
    const Program *program = evidence->request.program;
    ControlRun *run = memory_new(sizeof *run);
    run->program = control->patch ? control_patched(evidence->context->goal, evidence->kept, program)
                                  : program_retain(program);
    run->flags = joined(evidence->request.flags, &control->flags);
    run->environment = joined(evidence->request.environment, &control->environment);
    Request request = evidence->request;
    request.program = run->program;
    request.flags = &run->flags;
    request.environment = &run->environment;
    request.nvcc = control->nvcc;
    request.failing_tool = NULL;
    run->evidence = run->program ? evidence_further(evidence, INPUT_CONTROL, request)
                                 : (Evidence){.context = evidence->context,
                                              .observation = {.reach = REACHED_FAILED_BUILD}};
    return run;
}

void control_run_delete(ControlRun *run) {
    evidence_free(&run->evidence);
    if (run->program) {
        program_release(run->program);
    }
    strings_free(&run->flags);
    strings_free(&run->environment);
    free(run);
}

char *control_compared_output(const Evidence *evidence) {
    if (!evidence->context->goal->control.is_compared) {
        return string_copy(evidence_output(evidence));
    }
    Strings lines = strings_split(evidence_output(evidence), "\r\n");
    Text compared = {0};
    array_each (line, &lines) {
        char *part = wording_extract(COMPARED_LINES, *line, 0);
        text_format(&compared, "%s\n", part ? part : "");
        free(part);
    }
    strings_free(&lines);
    return text_take(&compared);
}

char *control_output(Evidence *evidence) {
    ControlRun *run = control_run_new(evidence);
    char *output = evidence_failed(&run->evidence) ? NULL : control_compared_output(&run->evidence);
    control_run_delete(run);
    return output;
}

const char *control_expected(Evidence *evidence) {
    if (!evidence->has_expected) {
        evidence->expected = control_output(evidence);
        evidence->has_expected = true;
    }
    return evidence->expected;
}

static void gather_side(Evidence *copy, size_t is_controlled, void *evidence) {
    if (is_controlled) {
        ((Evidence *)evidence)->expected = control_output(copy);
    } else {
        evidence_gather(copy);
        ((Evidence *)evidence)->observation = copy->observation;
    }
}

void control_gather_beside(Evidence *evidence) {
    evidence_ask_at_once(evidence, 2, gather_side, evidence);
    evidence->has_expected = true;
}
