/* Follows a number or a pointer to the definition that gave it. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

const Activation *tracing_activation_of(Cause *cause, const Codes *callers) {
    const Activation *outer = NULL;
    for (size_t i = callers->count; i-- > 0;) {
        Activation *activation = arena_new(&cause->arena, sizeof *activation);
        *activation = (Activation){callers->items[i], outer};
        outer = activation;
    }
    return outer;
}

const Activation *tracing_activation_at(Cause *cause, const Sample *sample) {
    Frames stack = frames_from_json(sample ? sample->stack : NULL);
    Codes callers = roots_callers(cause->graph, &stack);
    const Activation *activation = tracing_activation_of(cause, &callers);
    array_free(&callers);
    frames_free(&stack);
    return activation;
}

TracedValue *tracing_add_value(Cause *cause, const Code *term, Demand demand) {
    TracedValue *value = arena_new(&cause->arena, sizeof *value);
    const Code *place = term_is_output(term) && code_addressed(term) ? code_addressed(term) : code_bare(term);
    *value = (TracedValue){.index = cause->values.count,
                           .term = term,
                           .variable = definitions_subject(cause->graph, place),
                           .is_bystander = demand.is_bystander};
    array_push(&cause->values, value);
    return value;
}

static Evaluation *find_evaluation(const Cause *cause, const Definition *definition, Demand demand,
                                   bool is_timed) {
    array_each (slot, &cause->evaluations) {
        Evaluation *known = *slot;
        bool is_passed = definition->call && definition->is_initial;
        if (known->definition.source == definition->source &&
            known->definition.text.start == definition->text.start &&
            known->definition.text.end == definition->text.end && !known->root &&
            known->definition.kind == definition->kind && (demand.is_bystander || !known->is_bystander) &&
            (is_timed ? known->time == demand.time
                      : !known->terms.count || !definition->site || is_passed || definition->site->constant ||
                            known->time == demand.time || code_runs_on_device(definition->site))) {
            return known;
        }
    }
    return NULL;
}

static uint64_t last_time(const Cause *cause, const Code *code) {
    const Sample *sample = recording_until(&cause->recording, code, END_OF_RUN);
    return sample ? sample->time : 0;
}

/* In `a->b->c`, the bad pointer is the last one that could still be read. */
static void advance_to_bad_pointers(const Cause *cause, Codes *terms) {
    Codes advanced = {0};
    array_each (slot, terms) {
        const Code *term = *slot;
        while (last_time(cause, term_next_pointer(term)) > last_time(cause, term)) {
            term = term_next_pointer(term);
        }
        if (!terms_hold(&advanced, term->span)) {
            array_push(&advanced, term);
        }
    }
    array_free(terms);
    *terms = advanced;
}

Evaluation *tracing_begin(Cause *cause, const Definition *definition, Demand demand) {
    Evaluation *evaluation = arena_new(&cause->arena, sizeof *evaluation);
    *evaluation = (Evaluation){.definition = *definition,
                               .activation = demand.activation,
                               .time = demand.time,
                               .is_bystander = demand.is_bystander};
    terms_add(cause->graph, definition->source, definition->text, demand.crashed, &evaluation->terms);
    if (demand.crashed) {
        advance_to_bad_pointers(cause, &evaluation->terms);
    }
    array_push(&cause->evaluations, evaluation);
    return evaluation;
}

/* In `total.bytes += item.bytes`, only the first is the target. */
static bool is_of_other_object(const Evaluation *evaluation, const Code *term, const TracedValue *target) {
    return target->variable && target->variable->kind == DECL_FIELD && !type_is_object(term->type) &&
           term != evaluation->terms.items[0];
}

