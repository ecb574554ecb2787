/* Works on tokens, as a verdict must not wait for a parser. A stack gives only lines, so a call is found on
 * its line by its name. */
#include "oracles/evidence/handling.h"

#include "analysis/text/macros.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/wording.h"
#include "program/lexical.h"

#define NO_TOKEN SIZE_MAX

static const char assignments[] = "= |= &= += -=";
static const char leaving_words[] = "return throw goto break exit _exit _Exit quick_exit abort assert";

/* What stands between the start of a statement and one of its tokens. */
typedef struct CallContext {
    size_t start;
    size_t test;     /* the `if`, `while` or `switch` in whose condition it is */
    size_t variable; /* that is assigned */
} CallContext;

static CallContext context_of(const Source *source, size_t token) {
    const Token *tokens = tokens_of(source)->items;
    CallContext context = {token, NO_TOKEN, NO_TOKEN};
    for (size_t at = token, depth = 0; at-- > 0; context.start = at) {
        if (tokens[at].in_directive || (!depth && lexical_is(source, at, "; { }"))) {
            break;
        }
        if (lexical_is(source, at, ")")) {
            depth++;
        } else if (depth) {
            depth -= lexical_is(source, at, "(");
        } else if (lexical_is(source, at, "(") && lexical_is(source, at - 1, "if while switch")) {
            context.test = at - 1;
        } else if (lexical_is(source, at, assignments) && lexical_is_kind(source, at - 1, TOKEN_WORD)) {
            context.variable = at - 1;
        }
    }
    return context;
}

/* The index after the statement that starts at `at`, with all its branches. */
static size_t statement_end(const Source *source, size_t at) {
    size_t count = tokens_of(source)->count;
    for (bool goes_on = true; goes_on && at < count; at += goes_on) {
        while (lexical_is(source, at, "else if while for switch")) {
            at = lexical_closing(source, at + !lexical_is(source, at, "else")) + 1;
        }
        if (lexical_is(source, at, "{")) {
            at = lexical_closing(source, at);
        }
        while (at < count && !lexical_is(source, at, "; }")) {
            at = lexical_closing(source, at) + 1;
        }
        goes_on = lexical_is(source, ++at, "else");
    }
    return at < count ? at : count;
}

static bool ends_function(const Source *source, size_t at) {
    const Tokens *tokens = tokens_of(source);
    return at >= tokens->count ||
           (lexical_is(source, at, "}") && at > 0 && source->text[tokens->items[at].span.start - 1] == '\n');
}

/* Where the function next reads the variable, unless it assigns it first. */
static size_t next_read(const Source *source, size_t variable, size_t from) {
    char *name = source_slice(source, lexical_span(source, variable, variable + 1));
    while (!ends_function(source, from) && !lexical_is(source, from, name)) {
        from++;
    }
    free(name);
    return ends_function(source, from) || lexical_is(source, from + 1, "=") ? NO_TOKEN : from;
}

static bool may_leave(const Source *source, size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        if (lexical_is(source, at, leaving_words) ||
            (macros_may_name(source, at) && lexical_is(source, at + 1, "("))) {
            return true;
        }
    }
    return false;
}

/* As `status` does in `return status;` and in `if (status) exit(1);`. */
static bool decides_an_exit(const Source *source, size_t variable, size_t from) {
    while ((from = next_read(source, variable, from)) != NO_TOKEN) {
        size_t start = context_of(source, from++).start;
        if (may_leave(source, start, statement_end(source, start))) {
            return true;
        }
    }
    return false;
}

/* The variable that the operator at `at` changes. */
static size_t changed_by(const Source *source, size_t at) {
    bool steps = lexical_is(source, at, "++ --");
    if ((steps || lexical_is(source, at, assignments)) && lexical_is_kind(source, at - 1, TOKEN_WORD)) {
        return at - 1;
    }
    return steps && lexical_is_kind(source, at + 1, TOKEN_WORD) ? at + 1 : NO_TOKEN;
}

static void read_branches(Handling *handling, size_t test, size_t result) {
    const Source *source = handling->source;
    size_t first = lexical_closing(source, test + 1) + 1, end = statement_end(source, test);
    if (first >= end) {
        return;
    }
    Span whole = lexical_span(source, test, end);
    bool retries = lexical_is(source, test, "while") || lexical_has(source, whole, "break");
    handling->branches = retries ? whole : lexical_span(source, first, end);
    handling->pending.end = whole.end;
    handling->falls_through =
        !may_leave(source, first, end) && (result == NO_TOKEN || next_read(source, result, end) == NO_TOKEN);
    for (size_t at = first; at < end; at++) {
        size_t changed = changed_by(source, at);
        handling->falls_through &= changed == NO_TOKEN || !decides_an_exit(source, changed, end);
        if (lexical_is_kind(source, at, TOKEN_STRING)) {
            char *string = source_slice(source, lexical_span(source, at, at + 1));
            handling->complains |= pattern_search("(?i)fail|error", string, NULL);
            free(string);
        }
    }
}

