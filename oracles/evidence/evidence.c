/* The one place where the Observer is called. */
#include "oracles/evidence/evidence.h"

#include <signal.h>

#include "base/parallel.h"

/* A shell reports a signal as this much more than its number. */
enum { SHELL_SIGNAL_BASE = 128 };

/* Oracles read the output as a string, so a NUL byte gives way to Unicode's symbol for it. */
static void show_nul_bytes(Text *output) {
    const char *bytes = text_string(output);
    if (strlen(bytes) == output->size) {
        return;
    }
    Text shown = {0};
    for (size_t at = 0; at <= output->size; at += strlen(bytes + at) + 1) {
        text_add(&shown, at ? "\xe2\x90\x80" : "");
        text_add(&shown, bytes + at);
    }
    text_free(output);
    *output = shown;
}

void evidence_gather(Evidence *evidence) {
    Observer observer = evidence->context->observer;
    evidence->observation = observer.observe(observer.context, &evidence->request);
    show_nul_bytes(&evidence->observation.build.output);
    show_nul_bytes(&evidence->observation.run.output);
    Ending ending = evidence_outcome(evidence)->ending;
    if (ending == ENDED_BY_CANCEL || cancel_is_raised(evidence->request.cancel)) {
        evidence->trouble = string_copy("it was interrupted");
    } else if (evidence->observation.reach == REACHED_NOTHING) {
        const char *trouble = evidence->observation.trouble;
        evidence->trouble = string_copy(trouble ? trouble : "it could not be built or run");
    } else if (ending == ENDED_UNSTARTED) {
        evidence->trouble = string_trim(evidence_output(evidence));
    }
}

Evidence evidence_further(Evidence *first, JudgeInput input, Request request) {
    Evidence further = {.context = first->context, .kept = first->kept, .input = input, .request = request};
    Strings environment = request.environment ? strings_copy(request.environment) : (Strings){0};
    if (first->kept && first->kept->notes.one_connection_aside &&
        (input == INPUT_CONTROL || request.wrapper)) {
        strings_add(&environment, CONNECTIONS_VARIABLE "=1");
        further.request.environment = &environment;
    }
    evidence_gather(&further);
    further.request = request;
    strings_free(&environment);
    if (further.trouble && !first->trouble) {
        first->trouble = string_copy(further.trouble);
    }
    return further;
}

typedef struct Questioning {
    Evidence *copies;
    EvidenceQuestion *ask;
    void *context;
} Questioning;

static void ask_one(void *context, size_t index) {
    const Questioning *questioning = context;
    questioning->ask(&questioning->copies[index], index, questioning->context);
}

static void take_if_first(char **own, char *other) {
    if (*own) {
        free(other);
    } else {
        *own = other;
    }
}

void evidence_ask_at_once(Evidence *first, size_t count, EvidenceQuestion *ask, void *context) {
    Evidence *copies = memory_new(count * sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        copies[i] = *first;
        copies[i].trouble = copies[i].undecided = NULL;
    }
    parallel_for(count, first->request.exclusive ? 1 : count, ask_one, &(Questioning){copies, ask, context});
    for (size_t i = 0; i < count; i++) {
        take_if_first(&first->trouble, copies[i].trouble);
        take_if_first(&first->undecided, copies[i].undecided);
    }
    free(copies);
}

void evidence_free(Evidence *evidence) {
    observation_free(&evidence->observation);
    free(evidence->trouble);
    free(evidence->undecided);
    free(evidence->expected);
    *evidence = (Evidence){0};
}

const Outcome *evidence_outcome(const Evidence *evidence) {
    const Observation *observation = &evidence->observation;
    return observation->reach == REACHED_RUN ? &observation->run : &observation->build;
}

const char *evidence_output(const Evidence *evidence) {
    return text_string(&evidence_outcome(evidence)->output);
}

const TestRules *evidence_rules(const Evidence *evidence) {
    static const TestRules by_status = {0};
    /* repro.sh applies the rules itself, and a sanitizer adds words of its own to the output. */
    return evidence->input == INPUT_REPRODUCER || evidence->request.wrapper ? &by_status
           : evidence->kept                                                 ? &evidence->kept->failure.rules
                                                                            : &evidence->context->rules;
}

bool evidence_failed(const Evidence *evidence) {
    Reach reach = evidence->observation.reach;
    if (reach == REACHED_RUN && evidence->context->goal->control.is_compared &&
        evidence->input != INPUT_REPRODUCER) {
        return evidence->observation.run.ending != ENDED_BY_EXIT || evidence_signal(evidence);
    }
    return reach == REACHED_RUN
               ? test_rules_breaches(evidence_rules(evidence), &evidence->observation.run) != 0
               : reach != REACHED_BUILD;
}

int evidence_signal(const Evidence *evidence) {
    const Outcome *outcome = evidence_outcome(evidence);
    int number = outcome->status - SHELL_SIGNAL_BASE;
    if (outcome->ending == ENDED_BY_SIGNAL) {
        return outcome->status;
    }
    return outcome->ending == ENDED_BY_EXIT && number > 0 && number <= SIGSYS ? number : 0;
}

bool evidence_is_watched(const Evidence *evidence) {
    const json_t *events = evidence->observation.events;
    bool is_watched = evidence->request.probe && evidence->observation.probed;
    for (size_t index = 0; is_watched && index < json_array_size(events); index++) {
        is_watched = !string_equal(json_get_string(json_array_get(events, index), "event"), "blind");
    }
    return is_watched;
}

bool evidence_is_modelled(const Evidence *evidence) {
    return evidence->context->machine->gpu.kind == GPU_MODEL;
}

bool launches_block(const Evidence *evidence) {
    return evidence->request.environment && strings_have(evidence->request.environment, BLOCKING_LAUNCHES);
}
