/* Widens a declaration to all of its text, then splits that into header, type, name, parameters and so on. */
#include "analysis/graph/shape.h"

#include "program/lexical.h"

static const char specifiers[] =
    "static inline extern virtual explicit friend constexpr consteval constinit typedef mutable thread_local "
    "register __global__ __device__ __host__ __shared__ __constant__ __managed__ __noinline__ __inline__ "
    "__forceinline__ __extension__";
static const char attributes[] =
    "__attribute__ __launch_bounds__ __align__ alignas __declspec __maxnreg__ __cluster_dims__";

/* The index after the specifier or attribute that starts here; `index` if there is none. */
static size_t skip_specifier(const Source *source, size_t index) {
    const Token *next = lexical_token(source, index + 1);
    if (lexical_is(source, index, specifiers)) {
        return index + 1 + (next && next->kind == TOKEN_STRING);
    }
    if (lexical_is(source, index, attributes)) {
        return lexical_skip(source, index + 1);
    }
    return lexical_is(source, index, "[") && lexical_is(source, index + 1, "[") ? lexical_skip(source, index)
                                                                                : index;
}

/* An export macro that expands to nothing, on the declaration's own line. */
static bool is_decoration(const Source *source, size_t index) {
    static const char keywords[] = "else do";
    return lexical_is_word(source, index) && !lexical_token(source, index + 1)->starts_line &&
           !lexical_is(source, index, keywords);
}

static size_t widen_start(const Source *source, size_t first, bool is_local) {
    while (first > 0 && !lexical_token(source, first - 1)->in_directive) {
        size_t before = first - 1;
        /* clang starts a member template that is defined outside its class at the last of its headers. */
        if (lexical_is(source, first, "template") &&
            lexical_is(source, lexical_opening(source, before) - 1, "template")) {
            first = lexical_opening(source, before) - 1;
            continue;
        }
        if (lexical_is(source, before, "]")) {
            before = lexical_opening(source, before);
        } else if (lexical_is(source, before, ")")) {
            before = lexical_opening(source, before) - 1;
        } else if (lexical_token(source, before)->kind == TOKEN_STRING) {
            before--;
        }
        if (skip_specifier(source, before) != first &&
            (is_local || before + 1 != first || !is_decoration(source, before))) {
            break;
        }
        first = before;
    }
    return first;
}

/* The index of the semicolon or comma that ends the declarator, else `end`. */
static size_t find_terminator(const Source *source, size_t end) {
    static const char strangers[] = ") } { : #";
    for (size_t at = end; lexical_token(source, at) && !lexical_is(source, at, strangers);
         at = lexical_skip(source, at)) {
        if (lexical_is(source, at, ";") || lexical_is(source, at, ",")) {
            return at;
        }
    }
    return end;
}

/* clang ends `int a(1)` with the 1. */
static size_t past_initializer(const Decl *decl, size_t end) {
    size_t open = lexical_index(decl->source, decl->name_span.start) + 1;
    bool is_open = decl_is_variable(decl) && *decl->name && open < end &&
                   lexical_is(decl->source, open, "(") && lexical_closing(decl->source, open) == end;
    return end + is_open;
}

static bool takes_semicolon(const Decl *decl) {
    switch (decl->kind) {
    case DECL_NAMESPACE:
    case DECL_LINKAGE:
    case DECL_ENUMERATOR:
    case DECL_PARAMETER:
    case DECL_TEMPLATE_PARAMETER:
        return false;
    default:
        return true;
    }
}

/* Where angle brackets cannot be comparisons. */
static size_t skip_in_type(const Source *source, size_t index) {
    return lexical_is(source, index, "<") ? lexical_skip_angles(source, index) : lexical_skip(source, index);
}

static Spans split_list(const Source *source, size_t first, size_t end) {
    Spans items = {0};
    for (size_t at = first; at < end; first = ++at) {
        while (at < end && !lexical_is(source, at, ",")) {
            at = skip_in_type(source, at);
        }
        if (at <= end && at > first) {
            array_push(&items, lexical_span(source, first, at));
        }
    }
    return items;
}

/* The items after the first colon. */
static Spans list_after_colon(const Source *source, size_t first, size_t end) {
    while (first < end && !lexical_is(source, first, ":")) {
        first = skip_in_type(source, first);
    }
    return split_list(source, first + 1, end);
}

static size_t qualifier_start(const Source *source, size_t first, size_t name) {
    while (name >= first + 2 && lexical_is(source, name - 1, "::")) {
        size_t before = name - 2;
        if (!lexical_is_word(source, before)) {
            before = lexical_opening(source, before) - 1;
        }
        if (before < first || !lexical_is_word(source, before)) {
            break;
        }
        name = before;
    }
    return name;
}

