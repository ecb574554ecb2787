/* The code that should have given something in the place of nothing must still do so once the bug is mended.
 * So each number that it reads gets the greatest value that it had, and cannot become a zero. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

/* A counter or an index must go on changing, and so must what ends a loop that counts nothing. */
static bool picks_or_counts(const Code *term) {
    for (const Code *code = term; code->parent && !code_is_statement(code); code = code->parent) {
        const Code *around = code->parent;
        if ((code->role == ROLE_HEADER &&
             !lexical_is(code->source, lexical_index(code->source, around->span.start), "for")) ||
            (code_container(around) && code != around->children.items[0])) {
            return true;
        }
    }
    return term->kind == CODE_NAME;
}

/* May be NULL. */
static const Sample *greatest_of(const Recording *recording, const Code *term) {
    const Sample *most = recording_until(recording, term, END_OF_RUN);
    for (const Sample *sample = most; sample && sample->value;
         sample = recording_until(recording, term, sample->time - 1)) {
        most = strtold(sample->value, NULL) > strtold(most->value, NULL) ? sample : most;
    }
    return most;
}

static bool is_traced(const Cause *cause, const Code *term) {
    array_each (slot, &cause->evaluations) {
        for (size_t i = 0; i < (*slot)->values.count; i++) {
            if ((*slot)->terms.items[i] == term) {
                return true;
            }
        }
    }
    return false;
}

static void pin_numbers_in(Cause *cause, const Source *source, Span text) {
    Codes terms = {0};
    terms_add_numbers(cause->graph, source, text, &terms);
    array_each (slot, &terms) {
        const Code *term = *slot;
        const Sample *sample = greatest_of(&cause->recording, term);
        if (!sample || !sample->value || same_number(sample->value, "0") || is_traced(cause, term) ||
            (term->target && term->target->kind == DECL_PARAMETER) ||
            (recording_varies(&cause->recording, term) && picks_or_counts(term))) {
            continue;
        }
        Demand demand = {.time = sample->time};
        Evaluation *evaluation = tracing_begin(
            cause,
            &(Definition){.kind = DEFINED_OTHERWISE, .source = source, .text = term->span, .site = term},
            demand);
        TracedValue *value = tracing_add_value(cause, term, demand);
        value->is_beyond = evaluation->is_pinned = true;
        value->number = sample->value;
        value->number_type = sample->type;
        array_push(&evaluation->values, value);
    }
    array_free(&terms);
}

void trace_pins(Cause *cause) {
    if (!failure_is_of_nothing(cause->failure)) {
        return;
    }
    for (size_t i = 0, end = cause->evaluations.count; i < end; i++) {
        const Evaluation *evaluation = cause->evaluations.items[i];
        if (evaluation->is_history && !evaluation->is_test && !evaluation->root) {
            pin_numbers_in(cause, evaluation->definition.source, evaluation->definition.text);
        }
    }
    for (size_t i = 0, end = cause->context.count; i < end && i < cause->context.count; i++) {
        pin_numbers_in(cause, cause->context.items[i].source, cause->context.items[i].span);
    }
}
