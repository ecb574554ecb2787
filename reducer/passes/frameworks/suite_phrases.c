/* Finds one's way in the arguments of a framework's macros. */
#include "passes/frameworks/suite.h"
#include "program/lexical.h"

bool name_among(const char *name, const char *names) {
    return *name && spelling_among(name, strlen(name), names);
}

const char *phrase_text(Phrase phrase, Arena *arena) {
    Span span = phrase_span(phrase);
    return phrase.first < phrase.end
               ? arena_copy(arena, phrase.source->text + span.start, span.end - span.start)
               : "";
}

Phrase phrase_inside(const Source *source, size_t open) {
    size_t close =
        lexical_is(source, open, "<") ? lexical_skip_angles(source, open) - 1 : lexical_closing(source, open);
    return (Phrase){source, open + 1, close > open ? close : open + 1};
}

/* People write a space before a comparison, and none before template arguments. */
size_t phrase_step(Phrase phrase, size_t at) {
    const Source *source = phrase.source;
    if (lexical_is(source, at, "<") && lexical_is_kind(source, at - 1, TOKEN_WORD) &&
        lexical_span(source, at - 1, at).end == lexical_span(source, at, at + 1).start) {
        size_t close = phrase_inside(source, at).end;
        return close <= phrase.end && lexical_is(source, close, "> >> >>>") ? close + 1 : at + 1;
    }
    return lexical_is(source, at, "( [ {") ? lexical_closing(source, at) + 1 : at + 1;
}

size_t phrase_find(Phrase phrase, const char *spellings) {
    size_t at = phrase.first;
    while (at < phrase.end && !lexical_is(phrase.source, at, spellings)) {
        at = phrase_step(phrase, at);
    }
    return at < phrase.end ? at : phrase.end;
}

size_t phrase_name(Phrase phrase) {
    size_t at = phrase.first + lexical_is(phrase.source, phrase.first, "::");
    for (;;) {
        size_t next = lexical_is(phrase.source, at + 1, "<") ? phrase_step(phrase, at + 1) : at + 1;
        if (next + 1 >= phrase.end || !lexical_is(phrase.source, next, "::")) {
            return at;
        }
        at = next + 1;
    }
}

Phrases phrase_split(Phrase phrase) {
    Phrases parts = {0};
    while (phrase.first < phrase.end) {
        size_t comma = phrase_find(phrase, ",");
        array_push(&parts, (Phrase){phrase.source, phrase.first, comma});
        phrase.first = comma + 1;
    }
    return parts;
}

size_t phrase_statement_end(Phrase rest) {
    const Source *source = rest.source;
    for (;;) {
        size_t last = phrase_find(rest, "; { }");
        if (last == rest.end || lexical_is(source, last, "}")) {
            return last;
        }
        rest.first = phrase_step(rest, last);
        if (rest.first >= rest.end ||
            !lexical_is(source, rest.first, lexical_is(source, last, "{") ? "else catch ; , ." : "else")) {
            return rest.first < rest.end ? rest.first : rest.end;
        }
    }
}
