#include "analysis/cause/cause.h"

#include "analysis/cause/choice.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

/* Copies cost no step of arithmetic, so these bound a chain of them, and the whole. */
enum { MOST_HOPS = 16, MOST_EVALUATIONS = 64, MOST_UPDATES = 16 };

/* How a term is asked for. */
typedef struct Demand {
    uint64_t time;
    const Activation *activation;
    unsigned steps, hops;
    bool is_bystander;
    bool is_checked; /* for a condition, which may be the judge of the program's results */
    bool crashed;        /* as for terms_add */
    TracedValue *target; /* what the statement updates, so that its terms do not lead back to it */
    const Code *later;   /* the update whose earlier value is asked for */
} Demand;

static TracedValue *trace_term(Cause *cause, const Code *term, Demand demand);

static const Activation *activation_of(Cause *cause, const Codes *callers) {
    const Activation *outer = NULL;
    for (size_t i = callers->count; i-- > 0;) {
        Activation *activation = arena_new(&cause->arena, sizeof *activation);
        *activation = (Activation){callers->items[i], outer};
        outer = activation;
    }
    return outer;
}

static const Activation *activation_at(Cause *cause, const Sample *sample) {
    Frames stack = frames_from_json(sample ? sample->stack : NULL);
    Codes callers = roots_callers(cause->graph, &stack);
    const Activation *activation = activation_of(cause, &callers);
    array_free(&callers);
    frames_free(&stack);
    return activation;
}

