#include "analysis/cause/inputs.h"

#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

static bool is_argument_list(const Type *type) {
    return pattern_search("\\A(const )?char \\*(const ?)?\\*", type->canonical, NULL);
}

/* Whether it names the `int` that stands before a function's list of arguments. */
static bool reads_argument_count(const DeclGraph *graph, const Code *code) {
    const Decl *function = decl_function(code->owner);
    for (size_t i = 1; function && i < function->parameters.count; i++) {
        const Decl *count = function->parameters.items[i - 1];
        Uses uses = count->type->kind == TYPE_INTEGER && is_argument_list(function->parameters.items[i]->type)
                        ? graph_uses_in(graph, code->source, code->span)
                        : (Uses){0};
        array_each (use, &uses) {
            if ((*use)->target == count) {
                return true;
            }
        }
    }
    return false;
}

static bool is_parser(const DeclGraph *graph, const Code *code) {
    bool parses = false;
    array_each (head, &code->children) {
        parses |= (code->kind == CODE_IF || code->kind == CODE_LOOP) && (*head)->role == ROLE_HEADER &&
                  reads_argument_count(graph, *head);
    }
    return parses;
}

static bool lies_in(const Codes *outer, const Code *code) {
    array_each (around, outer) {
        if ((*around)->source == code->source && span_contains((*around)->span, code->span)) {
            return true;
        }
    }
    return false;
}

Codes inputs_parsers(const DeclGraph *graph) {
    Codes parsers = {0};
    array_each (code, &graph->codes) {
        if ((*code)->role == ROLE_STATEMENT && is_parser(graph, *code) && !lies_in(&parsers, *code)) {
            array_push(&parsers, *code);
        }
    }
    return parsers;
}

bool inputs_is_in_parser(const DeclGraph *graph, const Code *code) {
    while (code && !(code->kind == CODE_LOOP && is_parser(graph, code))) {
        code = code->parent;
    }
    return code;
}

static bool names_local_of(const DeclGraph *graph, const Code *code, const Code *scope) {
    Uses uses = graph_uses_in(graph, code->source, code->span);
    array_each (use, &uses) {
        if ((*use)->target->source == scope->source && span_contains(scope->span, (*use)->target->whole)) {
            return true;
        }
    }
    return false;
}

Codes inputs_settings_of(const DeclGraph *graph, const Code *parser) {
    Codes settings = {0}, codes = graph_codes_in(graph, parser->source, parser->span);
    array_each (slot, &codes) {
        const Code *code = *slot;
        if (code->kind == CODE_ASSIGNMENT && code_is_statement(code) && type_is_number(code->type) &&
            code->children.count == 2 && !names_local_of(graph, code->children.items[0], parser)) {
            array_push(&settings, code);
        }
    }
    return settings;
}

static const Code *key_of(const Code *call) {
    array_each (argument, &call->arguments) {
        const Source *source = (*argument)->source;
        if (lexical_is_kind(source, lexical_index(source, (*argument)->span.start), TOKEN_STRING) &&
            !lexical_has(source, (*argument)->span, "+")) {
            return *argument;
        }
    }
    return NULL;
}

/* Whether another method of its class is given the same key, with a number that the program works out. */
static bool is_set_by_code(const Code *call, const Code *key) {
    const Decl *class = call->target && call->target->kind == DECL_METHOD ? call->target->scope : NULL;
    for (size_t i = 0; class && i < class->children.count; i++) {
        array_each (use, &class->children.items[i]->entity->uses) {
            const Code *other = use_call(*use),
                       *other_key = other && code_is_statement(other) ? key_of(other) : NULL;
            if (!other_key || !source_same_text(key->source, key->span, other_key->source, other_key->span)) {
                continue;
            }
            const Code *given = *array_last(&other->arguments);
            if (type_is_number(given->type) && !given->constant && given->kind != CODE_CALL) {
                return true;
            }
        }
    }
    return false;
}

bool inputs_is_lookup(const Code *call) {
    const Code *key = key_of(call);
    bool has_key = false, has_number = false;
    array_each (argument, &call->arguments) {
        const Code *given = *argument;
        has_key |= key && given == key;
        has_number |= given->type->kind == TYPE_INTEGER && !given->constant && !has_key;
        has_number &= !is_argument_list(given->type);
    }
    return has_key && !has_number && !type_is_object(call->type) && !is_set_by_code(call, key);
}

static bool may_write_through(const Code *argument) {
    const Type *type = argument->converted;
    return argument->is_place ||
           (type->kind == TYPE_POINTER && !type->points_to_const && !is_argument_list(type));
}

bool inputs_parses_number(const Code *code) {
    return code->kind == CODE_CALL && !code->target && code->name &&
           pattern_search("\\A(ato|sto|strto)", code->name, NULL);
}

static bool fetches(const DeclGraph *graph, const Code *code) {
    if (!type_is_number(code->type) || code->type->kind == TYPE_ENUM || code->constant ||
        code_is_statement(code) || code_runs_on_device(code) || !decl_function(code->owner)) {
        return false;
    }
    if (code->kind == CODE_OTHER_EXPRESSION && code->children.count == 3) {
        return reads_argument_count(graph, code->children.items[0]);
    }
    bool only_reads = code->kind == CODE_CALL;
    array_each (argument, &code->arguments) {
        only_reads &= !may_write_through(*argument);
    }
    return only_reads && (inputs_is_lookup(code) || inputs_parses_number(code));
}

Codes inputs_fetches(const DeclGraph *graph) {
    Codes found = {0}, parsers = inputs_parsers(graph);
    array_each (code, &graph->codes) {
        if (fetches(graph, *code) && !lies_in(&parsers, *code) && !lies_in(&found, *code)) {
            array_push(&found, *code);
        }
    }
    array_free(&parsers);
    return found;
}