void trace_terms(Cause *cause, Evaluation *evaluation, Demand demand) {
    array_each (term, &evaluation->terms) {
        TracedValue *value = demand.target;
        if (term_is_output(*term)) {
            value = tracing_add_value(cause, *term, demand);
            if (!evaluation->root) {
                array_push(&value->updates, evaluation);
            }
        } else if (!value || value->variable != definitions_subject(cause->graph, *term) ||
                   code_container(*term) || is_of_other_object(evaluation, *term, value)) {
            Demand inner = demand;
            inner.target = NULL;
            inner.crashed = false;
            value = trace_term(cause, *term, inner);
        }
        array_push(&evaluation->values, value);
    }
}

Evaluation *tracing_evaluate(Cause *cause, const Definition *definition, Demand demand) {
    Evaluation *evaluation = tracing_begin(cause, definition, demand);
    trace_terms(cause, evaluation, demand);
    return evaluation;
}

static bool computes(const Cause *cause, const Definition *definition) {
    Codes terms = {0};
    terms_add(cause->graph, definition->source, definition->text, false, &terms);
    bool has_arithmetic = terms_are_computed_with(definition->source, definition->text, &terms);
    array_free(&terms);
    return has_arithmetic;
}

Demand tracing_demand_within(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand) {
    const Definition *definition = chosen.definition;
    demand.time = chosen.sample ? chosen.sample->time : demand.time;
    demand.hops++;
    demand.later = NULL;
    if (decl_is_function(definition->variable)) {
        Activation *activation = arena_new(&cause->arena, sizeof *activation);
        *activation = (Activation){term, demand.activation};
        demand.activation = activation;
    } else if (definition->call && definition->is_initial) {
        bool is_known = demand.activation && demand.activation->call == definition->call;
        demand.activation = is_known ? demand.activation->caller : NULL;
    } else if (definition->function != decl_function(term->owner) ||
               (chosen.sample && definition->variable->kind <= DECL_FIELD)) {
        demand.activation = tracing_activation_at(cause, chosen.sample);
    }
    return demand;
}

static bool is_root(const Cause *cause, const Code *code) {
    array_each (root, &cause->roots) {
        if (root->code == code || root->role == ROOT_CRASHING) {
            return true;
        }
    }
    return false;
}

/* An allocation is part of the bug only if the run has said so; any other need only be there. */
static TracedValue *trace_cuda_call(Cause *cause, const Definition *definition, Demand demand) {
    const Sample *end = recording_since(&cause->recording, definition->call, demand.time);
    demand.time = end ? end->time : demand.time;
    demand.is_bystander |= !is_root(cause, definition->call);
    demand.steps = demand.is_bystander ? 0 : cause->steps;
    Evaluation *call = find_evaluation(cause, definition, demand, true);
    call = call ? call : tracing_evaluate(cause, definition, demand);
    for (size_t i = 0; i < call->values.count; i++) {
        if (call->terms.items[i] == definition->site) {
            return call->values.items[i];
        }
    }
    return NULL;
}

static TracedValue *value_defined_by(const Cause *cause, const Evaluation *evaluation) {
    array_each (value, &cause->values) {
        if (evaluation && (*value)->definition == evaluation && !(*value)->updates.count) {
            return *value;
        }
    }
    return NULL;
}

static TracedValue *trace_update(Cause *cause, const Definition *update, const Code *term, Demand demand) {
    Demand before = demand;
    before.time--;
    before.later = update->site;
    TracedValue *value = trace_term(cause, update->site->children.items[0], before);
    if (value->is_beyond && !value->number) { /* then the number after the update says more */
        return NULL;
    }
    value->term = term;
    demand.target = value;
    Evaluation *evaluation = tracing_evaluate(cause, update, demand);
    array_push(&value->updates, evaluation);
    return value;
}

bool tracing_reads_options(const Cause *cause, const Definition *definition) {
    const Decl *main = cause->graph->main;
    Codes terms = {0};
    terms_add(cause->graph, definition->source, definition->text, false, &terms);
    bool reads = false;
    array_each (term, &terms) {
        reads |= main && main->parameters.count && (*term)->target == main->parameters.items[0];
    }
    array_free(&terms);
    return reads;
}

