#include "analysis/guard/loops.h"

#include "program/lexical.h"

static const char steps[] = "++ -- += -= *= /= <<= >>=";
static const char ways_out[] = "break return goto throw exit";

/* Tokens, from `first` up to `end`. */
typedef struct LoopPart {
    size_t first, end;
} LoopPart;

static bool holds_name(const Source *source, LoopPart range, size_t name) {
    char *text = source_slice(source, lexical_span(source, name, name + 1));
    bool holds = lexical_is_word(source, name) &&
                 lexical_has(source, lexical_span(source, range.first, range.end), text);
    free(text);
    return holds;
}

static bool is_stepped(const Source *source, size_t at) {
    return lexical_is(source, at + 1, steps) || lexical_is(source, at - 1, "++ --");
}

static bool cuts_head(const Source *source, LoopPart condition, LoopPart step, LoopPart cut) {
    size_t counter = step.first + lexical_is(source, step.first, "++ --");
    Span text = lexical_span(source, cut.first, cut.end);
    if (cut.first >= step.first) {
        return cut.end <= step.end;
    }
    return cut.first >= condition.first && cut.end <= condition.end && step.first < step.end &&
           (holds_name(source, cut, counter) || lexical_has(source, text, "< <= > >= !="));
}

static bool cuts_step(const Source *source, LoopPart condition, LoopPart cut) {
    for (size_t at = cut.first; at < cut.end; at++) {
        if (is_stepped(source, at) && holds_name(source, condition, at)) {
            return true;
        }
    }
    return false;
}

typedef struct LoopParts {
    LoopPart condition, step;
    LoopPart body; /* within its braces; empty if it has none */
    bool is_for;
} LoopParts;

/* All are empty for a loop over a range, and for the `while` that ends a `do`. */
static LoopParts parts_of(const Source *source, size_t keyword) {
    bool is_do = lexical_is(source, keyword, "do");
    size_t open = is_do ? lexical_skip(source, keyword + 1) + 1 : keyword + 1;
    size_t close = lexical_closing(source, open), brace = is_do ? keyword + 1 : close + 1;
    size_t semicolons[2] = {0}, count = 0;
    for (size_t at = open + 1; at < close && count < 2; at = lexical_skip(source, at)) {
        semicolons[count] = at;
        count += lexical_is(source, at, ";");
    }
    LoopPart body = lexical_is(source, brace, "{") ? (LoopPart){brace + 1, lexical_closing(source, brace)}
                                                   : (LoopPart){0};
    return count == 2
               ? (LoopParts){{semicolons[0] + 1, semicolons[1]}, {semicolons[1] + 1, close}, body, true}
           : lexical_is(source, open - 1, "while") ? (LoopParts){{open + 1, close}, {0}, body, false}
                                                   : (LoopParts){0};
}

bool loops_is_open(const Source *source, size_t keyword) {
    LoopParts loop = parts_of(source, keyword);
    Span condition = lexical_span(source, loop.condition.first, loop.condition.end);
    return loop.body.end && loop.step.first == loop.step.end &&
           !lexical_is_only(source, condition, "0 false");
}

/* Its last statement, or any way out of a loop whose condition always holds. */
static bool cuts_way_out(const Source *source, const LoopParts *loop, LoopPart cut) {
    Span condition = lexical_span(source, loop->condition.first, loop->condition.end);
    bool is_endless =
        loop->condition.first == loop->condition.end || lexical_is_only(source, condition, "1 true");
    Span before = lexical_span(source, loop->body.first, cut.first),
         after = lexical_span(source, cut.end, loop->body.end);
    size_t last = loop->body.end - 2;
    return (cut.first <= last && last < cut.end && lexical_is(source, last, "break") &&
            lexical_is(source, last - 1, "; { }")) ||
           (is_endless && lexical_has(source, lexical_span(source, cut.first, cut.end), ways_out) &&
            !lexical_has(source, before, ways_out) && !lexical_has(source, after, ways_out));
}

static bool unwinds(const Source *source, size_t keyword, LoopPart cut) {
    LoopParts loop = parts_of(source, keyword);
    if (loop.is_for && cut.first < loop.step.end) {
        return cuts_head(source, loop.condition, loop.step, cut);
    }
    return cut.first >= loop.body.first && cut.end <= loop.body.end && loops_is_open(source, keyword) &&
           (cuts_step(source, loop.condition, cut) || cuts_way_out(source, &loop, cut));
}

bool loops_may_not_end_without(const Source *source, Span span) {
    enum { MOST_TOKENS_BACK = 2000 };
    LoopPart cut = {lexical_index(source, span.start), lexical_index(source, span.end)};
    for (size_t at = cut.first; at-- > 0 && cut.first < cut.end && cut.first - at < MOST_TOKENS_BACK;) {
        if (lexical_is(source, at, "for while do") && unwinds(source, at, cut)) {
            return true;
        }
    }
    return false;
}
