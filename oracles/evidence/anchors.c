/* Works on tokens and origins alone, so it needs no parser and copes with any code. */
#include "oracles/evidence/anchors.h"

#include "analysis/text/macros.h"
#include "base/path.h"
#include "oracles/evidence/wording.h"
#include "program/lexical.h"
#include "program/token.h"

/* A name that stands on more lines than this is known by its first ones. */
enum { LINES_PER_NAME = 64 };
/* So few tokens around a caret may agree with a line by chance. */
enum { LEAST_AGREEMENT = 3 };

typedef Array(char) Brackets;

/* Follows the open brackets, and says whether the token parts two statements. Nothing does directly inside
 * parentheses or a launch's configuration, and neither do the braces of a lambda or a list there. */
static bool parts_statements(const Source *source, const Token *token, Brackets *open) {
    char first = source->text[token->span.start];
    if (token->in_directive || token->kind != TOKEN_PUNCTUATION) {
        return token->in_directive;
    }
    bool in_launch = open->count && *array_last(open) == '<';
    if (open->count && (first == ')' || first == '}' || (in_launch && token_is(source, token, ">>>")))) {
        open->count--;
    }
    bool parts = strchr(";{}", first) && (!open->count || *array_last(open) == '{');
    if (first == '(' || first == '{' || token_is(source, token, "<<<")) {
        array_push(open, first);
    }
    return parts;
}

/* From the first macro on the line whose arguments go on below it, to their end; else empty. */
static Span macro_use_on(const Source *source, Span line) {
    const Tokens *tokens = tokens_of(source);
    for (size_t at = tokens_from(tokens, line.start); at < tokens_from(tokens, line.end); at++) {
        if (macros_may_name(source, at) && lexical_is(source, at + 1, "(")) {
            Span use = lexical_span(source, at, lexical_closing(source, at + 1) + 1);
            if (use.end > line.end) {
                return use;
            }
        }
    }
    return (Span){0};
}

Span statement_around(const Source *source, uint32_t line) {
    Span wanted = source_line(source, line), found = wanted;
    Brackets open = {0};
    bool at_start = true, reached = false;
    uint32_t start = 0;
    array_each (token, tokens_of(source)) {
        if (at_start && token->span.start >= wanted.end) {
            break;
        }
        start = at_start ? token->span.start : start;
        if (token->span.end > wanted.start) {
            found = (Span){reached ? found.start : start, token->span.end};
            reached = true;
        }
        at_start = parts_statements(source, token, &open);
    }
    array_free(&open);
    uint32_t macro_end = macro_use_on(source, wanted).end;
    return (Span){found.start, macro_end > found.end ? macro_end : found.end};
}

static bool ends_with_path(const char *path, const char *tail) {
    size_t length = strlen(path), tail_length = strlen(tail);
    return string_ends(path, tail) && (length == tail_length || path[length - tail_length - 1] == '/');
}

const Source *source_named(const Program *program, const char *path) {
    char *normal = path_normalize(path);
    const Source *best = program_source(program, normal);
    bool exact = best != NULL;
    array_each (source, &program->sources) {
        const char *own = (*source)->path;
        bool fits = ends_with_path(normal, own) || ends_with_path(own, normal);
        if (!exact && fits && (!best || strlen(own) > strlen(best->path))) {
            best = *source;
        }
    }
    free(normal);
    return best && best->text ? best : NULL;
}

static const Source *source_of(const Program *program, const Frame *frame) {
    const Source *source = frame && frame->file && frame->line ? program_source(program, frame->file) : NULL;
    return source && source->text && frame->line <= source_line_count(source) ? source : NULL;
}

void anchor_find_word(const Program *program, Frame *frame, const char *word) {
    const Source *source = word ? source_of(program, frame) : NULL;
    Span use = source ? macro_use_on(source, source_line(source, frame->line)) : (Span){0};
    for (size_t at = 0; source && at < lexical_count(source, use); at++) {
        const Token *token = &tokens_of(source)->items[lexical_index(source, use.start) + at];
        if (token_is(source, token, word)) {
            frame->line = source_line_at(source, token->span.start);
            return;
        }
    }
}

