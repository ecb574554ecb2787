/* Traces what has a history rather than one definition: objects, and pointers that were lost. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"

static void add_history(Cause *cause, const Definition *definition, const Sample *sample, Demand demand) {
    demand.time = sample ? sample->time : demand.time;
    demand.activation = sample ? tracing_activation_at(cause, sample) : demand.activation;
    tracing_begin(cause, definition, demand)->is_history = true;
    cause->has_history = true;
}

/* The last run of the definition until then, if it gave a pointer; else NULL. */
static const Sample *setting_of(const Cause *cause, const Definition *definition, uint64_t time) {
    const Sample *sample = recording_until(&cause->recording, definition->site, time);
    return sample && sample->value && !same_number(sample->value, "0") &&
                   definition->kind != DEFINED_OTHERWISE
               ? sample
               : NULL;
}

/* The memory that the pointer should have had must be there once the bug is mended. */
static void keep_memory_of(Cause *cause, const Definition *setting, const Sample *sample) {
    array_each (output, &cause->graph->codes) {
        const Sample *made =
            term_is_output(*output) ? recording_until(&cause->recording, *output, sample->time) : NULL;
        if (made && string_equal(made->value, sample->value) && setting->kind == DEFINED_BY_VALUE) {
            context_keep_code(cause, (*output)->parent);
            context_keep(cause, setting->source, setting->text);
        }
    }
}

static void trace_astray(Cause *cause, const Decl *variable, Demand demand) {
    TermDefinitions astray = definitions_astray(cause->graph, variable);
    array_each (definition, &astray) {
        const Sample *sample = setting_of(cause, definition, END_OF_RUN);
        if (sample && !tracing_has_site(cause, definition->site)) {
            add_history(cause, definition, sample, demand);
            keep_memory_of(cause, definition, sample);
            /* Only in a method does the local hide the field. */
            context_keep_calls_of(cause, variable->kind == DECL_FIELD ? definition->function : NULL);
        }
    }
    array_free(&astray);
}

void trace_loss(Cause *cause, const TermDefinitions *definitions, TermRead read, Demand demand) {
    const Decl *variable = definitions_subject(cause->graph, read.term);
    bool was_set = false;
    array_each (definition, definitions) {
        was_set |= setting_of(cause, definition, demand.time) != NULL;
    }
    if (!was_set && variable && decl_is_variable(variable) && !code_container(read.term)) {
        trace_astray(cause, variable, demand);
    }
    if (!was_set || !same_number(read.number, "0")) {
        return;
    }
    Codes releases = definitions_releases(variable);
    for (size_t i = 0; i < definitions->count; i++) {
        Definition definition = definitions->items[i];
        const Sample *sample = recording_until(&cause->recording, definition.site, demand.time);
        if (setting_of(cause, &definition, demand.time)) {
            keep_memory_of(cause, &definition, sample);
        }
        if (sample && definition.kind == DEFINED_BY_VALUE && !definition.is_initial) {
            definition.text = code_expression_span(definition.site);
        }
        if (sample) {
            add_history(cause, &definition, sample, demand);
        }
    }
    array_each (release, &releases) {
        const Sample *sample = recording_until(&cause->recording, *release, demand.time);
        if (sample) {
            add_history(cause,
                        &(Definition){.kind = DEFINED_OTHERWISE,
                                      .source = (*release)->source,
                                      .text = (*release)->span},
                        sample, demand);
        }
    }
    array_free(&releases);
}

/* The object of an assignment such as `copy.field = 1`, if it is a copy that is never handed on; else NULL.
 */
static const Decl *lost_copy_set_by(const Code *site) {
    const Code *place = site && site->kind == CODE_ASSIGNMENT ? site->children.items[0] : NULL;
    const Code *object = place ? term_receiver(place) : NULL;
    const Decl *copy = object != place && object->kind == CODE_NAME ? object->target : NULL;
    if (!copy || copy->kind < DECL_LOCAL || copy->type->is_reference || decl_outlasts_call(copy)) {
        return NULL;
    }
    array_each (use, &copy->uses) {
        const Code *named = (*use)->code;
        if (!named || !named->parent || named->parent->kind != CODE_MEMBER) {
            return NULL;
        }
    }
    return copy;
}

