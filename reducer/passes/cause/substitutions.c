#include "passes/cause/substitutions.h"

#include <ctype.h>

#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

/* The declarations that one statement may bring along. Beyond that, its recorded value says more. */
enum { TOKENS_FOR_A_STATEMENT = 300 };

static bool is_sized_variable(const DeclGraph *graph, const Code *code) {
    const Code *size = code->parent;
    if (!size || !lexical_is(size->source, lexical_index(size->source, size->span.start), "sizeof") ||
        size->children.count != 1 || code->span.start == size->span.start) {
        return false;
    }
    Uses uses = graph_uses_in(graph, code->source, code->span);
    array_each (use, &uses) {
        if (decl_is_variable((*use)->target)) {
            return true;
        }
    }
    return false;
}

bool code_needs_its_class(const Code *code) {
    const Decl *named =
        code->kind == CODE_NAME && lexical_count(code->source, code->span) == 1 ? code->target : NULL;
    const Decl *scope = named ? named->scope : NULL;
    scope = scope && scope->kind == DECL_ENUM ? scope->scope : scope;
    return scope && scope->kind == DECL_CLASS && !decl_is_variable(named);
}

static bool can_compute(const Cause *cause, const TracedValue *value, unsigned depth);

bool value_is_pointer(const TracedValue *value) {
    return value->term->type->kind == TYPE_POINTER || (value->number && string_starts(value->number, "0x"));
}

/* An argument that points into unknown memory needs only some memory, and none of its offsets. */
static const TracedValue *unknown_pointer_in(const Cause *cause, const Evaluation *call,
                                             const Code *argument) {
    for (size_t i = 0; call->root && argument->parent == call->root->code &&
                       argument->type->kind == TYPE_POINTER && i < call->terms.count;
         i++) {
        const TracedValue *value = call->values.items[i];
        if (span_contains(argument->span, call->terms.items[i]->span) && value_is_pointer(value) &&
            !term_is_output(argument) && !can_compute(cause, value, 0)) {
            return value;
        }
    }
    return NULL;
}

Substitutions substitutions_of(const Cause *cause, const Evaluation *evaluation) {
    Substitutions list = {0};
    Codes codes = graph_codes_in(cause->graph, evaluation->definition.source, evaluation->definition.text);
    size_t next = 0;
    array_each (slot, &codes) {
        const Code *code = *slot;
        if (list.count && code->span.start < array_last(&list)->span.end) {
            continue;
        }
        while (next < evaluation->terms.count &&
               evaluation->terms.items[next]->span.start < code->span.start) {
            next++;
        }
        if (unknown_pointer_in(cause, evaluation, code)) {
            array_push(&list, {code->span, unknown_pointer_in(cause, evaluation, code), code});
        } else if (next < evaluation->terms.count && evaluation->terms.items[next] == code) {
            const Code *place = term_is_output(code) && code_addressed(code) ? code_addressed(code) : code;
            array_push(&list, {code_expression_span(place), evaluation->values.items[next++], code});
        } else if (is_sized_variable(cause->graph, code) || code_is_kernel_argument(code) ||
                   code_needs_its_class(code)) {
            array_push(&list, {code->span, NULL, code});
        }
    }
    return list;
}

void substitutions_find_needs(const Cause *cause, const Evaluation *evaluation, TextNeeds *needs) {
    Substitutions list = substitutions_of(cause, evaluation);
    Span rest = evaluation->definition.text;
    needs->ran_in = evaluation_instance(cause, evaluation);
    array_each (part, &list) {
        needs_add_text(needs, evaluation->definition.source, (Span){rest.start, part->span.start});
        if (!part->value && code_needs_its_class(part->code)) {
            needs_add_decl(needs, part->code->target);
        } else if (!part->value && !code_is_kernel_argument(part->code)) {
            needs->is_unmet |= part->code->type->kind == TYPE_DEPENDENT;
            needs_add_type(needs, part->code->type, part->code->type->canonical, NULL);
        }
        rest.start = part->span.end;
    }
    needs_add_text(needs, evaluation->definition.source, rest);
    needs->is_unmet |= lexical_has(evaluation->definition.source, rest, "this");
    needs->ran_in = NULL;
    array_free(&list);
}

/* The "Ms" of `durationMs`, and the "kib_" of `size_kib_`. */
static const char *last_word(const char *name) {
    const char *word = name;
    for (const char *at = name; *at && at[1]; at++) {
        bool ends = *at == '_' ? at[1] != '_' : islower((unsigned char)*at) && isupper((unsigned char)at[1]);
        word = ends ? at + 1 : word;
    }
    return word;
}

/* The start of a chain of copies under several names. One copy alone may be the mistake, and so may a chain
 * whose ends differ in their last word, which is where a name has its unit. May be NULL. */
