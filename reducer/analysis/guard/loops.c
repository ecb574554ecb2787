#include "analysis/guard/loops.h"

#include "program/lexical.h"

static const char steps[] = "++ -- += -= *= /= <<= >>=";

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

/* `open` is the parenthesis after the keyword. */
static bool unwinds(const Source *source, size_t open, LoopPart cut) {
    size_t close = lexical_closing(source, open), semicolons[2] = {0}, count = 0;
    for (size_t at = open + 1; at < close && count < 2; at = lexical_skip(source, at)) {
        semicolons[count] = at;
        count += lexical_is(source, at, ";");
    }
    bool is_counted = count == 2;
    LoopPart condition = {is_counted ? semicolons[0] + 1 : open + 1, is_counted ? semicolons[1] : close};
    LoopPart step = {is_counted ? semicolons[1] + 1 : close, close};
    if (cut.first < close) {
        return is_counted && cuts_head(source, condition, step, cut);
    }
    bool has_test = is_counted || lexical_is(source, open - 1, "while");
    return has_test && step.first == step.end && lexical_is(source, close + 1, "{") &&
           cut.first > close + 1 && cut.end <= lexical_closing(source, close + 1) &&
           cuts_step(source, condition, cut);
}

bool loops_may_not_end_without(const Source *source, Span span) {
    enum { MOST_TOKENS_BACK = 2000 };
    LoopPart cut = {lexical_index(source, span.start), lexical_index(source, span.end)};
    for (size_t at = cut.first; at-- > 1 && cut.first < cut.end && cut.first - at < MOST_TOKENS_BACK;) {
        if (lexical_is(source, at, "(") && lexical_is(source, at - 1, "for while") &&
            unwinds(source, at, cut)) {
            return true;
        }
    }
    return false;
}