static Span type_between(const Source *source, size_t first, size_t end) {
    size_t start = end, stop = end;
    for (size_t at = first; at < end;) {
        size_t after = skip_specifier(source, at);
        if (after == at) {
            start = start < at ? start : at;
            stop = after = at + 1;
        }
        at = after;
    }
    return lexical_span(source, start, stop);
}

static void shape_function(Decl *decl, const Source *source, size_t name, size_t end) {
    size_t at = name + 1 + lexical_is(source, name, "~");
    if (lexical_is(source, name, "operator")) {
        for (at++; at < end && !lexical_is(source, at, "(");) {
            at++;
        }
    }
    decl->name_span = lexical_span(source, name, at);
    at = lexical_is(source, at, "<") ? lexical_skip_angles(source, at) : at;
    if (!lexical_is(source, at, "(") || lexical_skip(source, at) > end) {
        return;
    }
    decl->parameter_list = lexical_span(source, at, lexical_skip(source, at));
    size_t body = lexical_index(source, decl->body.start);
    if (decl->kind == DECL_CONSTRUCTOR && !span_is_empty(decl->body) && lexical_is(source, body, "{")) {
        decl->member_initializers = list_after_colon(source, at, body);
    }
}

static void shape_variable(Decl *decl, const Source *source, size_t name, size_t end) {
    size_t at = name + (*decl->name != '\0');
    while (lexical_is(source, at, "[")) {
        at = lexical_skip(source, at);
    }
    if (!*decl->name || (!lexical_is(source, at, "(") && !lexical_is(source, at, "{"))) {
        while (at < end && !lexical_is(source, at, "=")) {
            at = lexical_skip(source, at);
        }
    }
    decl->initializer = lexical_span(source, at, end);
}

static void shape_scope(Decl *decl, const Source *source, size_t name, size_t end) {
    if (lexical_is(source, end - 1, "}")) {
        size_t open = lexical_opening(source, end - 1);
        decl->body = lexical_span(source, open, end);
        if (decl->kind == DECL_CLASS) {
            decl->bases = list_after_colon(source, name, open);
        }
    }
}

static void shape_parts(Decl *decl, const Source *source, size_t first, size_t end) {
    size_t name = lexical_index(source, decl->name_span.start), at = first;
    while (lexical_is(source, at, "template") && lexical_is(source, at + 1, "<")) {
        at = lexical_skip_angles(source, at + 1);
    }
    if (name < first || name > end || at > end) {
        return;
    }
    decl->template_header = lexical_span(source, first, at);
    if (*decl->name) {
        decl->name_span = lexical_span(source, name, name + 1);
    }
    size_t qualifier = qualifier_start(source, at, name);
    decl->qualifier = lexical_span(source, qualifier, name);
    if (decl_is_function(decl)) {
        decl->type_span = type_between(source, at, qualifier);
        shape_function(decl, source, name, end);
    } else if (decl->kind == DECL_ALIAS && lexical_is(source, name + 1, "=")) {
        decl->type_span = lexical_span(source, name + 2, end);
    } else if (decl->kind < DECL_ENUMERATOR) {
        shape_scope(decl, source, name, end);
    } else if (decl->kind != DECL_OTHER) {
        decl->type_span = type_between(source, at, qualifier);
        shape_variable(decl, source, name, end);
    }
}

bool shape_complete(Decl *decl) {
    const Source *source = decl->source;
    size_t first = lexical_index(source, decl->whole.start), end = lexical_index(source, decl->whole.end);
    if (first >= end) {
        return false;
    }
    bool ends_itself = decl->kind == DECL_CLASS || decl->kind == DECL_ENUM || !span_is_empty(decl->body) ||
                       decl_is(decl, DECL_FROM_MACRO) || lexical_is(source, end - 1, ";");
    if (decl->kind == DECL_LOCAL && lexical_is(source, end - 1, ":")) {
        end--; /* the variable of a range-for */
    } else if (takes_semicolon(decl)) {
        first = widen_start(source, first, decl->kind == DECL_LOCAL);
        end = ends_itself ? end : find_terminator(source, past_initializer(decl, end));
    }
    if (!decl_is(decl, DECL_FROM_MACRO)) {
        shape_parts(decl, source, first, end);
    }
    decl->whole = lexical_span(source, first, end + (takes_semicolon(decl) && lexical_is(source, end, ";")));
    return takes_semicolon(decl) && !ends_itself && lexical_is(source, end, ",");
}
