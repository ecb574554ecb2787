#include "analysis/graph/formulas.h"

#include "program/lexical.h"

enum { MOST_TOKENS = 80 };

static bool is_plain_number(const Type *type) {
    return type_is_number(type) && !type->is_reference;
}

static bool is_self_contained(const DeclGraph *graph, const Decl *function) {
    Uses uses = graph_uses_in(graph, function->source, function->body);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        bool is_own = named->parent == function && !decl_is(named, DECL_IS_STATIC);
        if (decl_is_function(named) ||
            (decl_is_variable(named) && !is_own && !(named->kind == DECL_GLOBAL && named->type->is_const))) {
            return false;
        }
    }
    return true;
}

bool decl_is_short_function(const Decl *decl) {
    return decl_is_function(decl) && lexical_count(decl->source, decl->body) <= MOST_TOKENS;
}

bool decl_is_formula(const DeclGraph *graph, const Decl *function) {
    if (!function || function->kind != DECL_FUNCTION || !function->body_code ||
        !is_plain_number(function->type) || decl_is(function, DECL_IS_TEMPLATE | DECL_FROM_MACRO) ||
        !decl_is_short_function(function)) {
        return false;
    }
    bool chooses = false, has_only_numbers = function->parameters.count > 0;
    array_each (parameter, &function->parameters) {
        has_only_numbers &= is_plain_number((*parameter)->type);
    }
    Codes codes = graph_codes_in(graph, function->source, function->body);
    array_each (slot, &codes) {
        const Code *code = *slot;
        chooses |= code->kind == CODE_IF || code->kind == CODE_LOOP || code->kind == CODE_SWITCH;
        has_only_numbers &= code->type->kind != TYPE_POINTER && code->type->kind != TYPE_CLASS;
        has_only_numbers &= code->kind != CODE_CALL || is_plain_number(code->type);
    }
    return chooses && has_only_numbers && is_self_contained(graph, function);
}