bool tracing_is_open(const Cause *cause, const Definition *definition) {
    array_each (slot, &cause->evaluations) {
        const Evaluation *open = *slot;
        if (open->values.count < open->terms.count && open->definition.source == definition->source &&
            span_equal(open->definition.text, definition->text)) {
            return true;
        }
    }
    return false;
}

TracedValue *tracing_follow(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand) {
    const Definition *definition = chosen.definition;
    /* The mistake may have shown in any turn of a loop, so all turns of a short one count as one step. */
    bool is_earlier_turn = definition && demand.later && definition->site == demand.later;
    demand.steps += is_earlier_turn && term->type->kind != TYPE_POINTER;
    if (!definition || definition->kind == DEFINED_OTHERWISE ||
        (is_earlier_turn &&
         (!chosen.sample || recording_count(&cause->recording, definition->site) > MOST_TURNS)) ||
        tracing_reads_options(cause, definition) || demand.hops >= MOST_HOPS ||
        cause->evaluations.count >= MOST_EVALUATIONS) {
        return NULL;
    }
    bool is_private = demand.later != NULL, is_pointer = term->type->kind == TYPE_POINTER;
    bool costs = !is_pointer && definition->kind != DEFINED_BY_CUDA_CALL && computes(cause, definition);
    if (costs && tracing_is_open(cause, definition)) {
        return NULL;
    }
    if (!is_pointer && (costs ? !demand.steps
                              : demand.is_bystander && !type_is_object(term->type) &&
                                    definition->kind != DEFINED_BY_CUDA_CALL)) {
        return NULL;
    }
    demand = tracing_demand_within(cause, chosen, term, demand);
    demand.steps -= costs;
    if (definition->kind == DEFINED_BY_CUDA_CALL) {
        return trace_cuda_call(cause, definition, demand);
    }
    if (definition->kind == DEFINED_BY_UPDATE) { /* a loop's step only says which turn it is */
        return definition->site->kind == CODE_ASSIGNMENT && definition->site->role != ROLE_HEADER
                   ? trace_update(cause, definition, term, demand)
                   : NULL;
    }
    TracedValue *value =
        is_private ? NULL
                   : value_defined_by(cause, find_evaluation(cause, definition, demand, chosen.sample));
    if (!value) {
        value = tracing_add_value(cause, term, demand);
        value->definition = tracing_evaluate(cause, definition, demand);
    }
    return value;
}

static TracedValue *beyond(Cause *cause, const Code *term, const Sample *sample, Demand demand) {
    const char *number = term->constant ? term->constant : sample ? sample->value : NULL;
    const char *spelling = lexical_spelling(term->source, term->span, &cause->arena);
    const Decl *variable = definitions_subject(cause->graph, term);
    array_each (slot, &cause->values) {
        TracedValue *known = *slot;
        if (known->is_beyond && !demand.later && !known->updates.count &&
            same_number(known->number, number) &&
            ((variable && decl_is_variable(variable) && known->variable == variable) ||
             string_equal(lexical_spelling(known->term->source, known->term->span, &cause->arena),
                          spelling))) {
            known->is_bystander &= demand.is_bystander;
            return known;
        }
    }
    TracedValue *value = tracing_add_value(cause, term, demand);
    value->is_beyond = true;
    value->number = number;
    value->number_type = sample ? sample->type : NULL;
    return value;
}

static TracedValue *point_into(Cause *cause, const Code *term, const TracedValue *base, uint64_t offset,
                               Demand demand) {
    TracedValue *value = tracing_add_value(cause, term, demand);
    value->base = base;
    value->offset = offset;
    return value;
}

/* Where names do not lead from a bad pointer to its allocation, its value does. NULL if that does not either.
 */
