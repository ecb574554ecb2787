/* Traces what a check rejects. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

bool tracing_is_total(const Definition *definition, const Code *term) {
    bool accumulates =
        definition && definition->site &&
        (definition->kind == DEFINED_BY_UPDATE ||
         (definition->kind == DEFINED_OTHERWISE && definition->site->kind == CODE_OTHER_EXPRESSION) ||
         (definition->kind == DEFINED_BY_VALUE && !definition->is_initial &&
          definition->site->kind == CODE_ASSIGNMENT && !code_container(term)));
    for (const Code *around = accumulates ? definition->site : NULL; around; around = around->parent) {
        if (around->kind == CODE_LOOP &&
            !(around->source == term->source && span_contains(around->span, term->span))) {
            return definition->kind != DEFINED_BY_VALUE || definition->site->children.items[1]->constant ||
                   lexical_has(definition->source, definition->text, definition->variable->name);
        }
    }
    return false;
}

TracedValue *trace_total(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand) {
    TracedValue *value = tracing_add_value(cause, term, demand);
    cause->has_history = true;
    demand = tracing_demand_within(cause, chosen, term, demand);
    demand.target = value;
    Codes parts = roots_tests_around(cause->graph, chosen.definition->site);
    array_insert(&parts, 0, chosen.definition->site);
    array_each (code, &parts) {
        Definition part = {.kind = DEFINED_BY_UPDATE,
                           .source = (*code)->source,
                           .text = code_expression_span(*code),
                           .site = *code};
        if (!tracing_is_open(cause, &part) && cause->evaluations.count < MOST_EVALUATIONS) {
            tracing_evaluate(cause, &part, demand);
        }
    }
    array_free(&parts);
    return value;
}

/* The object of a method of the system, such as `list.size()`; else NULL. */
static const Code *asked_object(const Cause *cause, const Code *term) {
    const Code *callee = term->kind == CODE_CALL && term->children.count ? term->children.items[0] : NULL;
    return callee && callee->kind == CODE_MEMBER && callee->children.count &&
                   !code_meaning(cause->graph, term)
               ? code_bare(callee->children.items[0])
               : NULL;
}

/* What was known before the first write of the data is an input, such as an option, and no result. */
static bool precedes_writes(const Cause *cause, uint64_t time) {
    bool precedes = true, has_write = false;
    array_each (root, &cause->roots) {
        const Sample *first =
            root->role == ROOT_HISTORY ? recording_since(&cause->recording, root->code, 0) : NULL;
        has_write |= first != NULL;
        precedes &= !first || time < first->time;
    }
    return has_write && precedes;
}

TracedValue *trace_result(Cause *cause, const Definition *definition, const Code *term, Demand demand) {
    const Code *object = demand.compares ? asked_object(cause, term) : NULL;
    bool is_computed = cause->failure->guard == GUARD_KERNEL && definition &&
                       definition->kind != DEFINED_OTHERWISE && !tracing_reads_options(cause, definition);
    bool was_downloaded = false;
    array_each (precursor, &cause->failure->precursors) {
        was_downloaded |= precursor->kind == PRECURSOR_WRITE;
    }
    /* A download into a variable, or memcmp and its like. */
    bool is_opaque = definition
                         ? was_downloaded && definition->kind == DEFINED_OTHERWISE &&
                               !(definition->site && definition->site->role == ROLE_HEADER)
                         : (was_downloaded || cause->failure->guard == GUARD_KERNEL) &&
                               term->kind == CODE_CALL && term->arguments.count &&
                               !code_meaning(cause->graph, term) && !precedes_writes(cause, demand.time);
    /* No number can stand for what strstr or a lookup has found. */
    bool is_found =
        term->kind == CODE_CALL && term->type->kind == TYPE_POINTER && !code_meaning(cause->graph, term);
    if (!object && !is_computed && !is_opaque && !is_found && !code_container(term)) {
        return NULL;
    }
    cause->has_history = true;
    cause->is_unexplained |= is_computed || !was_downloaded;
    if (object && type_is_object(object->type) && ++demand.hops < MOST_HOPS) {
        trace_term(cause, object, demand);
    }
    return tracing_add_value(cause, term, demand);
}
