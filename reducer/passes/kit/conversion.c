#include "passes/kit/conversion.h"

#include <limits.h>

#include "passes/kit/meaning.h"

static bool is_number(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOAT;
}

/* Whether the context converts what stands there to a type of its own. */
static bool has_declared_type(const Code *place) {
    const Code *around = place->parent;
    if (place->role == ROLE_ARGUMENT) {
        const char *callee = around && around->name ? around->name : "";
        return !string_ends(callee, "printf") && !spelling_among(callee, strlen(callee), "min max") &&
               !(around && around->target && decl_is(around->target, DECL_IS_TEMPLATE | DECL_IS_VARIADIC));
    }
    if (place->role == ROLE_INITIALIZER) {
        return place->owner && !lexical_has(place->source, place->owner->type_span, "auto");
    }
    return place->role == ROLE_CONFIGURATION ||
           (around && (around->kind == CODE_RETURN || around->kind == CODE_LIST ||
                       lexical_is(place->source, lexical_index(place->source, place->span.start) - 1, "=")));
}

static bool context_converts(const Type *own, const Type *type, const Code *place) {
    if (!place || !has_declared_type(place) || (type->kind == TYPE_CLASS && type->declared.path)) {
        return false;
    }
    bool widens = string_equal(own->canonical, "int") && type->kind == TYPE_INTEGER &&
                  strstr(type->canonical, "long") && place->converted->kind == TYPE_INTEGER;
    return widens || string_equal(place->converted->canonical, type->canonical) ||
           (place->role == ROLE_CONFIGURATION && own->kind == TYPE_INTEGER) ||
           (type->kind == TYPE_POINTER && place->converted->kind == TYPE_POINTER);
}

bool conversion_is_needless(const Code *value, const Type *type, const Code *place) {
    const Type *own = value->type;
    /* Bare braces have no type of their own, also where they call a constructor. */
    if (value->kind == CODE_LIST || value->source->text[value->span.start] == '{') {
        return false;
    }
    bool points = (own->kind == TYPE_POINTER && strchr(own->canonical, '*')) || own->kind == TYPE_ARRAY;
    return string_equal(own->canonical, type->canonical) || type->kind == TYPE_DEPENDENT ||
           (type->kind == TYPE_POINTER && points) || (type->is_reference && !type->is_const) ||
           context_converts(own, type, place);
}

static bool holds(const Type *type, long long number) {
    bool is_unsigned = string_starts(type->canonical, "unsigned");
    if (strstr(type->canonical, "long")) {
        return !is_unsigned || number >= 0;
    }
    if (string_ends(type->canonical, "int")) {
        return is_unsigned ? number >= 0 && number <= UINT_MAX : number > INT_MIN && number <= INT_MAX;
    }
    return number >= 0 && number <= SCHAR_MAX;
}

const char *conversion_literal(const Code *value, const Type *type, const Code *place, Arena *arena) {
    const char *digits = value->constant;
    if (!digits || !is_number(type)) {
        return NULL;
    }
    if (value->type->kind == TYPE_FLOAT) {
        return string_equal(value->type->canonical, type->canonical) ? digits : NULL;
    }
    if (type->kind == TYPE_BOOL) {
        return string_equal(digits, "0") ? "false" : "true";
    }
    if (type->kind == TYPE_INTEGER && !holds(type, strtoll(digits, NULL, 10))) {
        return NULL;
    }
    /* A type's zero is "0" and its suffix. */
    bool needs_suffix = type->kind == TYPE_FLOAT || !place || !has_declared_type(place);
    bool has_suffix = type->zero && type->zero[0] == '0';
    return arena_format(arena, "%s%s", digits, needs_suffix && has_suffix ? type->zero + 1 : "");
}

bool conversion_is_possible(const Code *value, const Type *type, const Code *place) {
    return conversion_is_needless(value, type, place) || (is_number(type) && is_number(value->type));
}

void conversion_write(Rewrite *rewrite, const Code *value, const Type *type, const Code *place) {
    const char *literal = conversion_literal(value, type, place, &rewrite->arena);
    bool is_needless = conversion_is_needless(value, type, place);
    if (literal && !(is_needless && value->kind == CODE_LITERAL)) {
        rewrite_write(rewrite, literal);
    } else if (is_needless) {
        rewrite_operand(rewrite, value->source, value->span);
    } else {
        bool is_word = !strchr(type->canonical, ' ');
        rewrite_write(rewrite, arena_format(&rewrite->arena, is_word ? "%s(" : "(%s)(", type->canonical));
        rewrite_copy(rewrite, value->source, value->span);
        rewrite_write(rewrite, ")");
    }
}
