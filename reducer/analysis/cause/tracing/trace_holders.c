/* Traces a value through a container: see holders.h. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/fillings.h"
#include "analysis/cause/holders.h"
#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "oracles/injected/probe/events.h"
#include "program/lexical.h"

/* A longer table is data, and may be private. */
enum { MOST_FILLINGS = 4, MOST_RUNS = 4, MOST_TABLE_TOKENS = 200 };

static Definition definition_by(const Filling *filling, const Code *stored) {
    return (Definition){.kind = DEFINED_BY_VALUE,
                        .variable = filling->holder,
                        .source = stored->source,
                        .text = stored->span,
                        .function = decl_function(stored->owner),
                        .site = stored};
}

/* The filling that last gave what was read; NULL if none did. A constant has no sample. */
static const Filling *filling_of(const Cause *cause, const Fillings *fillings, bool is_count, TermRead read,
                                 const Sample **best) {
    const Filling *found = NULL;
    array_each (filling, &fillings->list) {
        const Code *given = filling_gives(filling, is_count);
        const Sample *sample = recording_with_number(&cause->recording, given, read.number, read.time);
        bool is_constant = given && same_number(given->constant, read.number) &&
                           (!filling->site || recording_until(&cause->recording, filling->site, read.time));
        if (sample ? !*best || sample->time > (*best)->time : is_constant && !found) {
            found = filling;
            *best = sample;
        }
    }
    return found;
}

static bool reads_parameter(const Cause *cause, const Filling *filling) {
    Uses uses = graph_uses_in(cause->graph, filling->source, filling->text);
    array_each (use, &uses) {
        if ((*use)->target->kind == DECL_PARAMETER && (*use)->target != filling->holder) {
            return true;
        }
    }
    return false;
}

static void trace_last_stored(Cause *cause, const Filling *filling, uint64_t time) {
    const Sample *run = recording_until(&cause->recording, filling->stored, time);
    if (run && filling->stored) {
        Definition element = definition_by(filling, filling->stored);
        tracing_evaluate(cause, &element,
                         (Demand){.time = run->time,
                                  .activation = tracing_activation_at(cause, run),
                                  .steps = STEPS_OF_STATE,
                                  .hops = MOST_HOPS / 2});
    }
}

/* A function that stores what it is given does as its callers say. */
static void keep_callers(Cause *cause, const Filling *filling, uint64_t time) {
    Codes calls = {0};
    for (const Sample *run = recording_until(&cause->recording, filling->stored, time);
         run && calls.count < MOST_RUNS;
         run = recording_until(&cause->recording, filling->stored, run->time - 1)) {
        const Activation *activation = tracing_activation_at(cause, run);
        bool is_new = activation && activation->call;
        array_each (known, &calls) {
            is_new = is_new && *known != activation->call;
        }
        if (is_new) {
            array_push(&calls, activation->call);
            context_keep_head(cause, decl_function(filling->site->owner));
            context_keep_guarded(cause, activation->call);
            trace_last_stored(cause, filling, run->time);
        }
    }
    array_free(&calls);
}

/* A subscript, or the first of several arguments. */
static bool is_key(const Code *code) {
    const Code *around = code->parent;
    return around && code->span.start > around->span.start &&
           (code_container(around) || (around->arguments.count > 1 && around->arguments.items[0] == code));
}

/* With the short functions that make its keys, and the lambdas that it names. */
static void keep_text(Cause *cause, const Source *source, Span text) {
    context_keep(cause, source, text);
    Codes codes = graph_codes_in(cause->graph, source, text);
    array_each (slot, &codes) {
        const Code *code = *slot;
        if (code->kind == CODE_CALL && code->target && is_key(code)) {
            context_keep_short_function(cause, code->target);
        } else if (code->kind == CODE_NAME && decl_lambda(cause->graph, code->target)) {
            context_keep(cause, code->target->source, code->target->initializer);
        }
    }
}

