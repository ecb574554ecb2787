/* Traces the tests of state that had a part in the failure. */
#include "analysis/cause/bounds.h"
#include "analysis/cause/cause_private.h"
#include "analysis/cause/state_tests.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

/* Where a count starts anew, so should what goes with it. */
static void trace_resets(Cause *cause, const Code *count, uint64_t time) {
    TermDefinitions definitions = definitions_of(cause->graph, count);
    array_each (slot, &definitions) {
        Definition reset = *slot;
        const Sample *sample = recording_until(&cause->recording, reset.site, time);
        if (sample && reset.kind == DEFINED_BY_VALUE && !reset.is_initial &&
            reset.site->children.items[1]->kind == CODE_LITERAL && !tracing_has_site(cause, reset.site)) {
            reset.text = code_expression_span(reset.site);
            Demand demand = {.time = sample->time, .activation = tracing_activation_at(cause, sample)};
            tracing_begin(cause, &reset, demand)->is_history = true;
        }
    }
    array_free(&definitions);
}

/* The test stays, with the calls that led to it and the statements that last set its state. */
static void trace_test(Cause *cause, const Code *condition, const Sample *sample, unsigned hops) {
    if (tracing_has_site(cause, condition) || cause->evaluations.count >= MOST_EVALUATIONS) {
        return;
    }
    Demand demand = {.time = sample->time,
                     .activation = tracing_activation_at(cause, sample),
                     .steps = STEPS_OF_STATE,
                     .hops = hops};
    Evaluation *evaluation = tracing_begin_test(cause, condition, demand);
    evaluation->is_history = cause->has_history = true;
    trace_terms(cause, evaluation, demand);
    for (size_t i = 0; i < evaluation->values.count; i++) {
        if (!evaluation->values.items[i]->definition && evaluation->terms.items[i]->kind != CODE_CALL) {
            trace_resets(cause, evaluation->terms.items[i], sample->time);
        }
    }
}

/* Whichever way the test goes, the value is set anew. */
static bool is_other_branch(const Definition *taken, const Definition *skipped, const Code *test) {
    const Code *both = test->parent;
    if (!taken || !both || taken->source != both->source) {
        return false;
    }
    array_each (branch, &both->children) {
        if (span_contains((*branch)->span, taken->text)) {
            return span_contains(both->span, skipped->text) && !span_contains((*branch)->span, skipped->text);
        }
    }
    return false;
}

/* The program would not have gone on if such a test had skipped the definition. */
static bool would_give_up(const Code *test, const Definition *definition) {
    const Code *branch = test->parent;
    return branch && !span_contains(branch->span, definition->text) &&
           lexical_has(branch->source, branch->span, "throw abort exit");
}

void trace_skips(Cause *cause, const TermDefinitions *definitions, ChosenDefinition chosen, Demand demand) {
    /* Behind any arithmetic, a large program has such tests everywhere, and each would lead to more. */
    if (demand.steps < cause->steps) {
        return;
    }
    array_each (definition, definitions) {
        Codes tests = state_tests_of_definition(cause->graph, definition);
        array_each (test, &tests) {
            const Sample *sample = recording_until(&cause->recording, *test, demand.time);
            if (!sample || (chosen.sample && chosen.sample->time > sample->time) ||
                is_other_branch(chosen.definition, definition, *test) || tracing_has_site(cause, *test) ||
                would_give_up(*test, definition)) {
                continue;
            }
            const Sample *made = recording_until(&cause->recording, definition->site, demand.time);
            if (made && made->time > sample->time) {
                continue;
            }
            trace_test(cause, *test, sample, demand.hops + 1);
            if (definition != chosen.definition) {
                Definition skipped = *definition;
                skipped.text = code_expression_span(definition_code(definition));
                tracing_begin(cause, &skipped, (Demand){.time = sample->time});
            }
        }
        array_free(&tests);
    }
}

void trace_test_around(Cause *cause, const Code *skipped) {
    const Code *test = bounds_test_around(skipped);
    const Sample *sample = recording_until(&cause->recording, test, END_OF_RUN);
    if (sample) {
        trace_test(cause, test, sample, 0);
    }
}

void trace_tests_of_change(Cause *cause, const Definition *change) {
    Codes tests = state_tests_of_change(change);
    array_each (test, &tests) {
        const Sample *sample = recording_until(&cause->recording, *test, END_OF_RUN);
        if (sample) {
            trace_test(cause, *test, sample, 0);
        }
    }
    array_free(&tests);
}

/* Whether a function that has made or released a pointer of the cause sets the state. */
static bool reads_state_of_pointer(const Cause *cause, const Code *condition) {
    array_each (slot, &cause->evaluations) {
        const Evaluation *evaluation = *slot;
        const Code *site = evaluation->definition.site;
        bool handles_pointer = evaluation->definition.kind == DEFINED_BY_CUDA_CALL ||
                               (evaluation->is_history && !evaluation->is_test);
        if (site && handles_pointer && !evaluation->is_bystander &&
            state_test_reads(cause->graph, condition, decl_function(site->owner))) {
            return true;
        }
    }
    return false;
}

void trace_passed_tests(Cause *cause) {
    Codes tests = state_tests_before_root(cause->graph, &cause->roots.items[0]);
    array_each (test, &tests) {
        const Sample *sample = recording_until(&cause->recording, *test, END_OF_RUN);
        if (sample && reads_state_of_pointer(cause, *test)) {
            trace_test(cause, *test, sample, 0);
        }
    }
    array_free(&tests);
}
