/* Adds the bounds that a number of the cause has passed on its way; see bounds.h. */
#include "analysis/cause/bounds.h"
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

enum { MOST_BOUNDS = 2 };

static bool is_number_of_cause(Cause *cause, const Code *term, uint64_t time) {
    const Sample *sample = term->constant ? NULL : recording_until(&cause->recording, term, time);
    const Decl *subject = definitions_subject(cause->graph, term);
    const char *spelling = lexical_spelling(term->source, term->span, &cause->arena);
    for (size_t i = 0; sample && i < cause->evaluations.count; i++) {
        const Evaluation *evaluation = cause->evaluations.items[i];
        bool counts = !evaluation->is_bystander && !evaluation->is_test;
        for (size_t k = 0; counts && k < evaluation->values.count; k++) {
            const Code *read = evaluation->terms.items[k];
            const Sample *seen = recording_until(&cause->recording, read, evaluation->time);
            if (seen && !evaluation->values.items[k]->is_bystander &&
                same_number(seen->value, sample->value) &&
                (subject
                     ? subject == definitions_subject(cause->graph, read)
                     : string_equal(spelling, lexical_spelling(read->source, read->span, &cause->arena)))) {
                return true;
            }
        }
    }
    return false;
}

/* One with an object or a pointer in it could not be written anew, and one that calls something with
 * arguments is most often a parser's. */
static bool reads_only_numbers(const Codes *terms) {
    bool only = terms->count > 0;
    array_each (term, terms) {
        only &= !type_is_object((*term)->type) && (*term)->type->kind != TYPE_POINTER &&
                !((*term)->kind == CODE_CALL && (*term)->arguments.count && !(*term)->target) &&
                !lexical_has((*term)->source, (*term)->span, "argc argv");
    }
    return only;
}

/* An earlier `if` whose only branch ran and did not leave was no limit, whatever way out lies deeper in it.
 */
static bool was_run_through(const Code *bound, const Sample *sample, const Evaluation *of) {
    const Code *test = bound->parent, *code = definition_code(&of->definition);
    size_t branches = 0;
    array_each (child, &test->children) {
        branches += (*child)->role == ROLE_BRANCH;
    }
    return branches == 1 && !span_contains(test->span, code->span) && !same_number(sample->value, "0");
}

/* NULL if it did not run, or is no part of the cause. */
static Evaluation *trace_bound(Cause *cause, const Code *bound, const Evaluation *of, bool needs_own_number) {
    const Sample *sample = recording_until(&cause->recording, bound, of->time);
    if (!sample || !sample->value || tracing_has_site(cause, bound) || was_run_through(bound, sample, of)) {
        return NULL;
    }
    Codes terms = {0};
    terms_add(cause->graph, bound->source, bound->span, false, &terms);
    bool counts = !needs_own_number;
    array_each (term, &terms) {
        /* A loop matters where its counter does. */
        bool can_matter = bound->parent->kind != CODE_LOOP || recording_varies(&cause->recording, *term);
        counts = counts || (can_matter && is_number_of_cause(cause, *term, sample->time));
    }
    counts &= reads_only_numbers(&terms);
    array_free(&terms);
    if (!counts) {
        return NULL;
    }
    Demand demand = {.time = sample->time, .activation = of->activation, .steps = STEPS_OF_STATE};
    Evaluation *evaluation = tracing_begin_test(cause, bound, demand);
    evaluation->was_false = same_number(sample->value, "0");
    trace_terms(cause, evaluation, demand);
    return evaluation;
}

/* `if (size > capacity) { cudaMalloc(&data, size); capacity = size; }` matters only when it skips. */
static bool only_asks_for_room(const Cause *cause, const Code *bound, const Definition *definition) {
    const Code *code = definition_code(definition);
    if (bound != bounds_test_around(code) || !code_is_cuda_call(code)) {
        return false;
    }
    Uses read = graph_uses_in(cause->graph, bound->source, bound->span);
    Uses guarded =
        graph_uses_in(cause->graph, bound->source, (Span){bound->span.end, bound->parent->span.end});
    array_each (use, &guarded) {
        bool is_set = (*use)->code && code_is_written((*use)->code) && type_is_number((*use)->code->type);
        for (size_t i = 0; is_set && i < read.count; i++) {
            if (read.items[i]->target == (*use)->target) {
                return true;
            }
        }
    }
    return false;
}

/* The test that let the same update run for another object; may be NULL. */
static Evaluation *choice_of_twin(const Cause *cause, const Evaluation *update) {
    array_each (other, &cause->evaluations) {
        if ((*other)->definition.site == update->definition.site && (*other)->choice) {
            return (Evaluation *)(*other)->choice;
        }
    }
    return NULL;
}

static void trace_bounds_of(Cause *cause, Evaluation *evaluation, unsigned *count) {
    const Definition *definition = &evaluation->definition;
    bool fails = evaluation->root && evaluation->root->role == ROOT_FAILING;
    const Code *test = fails ? bounds_fork_of(definition->site) : bounds_choice_of(definition);
    Evaluation *choice = *count < MOST_BOUNDS ? trace_bound(cause, test, evaluation, false) : NULL;
    *count += choice != NULL;
    choice = choice || definition->kind != DEFINED_BY_UPDATE ? choice : choice_of_twin(cause, evaluation);
    if (choice && definition->kind == DEFINED_BY_UPDATE) {
        evaluation->choice = choice;
    } else if (choice) {
        array_push(&cause->bounds, choice);
    }
    Codes bounds = bounds_of(definition_code(definition));
    for (size_t i = 0; i < bounds.count && *count < MOST_BOUNDS; i++) {
        bool is_settled = !fails && definition->site && definition->site->kind == CODE_ASSIGNMENT &&
                          bounds.items[i] == bounds_test_around(definition->site);
        is_settled |= !fails && only_asks_for_room(cause, bounds.items[i], definition);
        Evaluation *bound = is_settled ? NULL : trace_bound(cause, bounds.items[i], evaluation, true);
        if (bound) {
            array_push(&cause->bounds, bound);
            ++*count;
        }
    }
    array_free(&bounds);
}

void trace_bounds(Cause *cause) {
    unsigned count = 0;
    for (size_t i = 0, end = cause->evaluations.count; i < end; i++) {
        Evaluation *evaluation = cause->evaluations.items[i];
        bool is_setting = evaluation->root && evaluation->root->role == ROOT_SETTING;
        if (!evaluation->is_bystander && !evaluation->is_test && !evaluation->is_history && !is_setting) {
            trace_bounds_of(cause, evaluation, &count);
        } else if (evaluation->is_history && !evaluation->is_test && !evaluation->root) {
            /* Its text alone would not keep it running. */
            trace_bound(cause, bounds_test_around(evaluation->definition.site), evaluation, false);
        }
    }
}