/* False if none is known to have run. */
static bool keep_fillings(Cause *cause, const Code *term, Taking taking, uint64_t time) {
    Fillings fillings = fillings_of(cause->graph, taking.holder, taking.call, taking.is_count);
    size_t count = 0;
    const Filling *last = NULL;
    array_each (filling, &fillings.list) {
        bool is_same_text = last && last->source == filling->source && span_equal(last->text, filling->text);
        const Code *watched =
            filling->site || !filling->length || filling->length->constant ? filling->site : filling->length;
        bool ran = !watched || recording_until(&cause->recording, watched, time);
        last = filling;
        if (is_same_text || !ran || lexical_count(filling->source, filling->text) > MOST_TABLE_TOKENS ||
            count++ >= MOST_FILLINGS || regions_hold(&cause->context, filling->source, filling->text)) {
            continue;
        }
        if (!tracing_reads_options(cause, &(Definition){.source = filling->source, .text = filling->text})) {
            keep_text(cause, filling->source, filling->text);
        }
        if (filling->site) {
            context_keep_heads_around(cause, filling->site);
        }
        if (filling->site && filling->stored && reads_parameter(cause, filling)) {
            keep_callers(cause, filling, time);
        } else if (taking.is_summary) {
            trace_last_stored(cause, filling, time);
        }
    }
    if (count) {
        keep_text(cause, term->source, term->span);
    }
    fillings_free(&fillings);
    return count > 0;
}

/* The counter of a loop picks each element in turn, and a constant is as good as a field's name. */
static bool has_key(const Code *term, Taking taking) {
    bool is_at = term->kind == CODE_CALL && lexical_is_only(term->source, code_name_span(term), "at");
    const Code *index = (is_at || code_container(term)) && term->children.count == 2
                            ? code_bare(term->children.items[1])
                            : NULL;
    const Decl *counter = index && index->kind == CODE_NAME ? index->target : NULL;
    const Code *loop = term;
    while (counter && loop && !(loop->kind == CODE_LOOP && span_contains(loop->span, counter->whole))) {
        loop = loop->parent;
    }
    return !taking.is_walk && !(counter && loop) &&
           !(index && index->constant && type_is_number(index->type));
}

static TracedValue *follow_filling(Cause *cause, Taking taking, TermRead read, Demand demand) {
    Fillings fillings = fillings_of(cause->graph, taking.holder, read.call, false);
    const Sample *sample = NULL;
    const Filling *filling = filling_of(cause, &fillings, taking.is_count, read, &sample);
    TracedValue *value = NULL;
    if (filling) {
        Definition given = definition_by(filling, filling_gives(filling, taking.is_count));
        value = tracing_follow(cause, (ChosenDefinition){&given, sample}, read.term ? read.term : given.site,
                               demand);
    }
    fillings_free(&fillings);
    return value;
}

TracedValue *trace_element(Cause *cause, TermRead read, Demand demand) {
    Taking taking = holders_taking(cause->graph, read.term);
    bool is_followed =
        !taking.is_summary && !demand.is_bystander && !demand.is_checked && !demand.later && read.number;
    return is_followed ? follow_filling(cause, taking, read, demand) : NULL;
}

TracedValue *trace_stored(Cause *cause, const Code *holder, TermRead read, Demand demand) {
    return follow_filling(cause, (Taking){.holder = holder}, read, demand);
}

void cause_add_forgotten(const Cause *cause, Strings *numbers) {
    array_each (slot, &cause->values) {
        const TracedValue *value = *slot;
        Taking taking =
            value->is_beyond && !value->is_bystander && value->number && !same_number(value->number, "0")
                ? holders_taking(cause->graph, value->term)
                : (Taking){0};
        Fillings fillings = fillings_of(
            cause->graph, taking.is_count || taking.is_summary ? NULL : taking.holder, NULL, false);
        bool may_be = false, is_known = false;
        array_each (filling, &fillings.list) {
            may_be |= recording_count(&cause->recording, filling->stored) >= EVENTS_LAST_SAMPLES;
            is_known |=
                recording_with_number(&cause->recording, filling->stored, value->number, END_OF_RUN) != NULL;
        }
        if (may_be && !is_known && type_is_number(value->term->type)) {
            strings_add_new(numbers, value->number);
        }
        fillings_free(&fillings);
    }
}

