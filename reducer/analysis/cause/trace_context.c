/* Some mistakes compute nothing of the bad value: a setter that never ran, a case that falls into the next, a
 * cache that never hits, a move that leaves its source alone. This adds the text that shows why the run took
 * its way. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

enum { MOST_SETTERS = 2, MOST_CALLS = 2, MOST_CALLERS = 3, MOST_USES = 6, MOST_ALIASES = 3 };

static void keep(Cause *cause, const Source *source, Span span) {
    regions_add(&cause->context, source, span);
    cause->has_history = true;
}

static void keep_code(Cause *cause, const Code *code) {
    keep(cause, code->source, code_expression_span(code));
}

static void keep_head(Cause *cause, const Decl *function) {
    if (function && function != cause->graph->main) {
        uint32_t end = span_is_empty(function->body) ? function->whole.end : function->body.start;
        keep(cause, function->source,
             (Span){function->whole.start,
                    function->member_initializers.count ? function->parameter_list.end : end});
    }
}

static void keep_test(Cause *cause, const Code *condition) {
    if (!tracing_has_site(cause, condition)) {
        tracing_begin_test(cause, condition, (Demand){.time = END_OF_RUN})->is_history = true;
    }
    cause->has_history = true;
}

/* With the `if`s that it stands in. */
static void keep_guarded(Cause *cause, const Code *code) {
    keep_code(cause, code);
    for (const Code *inner = code; inner->parent; inner = inner->parent) {
        if (inner->parent->kind == CODE_IF && inner->role == ROLE_BRANCH &&
            roots_condition_of(inner->parent)) {
            keep_test(cause, roots_condition_of(inner->parent));
        }
    }
}

static void keep_calls_of(Cause *cause, const Decl *function) {
    const Uses *uses = &function->entity->uses;
    for (size_t i = 0; uses->count <= MOST_CALLS && i < uses->count; i++) {
        if (use_call(uses->items[i])) {
            keep_guarded(cause, use_call(uses->items[i]));
        }
    }
}

/* A call that was meant for the method may go to one of its name in a base class. */
static void keep_namesakes(Cause *cause, const Decl *method) {
    const Decl *class = method->kind == DECL_METHOD && method->scope ? method->scope->entity : NULL;
    for (size_t i = 0; class && i < class->base_classes.count; i++) {
        array_each (member, &class->base_classes.items[i]->children) {
            if (decl_is_function(*member) && string_equal((*member)->name, method->name)) {
                keep_head(cause, *member);
                keep_calls_of(cause, *member);
                array_each (base, &class->bases) {
                    keep(cause, class->source, *base);
                }
            }
        }
    }
}

static bool is_part_of_failure(const Cause *cause, const Definition *definition) {
    const Code *failing = cause->roots.items[0].code;
    return definition->source == failing->source &&
           (span_contains(failing->span, definition->text) || span_contains(definition->text, failing->span));
}

static bool never_ran(const Cause *cause, const Definition *definition) {
    return definition->site && recording_watches(&cause->recording, definition->site) &&
           !recording_count(&cause->recording, definition->site) &&
           !tracing_has_site(cause, definition->site);
}

/* An empty object fails whatever is done with it. */
static void excuse_all_but(Cause *cause, const TracedValue *empty) {
    array_each (value, &cause->values) {
        (*value)->is_bystander |= *value != empty;
    }
    array_each (evaluation, &cause->evaluations) {
        (*evaluation)->is_bystander |= !(*evaluation)->root && !(*evaluation)->is_history;
    }
}

/* Any new object would fail too, and no setter would mend that. */
static void keep_receivers(Cause *cause) {
    const Codes *callers = &cause->roots.items[0].callers;
    for (size_t i = 0; i < callers->count && i < MOST_CALLERS; i++) {
        const Code *call = callers->items[i];
        const Code *callee =
            call && call->kind == CODE_CALL && call->children.count ? call->children.items[0] : NULL;
        if (callee && callee->kind == CODE_MEMBER && callee->children.count) {
            keep_code(cause, callee->children.items[0]);
        }
    }
}

/* A null pointer or an empty object fails, and nothing that sets it has run. */
static void keep_setters(Cause *cause, const TracedValue *value) {
    TermDefinitions definitions = definitions_of(cause->graph, value->term);
    Array(const Definition *) setters = {0};
    bool is_unset = true;
    array_each (definition, &definitions) {
        if (!definition->is_initial && !is_part_of_failure(cause, definition)) {
            is_unset = is_unset && never_ran(cause, definition);
            array_push(&setters, definition);
        }
    }
    if (is_unset && setters.count && value->term->type->kind == TYPE_CLASS) {
        excuse_all_but(cause, value);
    }
    if (is_unset && setters.count && value->variable->kind == DECL_FIELD) {
        keep_receivers(cause);
    }
    for (size_t i = 0; is_unset && i < setters.count && i < MOST_SETTERS; i++) {
        const Definition *setter = setters.items[i];
        keep_guarded(cause, definition_code(setter));
        if (setter->function && setter->function != decl_function(cause->roots.items[0].code->owner)) {
            keep_head(cause, setter->function);
            keep_calls_of(cause, setter->function);
            keep_namesakes(cause, setter->function);
        }
    }
    array_free(&setters);
    array_free(&definitions);
}