static TracedValue *trace_address(Cause *cause, const Code *term, const char *address, Demand demand) {
    uint64_t size = 0;
    array_each (precursor, &cause->failure->precursors) {
        size = precursor->kind == PRECURSOR_ALLOCATION && precursor->size > size ? precursor->size : size;
    }
    array_each (root, &cause->roots) {
        const Code *call = root->code;
        const Code *output =
            root->role == ROOT_ALLOCATION && call->arguments.count ? call->arguments.items[0] : NULL;
        for (const Sample *sample = recording_until(&cause->recording, output, demand.time); sample;
             sample = recording_until(&cause->recording, output, sample->time - 1)) {
            uint64_t offset = sample->value && address
                                  ? strtoull(address, NULL, 0) - strtoull(sample->value, NULL, 0)
                                  : UINT64_MAX;
            if (offset <= size) {
                Definition allocation = {.kind = DEFINED_BY_CUDA_CALL,
                                         .source = call->source,
                                         .text = code_expression_span(call),
                                         .site = output,
                                         .call = call};
                demand.time = sample->time;
                demand.activation = tracing_activation_of(cause, &root->callers);
                TracedValue *base = trace_cuda_call(cause, &allocation, demand);
                return base && (offset || demand.later) ? point_into(cause, term, base, offset, demand)
                                                        : base;
            }
        }
    }
    return NULL;
}

/* The same text with the same result says nothing new, even if it was for another object. */
static TracedValue *value_like(const Cause *cause, ChosenDefinition chosen, const char *number,
                               Demand demand) {
    array_each (slot, &cause->values) {
        const Evaluation *known = (*slot)->definition;
        if (known && chosen.definition && !demand.later && !(*slot)->is_bystander &&
            same_number((*slot)->number, number) && known->definition.source == chosen.definition->source &&
            span_equal(known->definition.text, chosen.definition->text)) {
            return *slot;
        }
    }
    return NULL;
}

TracedValue *trace_term(Cause *cause, const Code *term, Demand demand) {
    const Sample *sample = recording_until(&cause->recording, term, demand.time);
    demand.time = sample ? sample->time : demand.time;
    TermRead read = {term,
                     term->constant ? term->constant
                     : sample       ? sample->value
                                    : NULL,
                     demand.time, demand.activation ? demand.activation->call : NULL};
    TermDefinitions definitions = definitions_of(cause->graph, term);
    TracedValue *value = NULL;
    if (type_is_object(term->type) && term->kind != CODE_CALL) {
        value = trace_object(cause, term, &definitions, read, demand);
    } else {
        if (term->type->kind == TYPE_POINTER && same_number(read.number, "0") && definitions.count) {
            trace_loss(cause, &definitions, term, demand);
        }
        ChosenDefinition chosen = choose_definition(&cause->recording, &definitions, read);
        bool is_checked = demand.is_checked && !demand.is_bystander;
        if (!demand.is_bystander && demand.hops < MOST_HOPS) {
            trace_skips(cause, &definitions, chosen, demand);
        }
        value = value_like(cause, chosen, read.number, demand);
        if (!value) {
            value = is_checked && tracing_is_total(chosen.definition, term)
                        ? trace_total(cause, chosen, term, demand)
                        : tracing_follow(cause, chosen, term, demand);
        }

        value = !value && is_checked ? trace_result(cause, chosen.definition, term, demand) : value;
        bool tells_earlier = demand.later && chosen.sample && chosen.definition->kind != DEFINED_OTHERWISE;
        sample = tells_earlier ? chosen.sample : sample;
        value = !value && sample && term->type->kind == TYPE_POINTER
                    ? trace_address(cause, term, sample->value, demand)
                    : value;
        value = value ? value : beyond(cause, term, sample, demand);
        value->number = value->number || value->updates.count ? value->number : read.number;
        value->number_type = value->number_type || !sample ? value->number_type : sample->type;
    }
    array_free(&definitions);
    return value;
}
