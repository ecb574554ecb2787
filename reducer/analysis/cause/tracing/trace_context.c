/* Some mistakes compute nothing of the bad value: a setter that never ran, a case that falls into the next, a
 * change that came too late, a move that leaves its source alone. This adds the text that shows why the run
 * took its way. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

/* A call that was meant for the method may go to one of its name in a base class. */
static void keep_namesakes(Cause *cause, const Decl *method) {
    const Decl *class = method->kind == DECL_METHOD && method->scope ? method->scope->entity : NULL;
    for (size_t i = 0; class && i < class->base_classes.count; i++) {
        array_each (member, &class->base_classes.items[i]->children) {
            if (decl_is_function(*member) && string_equal((*member)->name, method->name)) {
                context_keep_head(cause, *member);
                context_keep_calls_of(cause, *member);
                array_each (base, &class->bases) {
                    context_keep(cause, class->source, *base);
                }
            }
        }
    }
}

/* A virtual method has given its own result. One of its name in an heir may have been meant to override it.
 */
static void keep_hiders(Cause *cause, const Code *call, const Decl *method) {
    array_each (slot, &cause->graph->decls) {
        const Decl *other = *slot,
                   *class = other->kind == DECL_METHOD && other->scope ? other->scope->entity : NULL;
        if (class && string_equal(other->name, method->name) && !other->entity->overrides.count &&
            method->scope && decls_have(&class->base_classes, method->scope->entity)) {
            context_keep(cause, other->source, other->whole);
            context_keep_head(cause, method);
            context_keep_code(cause, call);
            array_each (base, &class->bases) {
                context_keep(cause, class->source, *base);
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
            context_keep_code(cause, callee->children.items[0]);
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
        trace_test_around(cause, definition_code(setter));
        context_keep_guarded(cause, definition_code(setter));
        if (setter->function && setter->function != decl_function(cause->roots.items[0].code->owner)) {
            context_keep_head(cause, setter->function);
            context_keep_calls_of(cause, setter->function);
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
    context_keep(cause, label->source,
                 (Span){label->span.start, (*array_last(&label->children))->span.start});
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
    context_keep(cause, choice->source, (Span){choice->span.start, section->parent->span.start});
    keep_label(cause, labels[0]);
    keep_label(cause, labels[1]);
    context_keep_code(cause, last_statement_of(before));
    return true;
}

/* Without the fall, the variable would have kept what these gave it. */
static void keep_overwritten(Cause *cause, const Code *assignment) {
    TermDefinitions definitions = definitions_of(cause->graph, assignment->children.items[0]);
    array_each (other, &definitions) {
        if (other->is_initial) {
            context_keep(cause, other->source, other->text);
        } else if (other->site != assignment && recording_count(&cause->recording, other->site)) {
            context_keep_code(cause, other->site);
            if (other->function && other->function != decl_function(assignment->owner)) {
                context_keep_calls_of(cause, other->function);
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
            context_keep(cause, member->source, member->whole);
        }
    }
}

/* They make the memory that the object should have had. */
static void keep_constructors_in(Cause *cause, const Code *statement) {
    Uses uses = graph_uses_in(cause->graph, statement->source, statement->span);
    array_each (use, &uses) {
        if ((*use)->target->kind == DECL_CONSTRUCTOR) {
            array_each (initializer, &(*use)->target->member_initializers) {
                context_keep(cause, (*use)->target->source, *initializer);
            }
        }
    }
}

/* A constructor sets another object, and a term that is read again may be of any. */
static void keep_changes_after(Cause *cause, const Code *term, const Sample *read) {
    TermDefinitions changes = definitions_of(cause->graph, term_receiver(term));
    array_each (change, &changes) {
        const Sample *made = recording_until(&cause->recording, change->site, END_OF_RUN);
        if (made && made->time > read->time && change->function &&
            change->function->kind != DECL_CONSTRUCTOR && change->variable->kind <= DECL_FIELD) {
            trace_tests_of_change(cause, change);
            context_keep_guarded(cause, change->site);
            keep_constructors_in(cause, change->site);
            context_keep_calls_of(cause, change->function);
            context_keep_calls_of(cause, decl_function(term->owner));
        }
    }
    array_free(&changes);
}

/* A null pointer was taken from an object that got its memory only later. */
static void keep_late_changes(Cause *cause) {
    array_each (slot, &cause->values) {
        const TracedValue *value = *slot;
        const Sample *read = recording_until(&cause->recording, value->term, END_OF_RUN);
        if (!value->is_bystander && read && string_equal(read->value, "0x0")) {
            keep_changes_after(cause, value->term, read);
        }
    }
}

void trace_context(Cause *cause) {
    if (!cause->roots.count ||
        (cause->failure->phase != PHASE_HOST && cause->failure->phase != PHASE_KERNEL)) {
        return;
    }
    for (size_t i = 0, end = cause->evaluations.count; i < end; i++) {
        const Evaluation *evaluation = cause->evaluations.items[i];
        if (!evaluation->is_bystander) {
            keep_falls(cause, definition_code(&evaluation->definition));
        }
    }
    for (size_t i = 0, end = cause->values.count; i < end; i++) {
        if (may_be_unset(cause, cause->values.items[i])) {
            keep_setters(cause, cause->values.items[i]);
        }
    }
    array_each (value, &cause->values) {
        if (!(*value)->is_bystander && (*value)->variable && decl_is((*value)->variable, DECL_IS_VIRTUAL)) {
            keep_hiders(cause, (*value)->term, (*value)->variable);
        }
    }
    array_each (root, &cause->roots) {
        if (root->role == ROOT_HISTORY) {
            keep_copying(cause, root->code);
        }
    }
    keep_late_changes(cause);
    trace_reuse(cause);
    trace_pins(cause);
}