static bool may_be_unset(const Cause *cause, const TracedValue *value) {
    const Decl *variable = value->variable;
    if (value->is_bystander || !variable || (variable->kind != DECL_FIELD && variable->kind != DECL_GLOBAL)) {
        return false;
    }
    if (value->term->type->kind == TYPE_POINTER) {
        return same_number(value->number, "0");
    }
    return value->term->type->kind == TYPE_CLASS && !value->definition &&
           cause->roots.items[0].role == ROOT_CRASHING;
}

static const Code *last_statement_of(const Code *code) {
    while ((code->kind == CODE_LABEL || code->kind == CODE_BLOCK) && code->children.count) {
        code = *array_last(&code->children);
    }
    return code;
}

/* `before` is the statement before the label. */
static bool falls_unnoticed(const Code *before, const Code *label) {
    const Code *last = last_statement_of(before);
    char *rest = source_slice(before->source, (Span){last->span.start, label->span.start});
    bool falls = code_is_expression(last) &&
                 !pattern_search("(?i)fall|throw|exit|abort|fatal|unreachable", rest, NULL);
    free(rest);
    return falls;
}

static void keep_label(Cause *cause, const Code *label) {
    keep(cause, label->source, (Span){label->span.start, (*array_last(&label->children))->span.start});
}

/* `section` is a statement of a switch's block. False if nothing falls into it. */
static bool keep_fall_into(Cause *cause, const Code *section) {
    const Codes *statements = &section->parent->children;
    const Code *labels[2] = {0}, *before = NULL; /* that of the section, and the one above */
    for (size_t i = 0; i < statements->count && statements->items[i]->span.start <= section->span.start;
         i++) {
        if (statements->items[i]->kind == CODE_LABEL && statements->items[i]->children.count) {
            labels[1] = labels[0];
            labels[0] = statements->items[i];
            before = i ? statements->items[i - 1] : NULL;
        }
    }
    if (!labels[1] || !before || !falls_unnoticed(before, labels[0]) ||
        tracing_has_site(cause, last_statement_of(before))) {
        return false;
    }
    const Code *choice = section->parent->parent;
    keep(cause, choice->source, (Span){choice->span.start, section->parent->span.start});
    keep_label(cause, labels[0]);
    keep_label(cause, labels[1]);
    keep_code(cause, last_statement_of(before));
    return true;
}

/* Without the fall, the variable would have kept what these gave it. */
static void keep_overwritten(Cause *cause, const Code *assignment) {
    TermDefinitions definitions = definitions_of(cause->graph, assignment->children.items[0]);
    array_each (other, &definitions) {
        if (other->is_initial) {
            keep(cause, other->source, other->text);
        } else if (other->site != assignment && recording_count(&cause->recording, other->site)) {
            keep_code(cause, other->site);
            if (other->function && other->function != decl_function(assignment->owner)) {
                keep_calls_of(cause, other->function);
            }
        }
    }
    array_free(&definitions);
}

static void keep_falls(Cause *cause, const Code *code) {
    for (const Code *inner = code; inner && inner->parent; inner = inner->parent) {
        const Code *block = inner->parent;
        if (block->kind == CODE_BLOCK && block->parent && block->parent->kind == CODE_SWITCH &&
            keep_fall_into(cause, inner) && code->kind == CODE_ASSIGNMENT) {
            keep_overwritten(cause, code);
        }
    }
}

/* A container calls these unseen. */
static void keep_operators(Cause *cause, const Decl *typed, unsigned depth) {
    Uses uses = graph_uses_in(cause->graph, typed->source, typed->type_span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (named->kind == DECL_ALIAS && depth) {
            keep_operators(cause, named, depth - 1);
        }
        for (size_t i = 0; named->kind == DECL_CLASS && i < named->children.count; i++) {
            const Decl *member = named->children.items[i]->entity;
            if (decl_is(member, DECL_IS_OPERATOR) &&
                lexical_has(member->source, member->name_span, "< == (")) {
                keep(cause, member->source, member->whole);
            }
        }
    }
}

/* What a test reads: how its locals begin, and all that is done to the containers and flags that outlast it.
 */
