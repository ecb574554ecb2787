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

bool tracing_has_site(const Cause *cause, const Code *site) {
    array_each (evaluation, &cause->evaluations) {
        if ((*evaluation)->definition.site == site) {
            return true;
        }
    }
    return false;
}

/* The size of a good allocation is known by its number, where that was recorded. */
static void take_size_whole(const Cause *cause, const Code *call, uint64_t time, Codes *terms) {
    const Code *size =
        call->arguments.count == 2 && terms->count && terms->items[0] == call->arguments.items[0]
            ? call->arguments.items[1]
            : NULL;
    if (size && size->type->kind != TYPE_POINTER && recording_until(&cause->recording, size, time)) {
        terms->count = 1;
        array_push(terms, size);
    }
}

Evaluation *tracing_begin(Cause *cause, const Definition *definition, Demand demand) {
    Evaluation *evaluation = arena_new(&cause->arena, sizeof *evaluation);
    *evaluation = (Evaluation){.definition = *definition,
                               .activation = demand.activation,
                               .time = demand.time,
                               .is_bystander = demand.is_bystander};
    terms_add(cause->graph, definition->source, definition->text, demand.crashed, &evaluation->terms);
    if (demand.is_bystander && definition->kind == DEFINED_BY_CUDA_CALL) {
        take_size_whole(cause, definition->call, demand.time, &evaluation->terms);
    }
    if (demand.crashed) {
        tracing_advance_to_bad_pointers(cause, &evaluation->terms);
    }
    array_push(&cause->evaluations, evaluation);
    return evaluation;
}

Evaluation *tracing_begin_test(Cause *cause, const Code *condition, Demand demand) {
    Definition test = {
        .kind = DEFINED_OTHERWISE, .source = condition->source, .text = condition->span, .site = condition};
    Evaluation *evaluation = tracing_begin(cause, &test, demand);
    evaluation->is_test = true;
    return evaluation;
}

/* In `total.bytes += item.bytes`, only the first is the target. */
static bool is_of_other_object(const Evaluation *evaluation, const Code *term, const TracedValue *target) {
    return target->variable && target->variable->kind == DECL_FIELD && !type_is_object(term->type) &&
           term != evaluation->terms.items[0];
}

/* The time from which a sample of the term is of this execution; 0 if the term always runs. */
static uint64_t start_of_choice(const Cause *cause, const Evaluation *evaluation, const Code *term) {
    const Code *first = evaluation->terms.items[0];
    const Sample *sample = recording_until(&cause->recording, first, evaluation->time);
    for (const Code *inner = term; sample && inner->parent && code_is_expression(inner->parent);
         inner = inner->parent) {
        const Code *head = inner->parent->children.items[0];
        if (head != inner && span_contains(head->span, first->span) &&
            lexical_is(head->source, lexical_index(head->source, head->span.end), "&& || ?")) {
            return sample->time;
        }
    }
    return 0;
}

/* The value of an earlier term that is written alike; may be NULL. */
static TracedValue *twin_of(Cause *cause, const Evaluation *evaluation, const Code *term) {
    const char *spelling = lexical_spelling(term->source, term->span, &cause->arena);
    for (size_t i = 0; term->kind != CODE_CALL && i < evaluation->values.count; i++) {
        if (string_equal(spelling,
                         lexical_spelling(term->source, evaluation->terms.items[i]->span, &cause->arena))) {
            return evaluation->values.items[i];
        }
    }
    return NULL;
}