/* How many tokens agree from these two on, in the direction of `step`. */
static size_t agreement(const Source *source, size_t at, const Source *quote, size_t quoted, int step) {
    size_t count = 0;
    for (; at < tokens_of(source)->count && quoted < tokens_of(quote)->count; count++) {
        char *spelling = source_slice(quote, tokens_of(quote)->items[quoted].span);
        bool agrees = token_is(source, &tokens_of(source)->items[at], spelling);
        free(spelling);
        if (!agrees) {
            break;
        }
        at += (size_t)step;
        quoted += (size_t)step;
    }
    return count;
}

void anchor_find_quote(const Program *program, Frame *frame, const char *quote, size_t column) {
    const Source *source = source_of(program, frame);
    Span use = source ? macro_use_on(source, source_line(source, frame->line)) : (Span){0};
    if (span_is_empty(use)) {
        return;
    }
    const Source *quoted = source_new("quote", SOURCE_CODE, quote, strlen(quote));
    size_t caret = lexical_index(quoted, (uint32_t)column), best = LEAST_AGREEMENT;
    for (size_t at = lexical_index(source, use.start); at < lexical_index(source, use.end); at++) {
        size_t score = agreement(source, at, quoted, caret, 1) + agreement(source, at, quoted, caret, -1);
        if (score > best) {
            best = score;
            frame->line = source_line_at(source, tokens_of(source)->items[at].span.start);
        }
    }
    source_release(quoted);
}

json_t *anchor_to_json(const StatementAnchor *anchor) {
    return anchor->path ? json_pack("{so sI sI}", "path", json_exact(anchor->path), "first",
                                    (json_int_t)anchor->first, "last", (json_int_t)anchor->last)
                        : NULL;
}

StatementAnchor anchor_from_json(const json_t *json) {
    return (StatementAnchor){json_exact_value(json_object_get(json, "path")),
                             (uint32_t)json_get_integer(json, "first"),
                             (uint32_t)json_get_integer(json, "last")};
}

void anchor_free(StatementAnchor *anchor) {
    free(anchor->path);
    *anchor = (StatementAnchor){0};
}

static bool came_from(const Source *source, Span span, const StatementAnchor *anchor) {
    return anchor->path && source_came_from(source, span, anchor->path, anchor->first, anchor->last);
}

StatementAnchor anchor_new(const Program *original, const Frame *frame) {
    const Source *source = source_of(original, frame);
    if (!source) {
        return (StatementAnchor){0};
    }
    Span span = statement_around(source, frame->line);
    return (StatementAnchor){string_copy(source->path), source_line_at(source, span.start),
                             source_line_at(source, span.end - 1)};
}

bool anchor_holds(const StatementAnchor *anchor, const Program *candidate, const Frame *frame) {
    const Source *source = source_of(candidate, frame);
    return source && came_from(source, statement_around(source, frame->line), anchor);
}

bool anchor_holds_stack(const StatementAnchor *anchor, const Program *candidate, const Frames *stack) {
    bool innermost = true;
    array_each (frame, stack) {
        const Source *source = source_of(candidate, frame);
        if (!source) {
            continue;
        }
        Span span = statement_around(source, frame->line);
        if (came_from(source, span, anchor) || (innermost && !source_origin(source, span).path)) {
            return true;
        }
        innermost = false;
    }
    return false;
}

/* NULL unless the frame calls a function of the project. */
static char *callee_of(const Frames *stack, const Frame *frame) {
    return frame > stack->items && frame[-1].file ? wording_bare_name(frame[-1].function) : NULL;
}

json_t *anchors_of_calls(const Program *original, const Frames *stack) {
    json_t *calls = json_array();
    array_each (frame, stack) {
        StatementAnchor anchor = anchor_new(original, frame);
        json_t *call = anchor_to_json(&anchor);
        char *callee = callee_of(stack, frame);
        if (call) {
            json_object_set_new(call, "callee", json_text(callee));
            json_array_append_new(calls, call);
        }
        free(callee);
        anchor_free(&anchor);
    }
    return calls;
}