static void keep_state(Cause *cause, const Source *source, Span span, bool follows_locals) {
    Uses uses = graph_uses_in(cause->graph, source, span);
    array_each (use, &uses) {
        const Decl *variable = (*use)->target;
        bool lasts = decl_outlasts_call(variable);
        if (!lasts && variable->kind == DECL_LOCAL && follows_locals) {
            keep(cause, variable->source, variable->initializer);
            keep_state(cause, variable->source, variable->initializer, false);
        }
        for (size_t i = 0, kept = 0; lasts && kept < MOST_USES && i < variable->uses.count; i++) {
            const Use *other = variable->uses.items[i];
            const Code *statement = other->may_write && other->code ? code_statement(other->code) : NULL;
            if (statement && !code_is_compound(statement)) {
                keep_guarded(cause, statement);
                kept++;
            }
        }
        if (lasts) {
            keep_operators(cause, variable, MOST_ALIASES);
        }
    }
}

static void keep_tests_before(Cause *cause, const Code *code) {
    Codes conditions = roots_conditions_of(code);
    array_each (condition, &conditions) {
        if (span_contains((*condition)->parent->span, code->span) ||
            roots_leaves_quietly((*condition)->parent)) {
            keep_test(cause, *condition);
            keep_state(cause, (*condition)->source, (*condition)->span, true);
        }
    }
    array_free(&conditions);
}

/* Whether the failing call has run often, and asks for no more than it has got before. */
static bool has_piled_up(const Cause *cause) {
    const Evaluation *failing = cause->starts.items[0];
    bool has = (cause->failure->traits & TRAIT_EXHAUSTS) &&
               recording_count(&cause->recording, failing->root->code) > MOST_TURNS;
    array_each (term, &failing->terms) {
        const Sample *last = recording_until(&cause->recording, *term, END_OF_RUN), *earlier = last;
        bool was_as_large = !last || !last->value || sample_is_pointer(last);
        while (!was_as_large && (earlier = recording_until(&cause->recording, *term, earlier->time - 1))) {
            was_as_large = earlier->value && strtold(earlier->value, NULL) >= strtold(last->value, NULL);
        }
        has = has && was_as_large;
    }
    return has;
}

/* The size is then no mistake. That lies in why it allocates again, or in why nothing is given back. */
static void keep_piling_up(Cause *cause) {
    const CauseRoot *root = &cause->roots.items[0];
    keep_tests_before(cause, root->code);
    for (size_t i = 0; i < root->callers.count && i < MOST_CALLERS; i++) {
        if (root->callers.items[i]) {
            keep_tests_before(cause, root->callers.items[i]);
        }
    }
    const Code *output = root->code->arguments.count ? code_addressed(root->code->arguments.items[0]) : NULL;
    const Decl *pointer = output ? definitions_subject(cause->graph, output) : NULL;
    Codes releases = pointer ? definitions_releases(pointer) : (Codes){0};
    for (size_t i = 0; i < releases.count && i < MOST_SETTERS; i++) {
        keep_guarded(cause, releases.items[i]);
        keep_head(cause, decl_function(releases.items[i]->owner));
    }
    array_free(&releases);
}

static bool has_run(const Cause *cause, const Decl *function) {
    Codes codes = graph_codes_in(cause->graph, function->source, function->whole);
    array_each (code, &codes) {
        if (recording_count(&cause->recording, *code)) {
            return true;
        }
    }
    return false;
}

/* Where an object releases what it holds, its copies and moves decide who else holds that. Without them, the
 * compiler would write ones that have a bug of their own. */
static void keep_copying(Cause *cause, const Code *release) {
    const Decl *function = decl_function(release->owner);
    const Decl *class = function && function->entity->scope ? function->entity->scope->entity : NULL;
    for (size_t i = 0; class && class->kind == DECL_CLASS && i < class->children.count; i++) {
        const Decl *member = class->children.items[i]->entity;
        bool may_copy = member->kind == DECL_CONSTRUCTOR || string_equal(member->name, "operator=");
        if (may_copy && member->parameters.count == 1 &&
            lexical_has(member->source, member->parameter_list, class->name) && has_run(cause, member)) {
            keep(cause, member->source, member->whole);
        }
    }
}

void trace_context(Cause *cause) {
    if (!cause->roots.count || cause->failure->phase != PHASE_HOST) {
        return;
    }
    for (size_t i = 0, end = cause->evaluations.count; i < end; i++) {
        const Evaluation *evaluation = cause->evaluations.items[i];
        if (!evaluation->is_bystander) {
            keep_falls(cause, definition_code(&evaluation->definition));
        }
    }
    array_each (value, &cause->values) {
        if (may_be_unset(cause, *value)) {
            keep_setters(cause, *value);
        }
    }
    array_each (root, &cause->roots) {
        if (root->role == ROOT_HISTORY) {
            keep_copying(cause, root->code);
        }
    }
    if (has_piled_up(cause)) {
        keep_piling_up(cause);
    }
}