void trace_terms(Cause *cause, Evaluation *evaluation, Demand demand) {
    array_each (term, &evaluation->terms) {
        TracedValue *value = demand.target;
        if (term_is_output(*term)) {
            value = tracing_add_value(cause, *term, demand);
            const Sample *stored = recording_until(&cause->recording, *term, demand.time);
            value->instance = stored ? stored->instance : NULL;
            if (!evaluation->root) {
                array_push(&value->updates, evaluation);
            }
        } else if (!value || value->variable != definitions_subject(cause->graph, *term) ||
                   code_container(*term) || is_of_other_object(evaluation, *term, value)) {
            Demand inner = demand;
            inner.target = NULL;
            inner.crashed = false;
            inner.since = start_of_choice(cause, evaluation, *term);
            inner.is_bystander |= tracing_is_beside_pointer(cause, evaluation, *term, demand);
            inner.steps = inner.is_bystander ? 0 : inner.steps;
            value = inner.since || type_is_object((*term)->type) ? twin_of(cause, evaluation, *term) : NULL;
            value = value ? value : trace_term(cause, *term, inner);
            value = evaluation->root ? tracing_shorten_good_pointer(cause, value, *term, inner) : value;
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
        demand.activation = is_known ? demand.activation->caller
                            : code_runs_on_device(definition->call)
                                ? demand.activation
                                : tracing_activation_at(cause, chosen.sample);
    } else if (definition->site && code_runs_on_device(definition->site)) {
        return demand; /* it is still within the same launch */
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

/* Two runs of a call that stored the same number, such as a pitch, need not be told apart. May be NULL. */
static Evaluation *call_with_same_number(const Cause *cause, const Definition *definition, uint64_t time) {
    const Sample *stored = recording_until(&cause->recording, definition->site, time);
    array_each (slot, &cause->evaluations) {
        const Sample *known = recording_until(&cause->recording, definition->site, (*slot)->time);
        if (stored && !sample_is_pointer(stored) && known &&
            (*slot)->definition.kind == DEFINED_BY_CUDA_CALL &&
            (*slot)->definition.call == definition->call && same_number(known->value, stored->value)) {
            return *slot;
        }
    }
    return NULL;
}

/* An allocation is part of the bug only if the run has said so, or if it gave the null pointer that fails, as
 * one of no bytes does. Any other need only be there. */
TracedValue *trace_cuda_call(Cause *cause, const Definition *definition, Demand demand) {
    const Sample *end = recording_since(&cause->recording, definition->call, demand.time);
    demand.time = end ? end->time : demand.time;
    const Sample *given = recording_until(&cause->recording, definition->site, demand.time);
    bool is_guilty_null = given && string_equal(given->value, "0x0") && failure_meets_null(cause->failure);
    demand.is_bystander |= !is_guilty_null && !is_root(cause, definition->call);
    demand.steps = demand.is_bystander ? 0 : cause->steps;
    Evaluation *call = find_evaluation(cause, definition, demand, true);
    call = call ? call : call_with_same_number(cause, definition, demand.time);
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
    array_each (known, &cause->values) {
        const Evaluation *last = (*known)->updates.count ? *array_last(&(*known)->updates) : NULL;
        if (last && !demand.later && last->definition.site == update->site && last->time == demand.time &&
            (demand.is_bystander || !last->is_bystander) && last->values.count == last->terms.count) {
            return *known;
        }
    }
    Demand before = demand;
    before.time--;
    before.later = update->site;
    TracedValue *value = trace_term(cause, update->site->children.items[0], before);
    if (value->is_beyond && !value->number) { /* then the number after the update says more */
        return NULL;
    }
    value->term = term;
    value->number = value->is_beyond ? value->number : NULL;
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
    if (tracing_gives_blank_buffer(cause, definition)) {
        demand.is_bystander = true;
        demand.steps = 0;
    }
    bool is_private = demand.later != NULL, is_pointer = term->type->kind == TYPE_POINTER;
    bool costs = !is_pointer && definition->kind != DEFINED_BY_CUDA_CALL && computes(cause, definition);
    if (costs && tracing_is_open(cause, definition)) {
        return NULL;
    }
    costs &= demand.steps || demand.is_bystander || !cause_goes_on_through(cause->failure, definition);
    if (!is_pointer && (costs ? !demand.steps
                              : demand.is_bystander && !type_is_object(term->type) &&
                                    definition->kind != DEFINED_BY_CUDA_CALL)) {
        return NULL;
    }
    /* One call in a loop makes many objects. */
    is_private |=
        code_forwards(definition->call) && recording_varies(&cause->recording, definition->argument);
    const Sample *read = recording_until(&cause->recording, term, demand.time);
    demand = tracing_demand_within(cause, chosen, term, demand);
    demand.steps -= costs;
    demand.is_operand = costs;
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
    /* One call may pass many numbers. */
    if (!value ||
        (read && read->value && value->number && !is_pointer && !same_number(read->value, value->number))) {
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
    bool is_any = demand.is_bystander && code_runs_on_device(term) && term->type->kind == TYPE_FLOAT;
    value->number = !number && is_any ? "1" : number;
    value->number_type = sample ? sample->type : is_any ? term->type->canonical : NULL;
    return value;
}

static bool have_same_arguments(const Code *one, const Code *other) {
    bool have = one->arguments.count == other->arguments.count;
    for (size_t i = 0; have && i < one->arguments.count; i++) {
        have = source_same_text(one->source, one->arguments.items[i]->span, other->source,
                                other->arguments.items[i]->span);
    }
    return have;
}

/* The same text with the same result says nothing new, even if it was for another object. */
static TracedValue *value_like(Cause *cause, ChosenDefinition chosen, TermRead read, Demand demand) {
    array_each (slot, &cause->values) {
        const Evaluation *known = (*slot)->definition;
        if (known && chosen.definition && !demand.later && !(*slot)->is_bystander &&
            (!decl_is_function(chosen.definition->variable) ||
             have_same_arguments((*slot)->term, read.term)) &&
            same_number((*slot)->number, read.number) &&
            known->definition.source == chosen.definition->source &&
            span_equal(known->definition.text, chosen.definition->text)) {
            return *slot;
        }
    }
    return NULL;
}

static bool is_of_lambda(const Decl *variable, const Code *term) {
    bool is = false;
    for (const Code *around = term; around; around = around->parent) {
        is |= around->kind == CODE_LAMBDA && span_contains(around->span, variable->whole);
    }
    return is;
}

/* What a lambda has captured belongs to a call of the host, further out than the launch. */
static const Activation *activation_of_term(const Code *term, const Activation *activation) {
    const Decl *function = decl_function(term->owner);
    bool is_captured = function && term->target && code_is_in_device_lambda(term) &&
                       decl_function(term->target) == function && !is_of_lambda(term->target, term);
    for (const Activation *outer = activation; is_captured && outer; outer = outer->caller) {
        if (outer->call && code_name_span(outer->call).end &&
            lexical_is_only(outer->call->source, code_name_span(outer->call), function->name)) {
            return outer;
        }
    }
    return is_captured ? NULL : activation;
}

/* The step that has only handed this number on is not counted. */
static Demand with_spare_step(const Cause *cause, const char *number, Demand demand) {
    if (demand.is_bystander || absurdity_of_number(number) != cause->absurdity) {
        demand.spare_steps = 0;
    } else if (demand.is_operand && demand.spare_steps) {
        demand.spare_steps--;
        demand.steps++;
    }
    demand.is_operand = false;
    return demand;
}

TracedValue *trace_term(Cause *cause, const Code *term, Demand demand) {
    TracedValue *uploaded = trace_uploaded_field(cause, term, demand);
    if (uploaded) {
        return uploaded;
    }
    demand.activation = activation_of_term(term, demand.activation);
    const Sample *sample = recording_until(&cause->recording, term, demand.time);
    bool was_skipped = demand.since && recording_watches(&cause->recording, term) &&
                       (!sample || sample->time < demand.since);
    sample = was_skipped ? NULL : sample;
    demand.since = 0;
    demand.time = sample ? sample->time : demand.time;
    TermRead read = {term,
                     term->constant ? term->constant
                     : sample       ? sample->value
                                    : NULL,
                     demand.time, demand.activation ? demand.activation->call : NULL, &cause->failure->slice};
    TermDefinitions definitions = definitions_of(cause->graph, term);
    TracedValue *value = NULL;
    if (type_is_object(term->type) && term->kind != CODE_CALL) {
        value = trace_object(cause, term, &definitions, read, demand);
    } else {
        read.number = read.number ? read.number : tracing_null_on_device(cause, &definitions, read);
        read.number = read.number ? read.number : tracing_given_field(cause, term);
        bool is_null = same_number(read.number, "0");
        demand = with_spare_step(cause, read.number, demand);
        if (term->type->kind == TYPE_POINTER && !demand.is_bystander && (is_null || !definitions.count)) {
            trace_loss(cause, &definitions, read, demand);
        }
        ChosenDefinition chosen = choose_definition(&cause->recording, &definitions, read);
        chosen = choose_object(cause->graph, &cause->recording, &definitions, chosen, read);
        bool is_extreme = chosen.definition && definition_seeks_extreme(chosen.definition);
        if (is_extreme && tracing_is_open(cause, chosen.definition)) {
            chosen = choose_by_number(&cause->recording, &definitions, read); /* what it began with */
        }
        bool is_checked = demand.is_checked && !demand.is_bystander;
        if (!demand.is_bystander && demand.hops < MOST_HOPS) {
            trace_skips(cause, &definitions, chosen, demand);
        }
        value = is_extreme ? NULL : value_like(cause, chosen, read, demand);
        if (!value) {
            value = is_checked && tracing_is_total(chosen.definition, term)
                        ? trace_total(cause, chosen, term, demand)
                        : tracing_follow(cause, chosen, term, demand);
        }
        value = value ? value : trace_element(cause, read, demand);
        value = !value && is_checked ? trace_result(cause, chosen.definition, term, demand) : value;
        bool tells_earlier = !sample && (demand.later || was_skipped) && chosen.sample && chosen.definition &&
                             chosen.definition->kind != DEFINED_OTHERWISE;
        sample = tells_earlier ? chosen.sample : sample;
        value = !value && sample && sample_is_pointer(sample)
                    ? trace_address(cause, term, sample->value, demand)
                    : value;
        value = value ? value : beyond(cause, term, sample, demand);
        value->number = value->number || value->updates.count ? value->number : read.number;
        /* What never ran has no value, and needs none. */
        value->number = !value->number && was_skipped && value->is_beyond ? "0" : value->number;
        if (!demand.is_bystander && trace_lost_writes(cause, &definitions, read)) {
            value->is_beyond = false; /* no number can stand for it */
        }
        value->instance =
            sample && value->term == term && !value->instance ? sample->instance : value->instance;
        value->number_type = value->number_type || !sample ? value->number_type : sample->type;
    }
    array_free(&definitions);
    return value;
}