bool trace_lost_writes(Cause *cause, const TermDefinitions *definitions, TermRead read) {
    bool has_lost = false;
    array_each (write, definitions) {
        const Sample *sample = recording_until(&cause->recording, write->site, read.time);
        const Decl *copy =
            sample && read.number &&
                    !recording_with_number(&cause->recording, write->site, read.number, read.time)
                ? lost_copy_set_by(write->site)
                : NULL;
        if (copy && term_receiver(read.term)->target != copy) {
            context_keep(cause, copy->source, copy->whole);
            context_keep_code(cause, write->site);
            context_keep_heads_around(cause, write->site);
            context_keep_calls_of(
                cause, write->function == decl_function(read.term->owner) ? NULL : write->function);
            has_lost = true;
        }
    }
    return has_lost;
}

/* The statement or the initialiser that gave the local object away before this use; may be NULL. */
static const Code *move_before(const Use *read) {
    const Decl *object = read->target;
    for (size_t i = 0; object->kind >= DECL_LOCAL && decl_is_variable(object) && i < object->uses.count;
         i++) {
        const Code *given = object->uses.items[i]->code;
        const Code *statement = !given || given->role != ROLE_ARGUMENT ? NULL
                                : code_statement(given)                ? code_statement(given)
                                                                       : given->parent;
        if (statement && string_equal(given->parent->name, "move") && !code_is_compound(statement) &&
            statement->span.end <= read->span.start) {
            return statement;
        }
    }
    return NULL;
}

void trace_moves(Cause *cause) {
    for (size_t i = 0, end = cause->evaluations.count; i < end; i++) {
        const Evaluation *evaluation = cause->evaluations.items[i];
        Uses uses = graph_uses_in(cause->graph, evaluation->definition.source, evaluation->definition.text);
        array_each (use, &uses) {
            const Code *move = evaluation->is_bystander ? NULL : move_before(*use);
            if (move && !tracing_has_site(cause, move)) {
                Definition loss = {.kind = DEFINED_OTHERWISE,
                                   .source = move->source,
                                   .text = code_expression_span(move),
                                   .site = move};
                add_history(cause, &loss, NULL,
                            (Demand){.time = evaluation->time, .activation = evaluation->activation});
                trace_emptied(cause, evaluation, (*use)->code);
            }
        }
    }
}

static bool is_in_loop(const Code *code, const Decl *variable) {
    for (; code; code = code->parent) {
        if (code->kind == CODE_LOOP && !span_contains(code->span, variable->whole)) {
            return true;
        }
    }
    return false;
}

/* Where a call names the number that it refuses, the other fields of its descriptors are beside the point. */
static bool sets_other_field(const Cause *cause, const Code *object, const Sample *write) {
    bool is_other = cause->failure->bad_numbers.count && object->parent && code_addressed(object->parent);
    array_each (number, &cause->failure->bad_numbers) {
        is_other &= !write || !same_number(write->value, *number);
    }
    return is_other;
}