void trace_rearranging(Cause *cause, const Code *holder, const Code *call) {
    Fillings fillings = fillings_of(cause->graph, holder, call, false);
    array_each (filling, &fillings.list) {
        if (filling->site && recording_count(&cause->recording, filling->site) &&
            lexical_has(filling->source, filling->text,
                        "erase pop_back pop_front swap copy copy_n memmove") &&
            cause->context.count < MOST_FILLINGS) {
            keep_text(cause, filling->source, filling->text);
            context_keep_heads_around(cause, filling->site);
            context_keep_calls_of(cause, decl_function(filling->site->owner));
        }
    }
    fillings_free(&fillings);
}

static Taking taking_in(const Cause *cause, const Evaluation *evaluation, const Code *term) {
    Taking taking = holders_taking(cause->graph, term);
    taking.call = evaluation->activation ? evaluation->activation->call : NULL;
    return taking;
}

void trace_emptied(Cause *cause, const Evaluation *evaluation, const Code *named) {
    for (size_t i = 0; named && i < evaluation->values.count; i++) {
        const Code *term = evaluation->terms.items[i];
        Taking taking = taking_in(cause, evaluation, term);
        if (taking.holder == named && taking.is_count) {
            evaluation->values.items[i]->is_beyond = false;
            keep_fillings(cause, term, taking, evaluation->time);
        }
    }
}

static bool is_unset(const Cause *cause, const TracedValue *value, Taking taking, uint64_t time) {
    if (taking.is_count || !same_number(value->number, "0")) {
        return false;
    }
    Fillings fillings = fillings_of(cause->graph, taking.holder, taking.call, false);
    const Sample *sample = NULL;
    bool is = !filling_of(cause, &fillings, false,
                          (TermRead){.term = value->term, .number = "0", .time = time}, &sample);
    fillings_free(&fillings);
    return is;
}

/* `{count, value}` may have been meant as `(count, value)`. */
static bool counts_short_list(const Cause *cause, const TracedValue *value, Taking taking) {
    bool is_short = taking.is_count && (same_number(value->number, "1") || same_number(value->number, "2"));
    Fillings fillings =
        fillings_of(cause->graph, is_short && value->is_beyond ? taking.holder : NULL, taking.call, false);
    bool counts = false;
    array_each (filling, &fillings.list) {
        counts |= !filling->site && filling->stored && filling->stored->type->kind == TYPE_INTEGER;
    }
    fillings_free(&fillings);
    return counts;
}

static bool copies_under_new_name(const Cause *cause) {
    bool has = false;
    array_each (slot, &cause->values) {
        const TracedValue *value = *slot, *from = marks_any_copy(value);
        has |= from && !value->is_bystander && from->term->kind != CODE_CALL && !code_container(from->term) &&
               !marks_plain_copy(value) && value->variable && value->variable->kind == DECL_LOCAL;
    }
    return has;
}

void trace_holders(Cause *cause, bool has_arithmetic) {
    bool has_suspect = has_arithmetic || copies_under_new_name(cause);
    /* A container that refuses a key and the one that gave it have been filled or emptied differently. */
    const CauseRoot *first = cause->roots.items;
    const Code *refusing = first->role == ROOT_CRASHING ? holders_asked_by(cause->graph, first->code) : NULL;
    if (refusing) {
        keep_fillings(cause, first->code, (Taking){.holder = refusing}, END_OF_RUN);
    }
    for (size_t i = 0, end = cause->evaluations.count; i < end; i++) {
        const Evaluation *evaluation = cause->evaluations.items[i];
        bool counts = !evaluation->is_bystander && !evaluation->is_test && !evaluation->is_history;
        for (size_t k = 0; counts && k < evaluation->values.count; k++) {
            TracedValue *value = evaluation->values.items[k];
            const Code *term = evaluation->terms.items[k];
            Taking taking = taking_in(cause, evaluation, term);
            if (!taking.holder || value->is_bystander || !value->number || term->constant) {
                continue;
            }
            bool is_bare = !has_suspect || term->type->kind == TYPE_POINTER;
            if ((refusing || (is_bare && (value->is_beyond || has_key(term, taking))) ||
                 is_unset(cause, value, taking, evaluation->time) ||
                 counts_short_list(cause, value, taking)) &&
                keep_fillings(cause, term, taking, evaluation->time)) {
                value->is_beyond = false;
            }
        }
    }
}
