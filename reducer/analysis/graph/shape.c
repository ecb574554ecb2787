/* Widens a declaration to all of its text, then splits that into header, type, name, parameters and so on. */
#include "analysis/graph/shape.h"

#include "analysis/text/scan.h"

static const char *const specifiers[] = {
    "static",      "inline",       "extern",     "virtual",         "explicit",      "friend",
    "constexpr",   "consteval",    "constinit",  "typedef",         "mutable",       "thread_local",
    "register",    "__global__",   "__device__", "__host__",        "__shared__",    "__constant__",
    "__managed__", "__noinline__", "__inline__", "__forceinline__", "__extension__", NULL};
static const char *const attributes[] = {"__attribute__", "__launch_bounds__", "__align__",        "alignas",
                                         "__declspec",    "__maxnreg__",       "__cluster_dims__", NULL};

/* The index after the specifier or attribute that starts here; `index` if there is none. */
static size_t skip_specifier(Scan scan, size_t index) {
    const Token *next = scan_token(scan, index + 1);
    if (scan_among(scan, index, specifiers)) {
        return index + 1 + (next && next->kind == TOKEN_STRING);
    }
    if (scan_among(scan, index, attributes)) {
        return scan_skip(scan, index + 1);
    }
    return scan_is(scan, index, "[") && scan_is(scan, index + 1, "[") ? scan_skip(scan, index) : index;
}

/* An export macro that expands to nothing, on the declaration's own line. */
static bool is_decoration(Scan scan, size_t index) {
    static const char *const keywords[] = {"else", "do", NULL};
    return scan_is_word(scan, index) && !scan_token(scan, index + 1)->starts_line &&
           !scan_among(scan, index, keywords);
}

static size_t widen_start(Scan scan, size_t first, bool is_local) {
    while (first > 0 && !scan_token(scan, first - 1)->in_directive) {
        size_t before = first - 1;
        /* clang starts a member template that is defined outside its class at the last of its headers. */
        if (scan_is(scan, first, "template") && scan_is(scan, scan_opener(scan, before) - 1, "template")) {
            first = scan_opener(scan, before) - 1;
            continue;
        }
        if (scan_is(scan, before, "]")) {
            before = scan_opener(scan, before);
        } else if (scan_is(scan, before, ")")) {
            before = scan_opener(scan, before) - 1;
        } else if (scan_token(scan, before)->kind == TOKEN_STRING) {
            before--;
        }
        if (skip_specifier(scan, before) != first &&
            (is_local || before + 1 != first || !is_decoration(scan, before))) {
            break;
        }
        first = before;
    }
    return first;
}