static const TracedValue *start_of_chain(const TracedValue *value) {
    const TracedValue *start = NULL, *link = value;
    for (unsigned hops = 0, names = 0; value->variable && hops < MOST_LINKS && marks_bare_copy(link);
         hops++) {
        names += !marks_plain_copy(link);
        link = marks_bare_copy(link);
        if (names > 1 && link->variable &&
            same_name(last_word(value->variable->name), last_word(link->variable->name))) {
            start = link;
        }
    }
    return start;
}

const TracedValue *value_without_copies(const TracedValue *value) {
    /* A parameter of a recursive function may be a copy of itself. */
    for (unsigned hops = 0; hops < MOST_LINKS; hops++) {
        const TracedValue *from = marks_plain_copy(value) ? marks_plain_copy(value) : start_of_chain(value);
        if (!from) {
            break;
        }
        value = from;
    }
    return value;
}

static bool can_write(const Cause *cause, const Evaluation *evaluation, const TracedValue *target,
                      unsigned depth) {
    TextNeeds needs = {.graph = cause->graph, .cause = cause, .most_tokens = TOKENS_FOR_A_STATEMENT};
    substitutions_find_needs(cause, evaluation, &needs);
    bool is_possible = !needs.is_unmet && depth < MOST_LINKS / 8;
    needs_free(&needs);
    for (size_t i = 0; is_possible && i < evaluation->values.count; i++) {
        const TracedValue *value = evaluation->values.items[i];
        is_possible =
            value == target || term_is_output(evaluation->terms.items[i]) ||
            (value_is_pointer(value) ? !target || !value_is_pointer(target) : value->number != NULL) ||
            can_compute(cause, value, depth + 1);
    }
    return is_possible;
}

/* Whether the pointer is worked out from an allocation that the run has shown to be a good one. */
static bool is_offset_into_bystander(const TracedValue *value, bool has_offset, unsigned depth) {
    array_each (update, &value->updates) {
        if ((*update)->definition.kind == DEFINED_BY_CUDA_CALL) {
            return (has_offset || value->updates.count > 1) && (*update)->is_bystander;
        }
    }
    const Evaluation *definition = value->definition;
    has_offset |= value->updates.count || (definition && definition->terms.count > 1);
    for (size_t i = 0; definition && depth < MOST_LINKS / 8 && i < definition->values.count; i++) {
        if (value_is_pointer(definition->values.items[i])) {
            return is_offset_into_bystander(definition->values.items[i], has_offset, depth + 1);
        }
    }
    return false;
}

/* Where the run has named no allocation, any offset may be the mistake. */
static bool knows_bad_pointer(const Cause *cause) {
    array_each (root, &cause->roots) {
        if (root->role == ROOT_ALLOCATION) {
            return true;
        }
    }
    return false;
}

/* Then the offset is the mistake, though the allocation is good. */
static bool has_suspect_start(const Cause *cause) {
    array_each (value, &cause->values) {
        if (!(*value)->is_bystander && cause_suspects_alignment(cause, (*value)->number)) {
            return true;
        }
    }
    return false;
}

/* Whether the pointer is what a call of CUDA gave, under whichever name. */
static bool comes_from_cuda(const TracedValue *value, unsigned depth) {
    bool comes = value->base != NULL;
    array_each (update, &value->updates) {
        comes |= (*update)->definition.kind == DEFINED_BY_CUDA_CALL;
    }
    for (size_t i = 0; value->definition && depth < MOST_LINKS / 8 && i < value->definition->values.count;
         i++) {
        const TracedValue *from = value->definition->values.items[i];
        comes |= value_is_pointer(from) && comes_from_cuda(from, depth + 1);
    }
    return comes;
}

/* As a byte of a file: fresh memory in that pointer's place would not hold it. */
static bool is_read_from_lost_memory(const TracedValue *value) {
    bool is = false;
    for (size_t i = 0; value->number && value->definition && i < value->definition->values.count; i++) {
        const TracedValue *from = value->definition->values.items[i];
        is |= value_is_pointer(from) && from->is_beyond && !same_number(from->number, "0");
    }
    return is && type_is_number(value->term->type);
}

static bool can_compute(const Cause *cause, const TracedValue *value, unsigned depth) {
    const Type *type = value->term->type;
    if (is_read_from_lost_memory(value)) {
        return false;
    }
    if (value->is_bystander && type->kind == TYPE_POINTER && value->definition &&
        !comes_from_cuda(value, 0) && !same_number(value->number, "0")) {
        return false;
    }
    if (value_is_pointer(value) && knows_bad_pointer(cause) && is_offset_into_bystander(value, false, 0) &&
        !has_suspect_start(cause)) {
        return false;
    }
    bool is_projects_object = type->kind == TYPE_CLASS && type->declared.path;
    bool is_possible = !is_projects_object &&
                       (!value->is_beyond || (value->is_bystander && type_is_object(type))) &&
                       (!value->definition || can_write(cause, value->definition, value, depth));
    array_each (update, &value->updates) {
        is_possible = is_possible && can_write(cause, *update, value, depth);
    }
    return is_possible;
}

bool value_can_be_computed(const Cause *cause, const TracedValue *value) {
    return can_compute(cause, value, 0);
}