static bool is_discarded(const Source *source, size_t call) {
    Span before = lexical_span(source, context_of(source, call).start, call + 1);
    return lexical_is(source, lexical_closing(source, call + 1) + 1, ";") &&
           !lexical_is(source, call - 1, assignments) && context_of(source, call).variable == NO_TOKEN &&
           !lexical_has(source, before, "return <<");
}

static Handling follow_result(const Source *source, size_t call) {
    Handling handling = {.source = source, .used = true, .pending = lexical_span(source, call, call + 1)};
    CallContext context = context_of(source, call);
    size_t result = context.variable;
    if (context.test == NO_TOKEN && result != NO_TOKEN) {
        size_t read = next_read(source, result, statement_end(source, call));
        if (read != NO_TOKEN) {
            context = context_of(source, read);
            handling.pending = lexical_span(source, call, statement_end(source, read));
        }
    }
    if (context.test != NO_TOKEN) {
        read_branches(&handling, context.test, result);
    }
    handling.is_returned = context.test == NO_TOKEN && lexical_is(source, context.start, "return");
    return handling;
}

static Handling handling_at(const Source *source, uint32_t line, const char *call) {
    Span around = statement_around(source, line);
    bool named = false;
    for (size_t at = lexical_index(source, around.start); at < lexical_index(source, around.end); at++) {
        if (call && lexical_is(source, at, call) && lexical_is(source, at + 1, "(")) {
            if (!is_discarded(source, at)) {
                return follow_result(source, at);
            }
            named = true;
        }
    }
    /* A launch has no result. Any other call is made under another name: by a macro, or by a library. */
    char *statement = source_slice(source, around);
    bool used =
        !named && !pattern_search("<<<|(\\A|[;)]|\\belse)\\s*(::)?cu(da)?[A-Z]\\w*\\s*[(<]", statement, NULL);
    free(statement);
    return (Handling){.source = source, .used = used};
}

static Handling handling_in(const Evidence *evidence, const Frame *frame, const char *call) {
    const Source *source =
        frame && frame->file ? program_source(evidence->request.program, frame->file) : NULL;
    return source && source->text ? handling_at(source, frame->line, call) : (Handling){0};
}

/* A function that only hands the result on leaves it to the caller that tests it. */
Handling handling_of(const Evidence *evidence, const json_t *event) {
    Failure place = {.stack = event_stack(evidence, event)};
    const Frame *frame = failure_site(&place);
    Handling handling = handling_in(evidence, frame, json_get_string(event, "call")), outer = handling;
    while (outer.is_returned && frame + 1 < place.stack.items + place.stack.count) {
        char *callee = wording_bare_name(frame->function);
        outer = handling_in(evidence, ++frame, callee);
        free(callee);
    }
    failure_free(&place);
    return span_is_empty(outer.branches) ? handling : outer;
}

/* A line may hold other statements too, so there the span must name what is called. */
static bool holds_call(const Source *source, Span span, uint32_t line, const char *callee) {
    Span whole = source_line(source, line);
    size_t first = lexical_index(source, whole.start), end = lexical_index(source, whole.end);
    if (first >= end || !span_overlaps(span, whole)) {
        return false;
    }
    Span code = lexical_span(source, first, end);
    Span shared = {span.start > code.start ? span.start : code.start,
                   span.end < code.end ? span.end : code.end};
    return span_contains(span, code) || (callee && lexical_has(source, shared, callee));
}

bool handling_encloses(const Evidence *evidence, const Handling *handling, Span span, const json_t *event) {
    Frames stack = span_is_empty(span) ? (Frames){0} : event_stack(evidence, event);
    char *callee = string_copy(event_is(event, "launch") ? "<<<"
                               : event_is(event, "exit") ? "exit"
                                                         : json_get_string(event, "call"));
    bool encloses = false;
    array_each (frame, &stack) {
        encloses = encloses || (string_equal(frame->file, handling->source->path) &&
                                holds_call(handling->source, span, frame->line, callee));
        if (frame->file) {
            string_set(&callee, wording_bare_name(frame->function));
        }
    }
    free(callee);
    frames_free(&stack);
    return encloses;
}