bool anchors_hold_calls(const json_t *calls, const Program *candidate, const Frames *stack) {
    bool holds = true;
    array_each (frame, stack) {
        const Source *source = source_of(candidate, frame);
        char *callee = source && json_array_size(calls) ? callee_of(stack, frame) : NULL;
        Span span = callee ? statement_around(source, frame->line) : (Span){0};
        bool is_noted = false, is_same = !callee || !source_origin(source, span).path;
        for (size_t index = 0; !is_same && index < json_array_size(calls); index++) {
            StatementAnchor anchor = anchor_from_json(json_array_get(calls, index));
            is_noted |= string_equal(json_get_string(json_array_get(calls, index), "callee"), callee);
            is_same = came_from(source, span, &anchor);
            anchor_free(&anchor);
        }
        holds &= is_same || !is_noted;
        free(callee);
    }
    return holds;
}

/* The other words of the line cannot be the name's new spelling. */
static void remember_neighbours(json_t *beside, const Source *source, uint32_t line) {
    const Tokens *tokens = tokens_of(source);
    Span span = source_line(source, line);
    for (size_t index = tokens_from(tokens, span.start);
         index < tokens->count && tokens->items[index].span.start < span.end; index++) {
        if (tokens->items[index].kind == TOKEN_WORD) {
            char *word = source_slice(source, tokens->items[index].span);
            json_object_set_new(beside, word, json_true());
            free(word);
        }
    }
}

static bool may_spell(const Source *source, const char *word) {
    return source->kind != SOURCE_DATA && source->text && strstr(source->text, word);
}

static void remember_name(json_t *names, const Program *original, const char *word) {
    json_t *lines = json_array(), *beside = json_object();
    array_each (file, &original->sources) {
        const Source *source = *file;
        if (!may_spell(source, word)) {
            continue;
        }
        array_each (token, tokens_of(source)) {
            if (json_array_size(lines) < LINES_PER_NAME && token_is(source, token, word)) {
                uint32_t line = source_line_at(source, token->span.start);
                json_array_append_new(lines,
                                      anchor_to_json(&(StatementAnchor){(char *)source->path, line, line}));
                remember_neighbours(beside, source, line);
            }
        }
    }
    json_object_set_new(names, word, json_pack("{so so}", "lines", lines, "beside", beside));
}

void names_remember(json_t *names, const Program *original, const char *text) {
    while (text && *text) {
        size_t length = wording_word_length(text);
        char *word = string_slice(text, length);
        if (length && !json_object_get(names, word)) {
            remember_name(names, original, word);
        }
        free(word);
        text += length ? length : 1;
    }
}

static bool stands_on(const Source *source, const char *word, const json_t *lines) {
    array_each (token, tokens_of(source)) {
        for (size_t index = 0; index < json_array_size(lines) && token_is(source, token, word); index++) {
            StatementAnchor line = anchor_from_json(json_array_get(lines, index));
            bool stands = came_from(source, token->span, &line);
            anchor_free(&line);
            if (stands) {
                return true;
            }
        }
    }
    return false;
}

static bool is_renamed(const json_t *name, const Program *candidate, const char *word) {
    if (!name || json_object_get(json_object_get(name, "beside"), word)) {
        return false;
    }
    array_each (source, &candidate->sources) {
        if (may_spell(*source, word) && stands_on(*source, word, json_object_get(name, "lines"))) {
            return true;
        }
    }
    return false;
}

bool names_agree(const json_t *names, const Program *candidate, const char *kept, const char *seen) {
    bool agree = true;
    while (agree && *kept && *seen) {
        size_t kept_length = wording_word_length(kept), seen_length = wording_word_length(seen);
        if (!kept_length || !seen_length) {
            agree = *kept++ == *seen++;
        } else {
            char *old = string_slice(kept, kept_length), *new = string_slice(seen, seen_length);
            agree = string_equal(old, new) || is_renamed(json_object_get(names, old), candidate, new);
            free(old);
            free(new);
        }
        kept += seen_length ? kept_length : 0;
        seen += kept_length ? seen_length : 0;
        kept += strspn(kept, " ");
        seen += strspn(seen, " ");
    }
    return agree && !*kept && !*seen;
}