/* An object is set in parts, so every write that ran before the term counts. */
static void trace_parts(Cause *cause, TracedValue *object, const TermDefinitions *definitions,
                        const Code *term, Demand demand) {
    array_each (write, definitions) {
        const Sample *sample = recording_until(&cause->recording, write->site, demand.time);
        bool is_near = write->function == decl_function(term->owner);
        bool ran = recording_watches(&cause->recording, write->site) ? sample != NULL : is_near;
        bool is_nested = write->site && write->site->parent && write->site->parent->kind == CODE_ASSIGNMENT;
        bool is_later = is_near && write->text.end > term->span.start && !code_lambda_around(term);
        if (write->is_initial || !ran || is_nested || is_later || object->updates.count >= MOST_UPDATES) {
            continue;
        }
        Definition whole = *write;
        whole.text = write->kind == DEFINED_BY_VALUE ? code_expression_span(write->site) : write->text;
        if (write->kind == DEFINED_OTHERWISE || !is_near || code_lambda_around(term) ||
            is_in_loop(write->site, write->variable)) {
            if (!demand.is_bystander) {
                add_history(cause, &whole, is_near ? NULL : sample, demand);
            }
            continue;
        }
        Demand within = demand;
        within.time = sample ? sample->time : demand.time;
        within.hops++;
        within.target = object;
        within.is_bystander |= sets_other_field(cause, term, sample);
        within.steps = within.is_bystander ? 0 : within.steps;
        Evaluation *update = tracing_evaluate(cause, &whole, within);
        array_push(&object->updates, update);
    }
}

/* A field that only its declaration sets, and from no variable, is the same in every object. */
static bool is_same_everywhere(const TracedValue *field, const TermDefinitions *definitions, Demand demand) {
    return definitions->count == 1 && field->definition && !field->definition->terms.count &&
           (demand.is_bystander || !field->is_bystander);
}

TracedValue *trace_object(Cause *cause, const Code *term, const TermDefinitions *definitions, TermRead read,
                          Demand demand) {
    const Decl *variable = definitions_subject(cause->graph, term);
    array_each (known, &cause->values) {
        if (variable && (*known)->variable == variable &&
            (variable->kind != DECL_FIELD || (*known)->term == term ||
             is_same_everywhere(*known, definitions, demand))) {
            return *known;
        }
    }
    TermDefinitions initial = {0};
    array_each (definition, definitions) {
        if (definition->is_initial && term->type->kind != TYPE_ARRAY) {
            array_push(&initial, *definition);
        }
    }
    demand.later = term; /* so that it gets a value of its own */
    TracedValue *object =
        tracing_follow(cause, choose_definition(&cause->recording, &initial, read), term, demand);
    if (!object) {
        object = tracing_add_value(cause, term, demand);
        object->is_beyond = initial.count || !variable || variable->kind == DECL_PARAMETER;
    }
    demand.later = NULL;
    if (term->type->kind != TYPE_ARRAY && demand.hops < MOST_HOPS) {
        trace_parts(cause, object, definitions, term, demand);
    }
    array_free(&initial);
    return object;
}

/* By a conversion operator, alone or as a branch of `?:`. */
static bool stands_for_pointer(const Code *term) {
    const Code *around = term->parent;
    bool is_branch = around && around->kind != CODE_CALL && around->type->kind == TYPE_CLASS;
    return term->type->kind == TYPE_CLASS &&
           (term->converted->kind == TYPE_POINTER || (is_branch && stands_for_pointer(around)));
}

static void keep_allocations_of(Cause *cause, const Decl *field) {
    array_each (use, &field->uses) {
        const Code *call = (*use)->code;
        while (call && !code_is_cuda_call(call)) {
            call = call->parent;
        }
        if (call && call->name && strcasestr(call->name, "alloc")) {
            context_keep_code(cause, call);
        }
    }
}

void trace_owners_of_null(Cause *cause) {
    if (!failure_meets_null(cause->failure)) {
        return;
    }
    array_each (slot, &cause->values) {
        const Code *term = (*slot)->term;
        const Decl *class = !(*slot)->is_bystander && stands_for_pointer(term)
                                ? graph_declared(cause->graph, term->type->declared)
                                : NULL;
        cause->has_owner_of_null |= class != NULL;
        for (size_t i = 0; class && i < class->children.count; i++) {
            const Decl *member = class->children.items[i];
            if (member->kind == DECL_FIELD) {
                keep_allocations_of(cause, member);
            } else if (decl_is(member, DECL_IS_OPERATOR) && !member->parameters.count) {
                context_keep_short_function(cause, member);
            }
        }
    }
}