static TracedValue *add_value(Cause *cause, const Code *term, Demand demand) {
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

static Evaluation *begin_evaluation(Cause *cause, const Definition *definition, Demand demand) {
    Evaluation *evaluation = arena_new(&cause->arena, sizeof *evaluation);
    *evaluation = (Evaluation){.definition = *definition,
                               .activation = demand.activation,
                               .time = demand.time,
                               .is_bystander = demand.is_bystander};
    terms_add(cause->graph, definition->source, definition->text, demand.crashed, &evaluation->terms);
    array_push(&cause->evaluations, evaluation);
    return evaluation;
}

static void trace_terms(Cause *cause, Evaluation *evaluation, Demand demand) {
    array_each (term, &evaluation->terms) {
        TracedValue *value = demand.target;
        if (term_is_output(*term)) {
            value = add_value(cause, *term, demand);
            if (!evaluation->root) {
                array_push(&value->updates, evaluation);
            }
        } else if (!value || value->variable != definitions_subject(cause->graph, *term) ||
                   code_container(*term)) {
            Demand inner = demand;
            inner.target = NULL;
            inner.crashed = false;
            value = trace_term(cause, *term, inner);
        }
        array_push(&evaluation->values, value);
    }
}

static Evaluation *evaluate(Cause *cause, const Definition *definition, Demand demand) {
    Evaluation *evaluation = begin_evaluation(cause, definition, demand);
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

/* What the terms of the definition are asked with. */
static Demand demand_within(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand) {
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
        demand.activation = activation_at(cause, chosen.sample);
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
    demand.steps = demand.is_bystander ? 0 : STEPS_OF_ARITHMETIC;
    Evaluation *call = find_evaluation(cause, definition, demand, true);
    call = call ? call : evaluate(cause, definition, demand);
    for (size_t i = 0; i < call->values.count; i++) {
        if (call->terms.items[i] == definition->site) {
            return call->values.items[i];
        }
    }
    return NULL;
}

static void add_history(Cause *cause, const Definition *definition, const Sample *sample, Demand demand) {
    demand.time = sample ? sample->time : demand.time;
    demand.activation = sample ? activation_at(cause, sample) : demand.activation;
    begin_evaluation(cause, definition, demand)->is_history = true;
    cause->has_history = true;
}

/* A pointer that has become null was once good: the bug is in how it was made, released and cleared. */
static void trace_loss(Cause *cause, const TermDefinitions *definitions, const Code *term, Demand demand) {
    bool was_set = false;
    array_each (definition, definitions) {
        const Sample *sample = recording_until(&cause->recording, definition->site, demand.time);
        was_set |= sample && sample->value && !same_number(sample->value, "0") &&
                   definition->kind != DEFINED_OTHERWISE;
    }
    Codes releases = was_set ? definitions_releases(definitions_subject(cause->graph, term)) : (Codes){0};
    for (size_t i = 0; was_set && i < definitions->count; i++) {
        Definition definition = definitions->items[i];
        const Sample *sample = recording_until(&cause->recording, definition.site, demand.time);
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
    value->term = term;
    demand.target = value;
    Evaluation *evaluation = evaluate(cause, update, demand);
    array_push(&value->updates, evaluation);
    return value;
}

/* `argc > 1 ? atoi(argv[1]) : 8` is an option, whatever arithmetic it has on the count of arguments. */
static bool reads_options(const Cause *cause, const Definition *definition) {
    const Decl *main = cause->graph->main;
    Uses uses = graph_uses_in(cause->graph, definition->source, definition->text);
    array_each (use, &uses) {
        if (main && main->parameters.count && (*use)->target == main->parameters.items[0]) {
            return true;
        }
    }
    return false;
}

/* The same text again is an earlier turn of a loop or a recursion. */
static bool is_being_evaluated(const Cause *cause, const Definition *definition) {
    array_each (slot, &cause->evaluations) {
        const Evaluation *open = *slot;
        if (open->values.count < open->terms.count && open->definition.source == definition->source &&
            span_equal(open->definition.text, definition->text)) {
            return true;
        }
    }
    return false;
}

/* NULL if the tracing ends here. */
static TracedValue *follow(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand) {
    const Definition *definition = chosen.definition;
    if (!definition || definition->kind == DEFINED_OTHERWISE ||
        (demand.later && definition->site == demand.later) || reads_options(cause, definition) ||
        demand.hops >= MOST_HOPS || cause->evaluations.count >= MOST_EVALUATIONS) {
        return NULL;
    }
    bool is_private = demand.later != NULL, is_pointer = term->type->kind == TYPE_POINTER;
    bool costs = !is_pointer && definition->kind != DEFINED_BY_CUDA_CALL && computes(cause, definition);
    if (costs && is_being_evaluated(cause, definition)) {
        return NULL;
    }
    if (!is_pointer && (costs ? !demand.steps
                              : demand.is_bystander && !type_is_object(term->type) &&
                                    definition->kind != DEFINED_BY_CUDA_CALL)) {
        return NULL;
    }
    demand = demand_within(cause, chosen, term, demand);
    demand.steps -= costs;
    if (definition->kind == DEFINED_BY_CUDA_CALL) {
        return trace_cuda_call(cause, definition, demand);
    }
    if (definition->kind == DEFINED_BY_UPDATE) { /* a loop's step only says which turn it is */
        return definition->site->kind == CODE_ASSIGNMENT && definition->site->role != ROLE_HEADER ? trace_update(cause, definition, term, demand)
                                                         : NULL;
    }
    TracedValue *value =
        is_private ? NULL
                   : value_defined_by(cause, find_evaluation(cause, definition, demand, chosen.sample));
    if (!value) {
        value = add_value(cause, term, demand);
        value->definition = evaluate(cause, definition, demand);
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
    TracedValue *value = add_value(cause, term, demand);
    value->is_beyond = true;
    value->number = number;
    value->number_type = sample ? sample->type : NULL;
    return value;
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
static void trace_parts(Cause *cause, TracedValue *object, const TermDefinitions *definitions, const Code *term,
                        Demand demand) {
    array_each (write, definitions) {
        const Sample *sample = recording_until(&cause->recording, write->site, demand.time);
        bool is_near = write->function == decl_function(term->owner);
        bool ran = recording_watches(&cause->recording, write->site) ? sample != NULL : is_near;
        bool is_nested = write->site && write->site->parent && write->site->parent->kind == CODE_ASSIGNMENT;
        if (write->is_initial || !ran || is_nested || (is_near && write->text.end > term->span.start) ||
            object->updates.count >= MOST_UPDATES) {
            continue;
        }
        Definition whole = *write;
        whole.text = write->kind == DEFINED_BY_VALUE ? code_expression_span(write->site) : write->text;
        if (write->kind == DEFINED_OTHERWISE || !is_near || is_in_loop(write->site, write->variable)) {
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
        Evaluation *update = evaluate(cause, &whole, within);
        array_push(&object->updates, update);
    }
}

static TracedValue *trace_object(Cause *cause, const Code *term, const TermDefinitions *definitions,
                                 TermRead read, Demand demand) {
    const Decl *variable = definitions_subject(cause->graph, term);
    array_each (known, &cause->values) {
        if (variable && (*known)->variable == variable &&
            (variable->kind != DECL_FIELD || (*known)->term == term)) {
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
    TracedValue *object = follow(cause, choose_definition(&cause->recording, &initial, read), term, demand);
    if (!object) {
        object = add_value(cause, term, demand);
        object->is_beyond = initial.count || !variable || variable->kind == DECL_PARAMETER;
    }
    demand.later = NULL;
    if (term->type->kind != TYPE_ARRAY && demand.hops < MOST_HOPS) {
        trace_parts(cause, object, definitions, term, demand);
    }
    array_free(&initial);
    return object;
}

/* Whether it sums up over a loop that was over when the term was read. */
static bool is_total(const Definition *definition, const Code *term) {
    bool accumulates = definition && definition->site &&
                       (definition->kind == DEFINED_BY_UPDATE ||
                        (definition->kind == DEFINED_OTHERWISE && definition->site->kind == CODE_OTHER_EXPRESSION) ||
                        (definition->kind == DEFINED_BY_VALUE && !definition->is_initial &&
                         definition->site->kind == CODE_ASSIGNMENT && !code_container(term)));
    for (const Code *around = accumulates ? definition->site : NULL; around; around = around->parent) {
        if (around->kind == CODE_LOOP && !(around->source == term->source && span_contains(around->span, term->span))) {
            return definition->kind != DEFINED_BY_VALUE || definition->site->children.items[1]->constant ||
                   lexical_has(definition->source, definition->text, definition->variable->name);
        }
    }
    return false;
}

/* A total that a check rejects may be wrong by any turn of its loop, and by one that was not made. So the loop
 * stays, with the tests on the way to the update. */
static TracedValue *trace_total(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand) {
    TracedValue *value = add_value(cause, term, demand);
    cause->has_history = true;
    demand = demand_within(cause, chosen, term, demand);
    const Code *update = chosen.definition->site;
    for (const Code *around = update; around; around = around->parent) {
        const Code *code = around == update ? update
                           : around->kind == CODE_IF || around->kind == CODE_LOOP ? roots_condition_of(around)
                                                                                  : NULL;
        Definition part = {.kind = DEFINED_BY_UPDATE, .source = update->source, .site = code};
        part.text = code ? code_expression_span(code) : (Span){0};
        if (code && !is_being_evaluated(cause, &part) && cause->evaluations.count < MOST_EVALUATIONS) {
            demand.target = value;
            evaluate(cause, &part, demand);
        }
    }
    return value;
}

static TracedValue *trace_term(Cause *cause, const Code *term, Demand demand) {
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
        value = is_checked && is_total(chosen.definition, term) ? trace_total(cause, chosen, term, demand)
                                                                : follow(cause, chosen, term, demand);
        if (!value && is_checked && code_container(term)) {
            value = add_value(cause, term, demand);
            cause->has_history = cause->is_unexplained = true;
        }
        value = value ? value
                      : beyond(cause, term, demand.later && chosen.sample ? chosen.sample : sample, demand);
        value->number = value->number ? value->number : read.number;
        value->number_type = value->number_type || !sample ? value->number_type : sample->type;
    }
    array_free(&definitions);
    return value;
}

static Evaluation *already_traced(const Cause *cause, const Code *code) {
    array_each (evaluation, &cause->evaluations) {
        if ((*evaluation)->definition.call == code &&
            (*evaluation)->definition.kind == DEFINED_BY_CUDA_CALL) {
            return *evaluation;
        }
    }
    return NULL;
}

static Evaluation *trace_root(Cause *cause, const CauseRoot *root) {
    const Code *code = root->code;
    Evaluation *start = already_traced(cause, code);
    if (start) {
        return start;
    }
    const Sample *sample =
        root->role >= ROOT_ALLOCATION ? recording_until(&cause->recording, code, END_OF_RUN) : NULL;
    Demand demand = {.time = sample ? sample->time : END_OF_RUN,
                     .activation = activation_of(cause, &root->callers),
                     .steps = root->is_bystander ? 0 : STEPS_OF_ARITHMETIC,
                     .is_bystander = root->is_bystander,
                     .is_checked = root_is_check(root),
.crashed = root->role == ROOT_CRASHING};
    start = begin_evaluation(
        cause, &(Definition){.source = code->source, .text = code_expression_span(code), .site = code},
        demand);
    start->root = root;
    start->is_history = root->role == ROOT_HISTORY;
    trace_terms(cause, start, demand);
    /* An allocation that no pointer led to could not be joined to the failing statement again. */
    cause->has_history |= start->is_history || root->role == ROOT_ALLOCATION || code_runs_on_device(code);
    array_each (term, &start->terms) {
        cause->has_history |= demand.crashed && (*term)->type->kind == TYPE_POINTER;
    }
    return start;
}

Cause cause_trace(Analysis *analysis, const Failure *failure, const json_t *recorded) {
    Cause cause = {.failure = failure};
    if (!failure->operands) {
        return cause;
    }
    cause.recording = recording_new(recorded, analysis_program(analysis));
    roots_add_files(analysis_program(analysis), failure, &cause.recording.files);
    cause.graph = analysis_graph_of(analysis, &cause.recording.files);
    cause.roots = roots_find(cause.graph, failure);
    cause.has_history = failure->phase != PHASE_HOST || (failure->reported.count && !failure->stack.count);
    array_each (root, &cause.roots) {
        Evaluation *start = trace_root(&cause, root);
        array_push(&cause.starts, start);
    }
    array_each (precursor, &failure->precursors) {
        cause.is_unexplained &= precursor->kind != PRECURSOR_WRITE;
    }
    return cause;
}

void cause_free(Cause *cause) {
    array_each (evaluation, &cause->evaluations) {
        array_free(&(*evaluation)->terms);
        array_free(&(*evaluation)->values);
    }
    array_each (value, &cause->values) {
        array_free(&(*value)->updates);
    }
    array_free(&cause->starts);
    array_free(&cause->evaluations);
    array_free(&cause->values);
    roots_free(&cause->roots);
    recording_free(&cause->recording);
    arena_free(&cause->arena);
}