/* The index of the semicolon or comma that ends the declarator, else `end`. */
static size_t find_terminator(Scan scan, size_t end) {
    static const char *const strangers[] = {")", "}", "{", ":", "#", NULL};
    for (size_t at = end; scan_token(scan, at) && !scan_among(scan, at, strangers);
         at = scan_skip(scan, at)) {
        if (scan_is(scan, at, ";") || scan_is(scan, at, ",")) {
            return at;
        }
    }
    return end;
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
static size_t skip_in_type(Scan scan, size_t index) {
    return scan_is(scan, index, "<") ? scan_skip_angles(scan, index) : scan_skip(scan, index);
}

static Spans split_list(Scan scan, size_t first, size_t end) {
    Spans items = {0};
    for (size_t at = first; at < end; first = ++at) {
        while (at < end && !scan_is(scan, at, ",")) {
            at = skip_in_type(scan, at);
        }
        if (at <= end && at > first) {
            array_push(&items, scan_span(scan, first, at));
        }
    }
    return items;
}

/* The items after the first colon. */
static Spans list_after_colon(Scan scan, size_t first, size_t end) {
    while (first < end && !scan_is(scan, first, ":")) {
        first = skip_in_type(scan, first);
    }
    return split_list(scan, first + 1, end);
}

static size_t qualifier_start(Scan scan, size_t first, size_t name) {
    while (name >= first + 2 && scan_is(scan, name - 1, "::")) {
        size_t before = name - 2;
        if (!scan_is_word(scan, before)) {
            before = scan_opener(scan, before) - 1;
        }
        if (before < first || !scan_is_word(scan, before)) {
            break;
        }
        name = before;
    }
    return name;
}

static Span type_between(Scan scan, size_t first, size_t end) {
    size_t start = end, stop = end;
    for (size_t at = first; at < end;) {
        size_t after = skip_specifier(scan, at);
        if (after == at) {
            start = start < at ? start : at;
            stop = after = at + 1;
        }
        at = after;
    }
    return scan_span(scan, start, stop);
}

static void shape_function(Decl *decl, Scan scan, size_t name, size_t end) {
    size_t at = name + 1 + scan_is(scan, name, "~");
    if (scan_is(scan, name, "operator")) {
        for (at++; at < end && !scan_is(scan, at, "(");) {
            at++;
        }
    }
    decl->name_span = scan_span(scan, name, at);
    at = scan_is(scan, at, "<") ? scan_skip_angles(scan, at) : at;
    if (!scan_is(scan, at, "(") || scan_skip(scan, at) > end) {
        return;
    }
    decl->parameter_list = scan_span(scan, at, scan_skip(scan, at));
    size_t body = scan_from(scan, decl->body.start);
    if (decl->kind == DECL_CONSTRUCTOR && !span_is_empty(decl->body) && scan_is(scan, body, "{")) {
        decl->member_initializers = list_after_colon(scan, at, body);
    }
}

static void shape_variable(Decl *decl, Scan scan, size_t name, size_t end) {
    size_t at = name + (*decl->name != '\0');
    while (scan_is(scan, at, "[")) {
        at = scan_skip(scan, at);
    }
    if (!*decl->name || (!scan_is(scan, at, "(") && !scan_is(scan, at, "{"))) {
        while (at < end && !scan_is(scan, at, "=")) {
            at = scan_skip(scan, at);
        }
    }
    decl->initializer = scan_span(scan, at, end);
}

static void shape_scope(Decl *decl, Scan scan, size_t name, size_t end) {
    if (scan_is(scan, end - 1, "}")) {
        size_t open = scan_opener(scan, end - 1);
        decl->body = scan_span(scan, open, end);
        if (decl->kind == DECL_CLASS) {
            decl->bases = list_after_colon(scan, name, open);
        }
    }
}

static void shape_parts(Decl *decl, Scan scan, size_t first, size_t end) {
    size_t name = scan_from(scan, decl->name_span.start), at = first;
    while (scan_is(scan, at, "template") && scan_is(scan, at + 1, "<")) {
        at = scan_skip_angles(scan, at + 1);
    }
    if (name < first || name > end || at > end) {
        return;
    }
    decl->template_header = scan_span(scan, first, at);
    if (*decl->name) {
        decl->name_span = scan_span(scan, name, name + 1);
    }
    size_t qualifier = qualifier_start(scan, at, name);
    decl->qualifier = scan_span(scan, qualifier, name);
    if (decl_is_function(decl)) {
        decl->type_span = type_between(scan, at, qualifier);
        shape_function(decl, scan, name, end);
    } else if (decl->kind == DECL_ALIAS && scan_is(scan, name + 1, "=")) {
        decl->type_span = scan_span(scan, name + 2, end);
    } else if (decl->kind < DECL_ENUMERATOR) {
        shape_scope(decl, scan, name, end);
    } else if (decl->kind != DECL_OTHER) {
        decl->type_span = type_between(scan, at, qualifier);
        shape_variable(decl, scan, name, end);
    }
}

bool shape_complete(Decl *decl) {
    Scan scan = scan_of(decl->source);
    size_t first = scan_from(scan, decl->whole.start), end = scan_from(scan, decl->whole.end);
    if (first >= end) {
        return false;
    }
    bool ends_itself = decl->kind == DECL_CLASS || decl->kind == DECL_ENUM || !span_is_empty(decl->body) ||
                       decl_is(decl, DECL_FROM_MACRO) || scan_is(scan, end - 1, ";");
    if (decl->kind == DECL_LOCAL && scan_is(scan, end - 1, ":")) {
        end--; /* the variable of a range-for */
    } else if (takes_semicolon(decl)) {
        first = widen_start(scan, first, decl->kind == DECL_LOCAL);
        end = ends_itself ? end : find_terminator(scan, end);
    }
    if (!decl_is(decl, DECL_FROM_MACRO)) {
        shape_parts(decl, scan, first, end);
    }
    decl->whole = scan_span(scan, first, end + (takes_semicolon(decl) && scan_is(scan, end, ";")));
    return takes_semicolon(decl) && !ends_itself && scan_is(scan, end, ",");
}
