/* A type that cannot hold its values, and a copy where the original was meant. */
#include "analysis/cause/terms.h"
#include "analysis/repair/slips.h"
#include "base/pattern.h"
#include "program/lexical.h"

/* What is given to a variable, by its initialiser and by assignments. */
typedef struct GivenValues {
    bool has_float, has_wide, has_difference, has_product, is_summed;
} GivenValues;

static void note_value(GivenValues *given, const Code *value) {
    given->has_float |= value->type->kind == TYPE_FLOAT;
    given->has_wide |= value->type->canonical && strstr(value->type->canonical, "long");
    given->has_difference |= lexical_has(value->source, value->span, "-");
    given->has_product |= lexical_has(value->source, value->span, "* <<");
}

static const Code *initializer_of(const DeclGraph *graph, const Decl *variable) {
    Codes codes = graph_codes_in(graph, variable->source, variable->initializer);
    return codes.count ? codes.items[0] : NULL;
}

static GivenValues given_values(const DeclGraph *graph, const Decl *variable) {
    GivenValues given = {0};
    if (initializer_of(graph, variable)) {
        note_value(&given, initializer_of(graph, variable));
    }
    array_each (use, &variable->uses) {
        const Code *name = (*use)->code, *assignment = name ? name->parent : NULL;
        if (assignment && assignment->kind == CODE_ASSIGNMENT && assignment->children.count == 2 &&
            assignment->children.items[0] == name && assignment->role != ROLE_HEADER) {
            note_value(&given, assignment->children.items[1]);
            given.is_summed |= lexical_is(name->source, code_operator(assignment), "+= *=");
        }
    }
    return given;
}

static void add(Tweaks *tweaks, const Decl *variable, Span span, const char *text, Likelihood likelihood) {
    tweaks_add(tweaks, &(Code){.source = variable->source, .owner = variable}, span, text, likelihood)->code =
        NULL;
}

static void change_type(Tweaks *tweaks, const Decl *variable, const char *type, Likelihood likelihood) {
    bool says_const = lexical_has(variable->source, variable->type_span, "const");
    add(tweaks, variable, variable->type_span,
        arena_format(&tweaks->arena, "%s%s", says_const ? "const " : "", type), likelihood);
}

/* A sum or product that overflows has to be worked out in the wider type too. */
static void widen_with_arithmetic(Tweaks *tweaks, const Decl *variable, const char *type) {
    const Code *value = initializer_of(tweaks->graph, variable);
    if (!code_has_operator(value, "+ * <<") || value->constant || value->type->kind != TYPE_INTEGER ||
        !span_is_empty(variable->group)) {
        return;
    }
    const Source *source = variable->source;
    Span between = {variable->type_span.end, value->span.start};
    bool is_index = lexical_has(source, value->span, "threadIdx blockIdx");
    add(tweaks, variable, (Span){variable->type_span.start, value->span.start},
        arena_format(&tweaks->arena, "%s%.*s(%s)", type, (int)(between.end - between.start),
                     source->text + between.start, type),
        decl_is_written_to(variable) && !is_index ? SLIP_KNOWN : SLIP_FAR_FETCHED);
}

static void widen(Tweaks *tweaks, const Decl *variable) {
    const char *type = variable->type->canonical;
    GivenValues given = given_values(tweaks->graph, variable);
    bool is_unsigned = string_starts(type, "unsigned"), is_wide = strstr(type, "long");
    if (given.has_float) {
        change_type(tweaks, variable, "float", SLIP_COMMON);
    }
    if (pattern_search("char|short", type, NULL)) {
        change_type(tweaks, variable, "int", SLIP_COMMON);
    } else if (!is_wide && (given.has_wide || given.is_summed || given.has_product)) {
        change_type(tweaks, variable, is_unsigned ? "unsigned long long" : "long long",
                    given.has_wide    ? SLIP_COMMON
                    : given.is_summed ? SLIP_KNOWN
                                      : SLIP_FAR_FETCHED);
    }
    if (!is_wide) {
        widen_with_arithmetic(tweaks, variable, is_unsigned ? "unsigned long long" : "long long");
    }
    if (is_unsigned && given.has_difference) {
        change_type(tweaks, variable, is_wide ? "long long" : "int", SLIP_KNOWN);
    } else if (string_equal(type, "char")) {
        change_type(tweaks, variable, "unsigned char", SLIP_COMMON);
    }
}

/* An element, a field or what a pointer points to, also where a class is constructed from it. */
static bool is_copy_of_memory(const Code *value) {
    while (value && value->kind == CODE_CONSTRUCTION && value->children.count == 1) {
        value = value->children.items[0];
    }
    return value && (code_container(value) || (value->kind == CODE_MEMBER && value->target)) &&
           !value->type->is_const;
}

void slips_of_declaration(Tweaks *tweaks, const Decl *variable) {
    const Type *type = variable->type;
    if (span_is_empty(variable->type_span) || span_is_empty(variable->name_span) || type->is_reference ||
        decl_is(variable, DECL_FROM_MACRO)) {
        return;
    }
    bool is_local = variable->kind == DECL_LOCAL;
    if (is_local && type->kind == TYPE_INTEGER && type->canonical && !type_is_handle(type)) {
        widen(tweaks, variable);
    }
    bool may_refer = is_local ? is_copy_of_memory(initializer_of(tweaks->graph, variable))
                              : !decl_is(decl_function(variable), DECL_IS_KERNEL);
    if (may_refer && !type->is_const && type->kind != TYPE_ARRAY && decl_is_written_to(variable)) {
        add(tweaks, variable, variable->name_span, arena_format(&tweaks->arena, "&%s", variable->name),
            type->kind == TYPE_CLASS ? SLIP_COMMON : SLIP_KNOWN);
    }
}
