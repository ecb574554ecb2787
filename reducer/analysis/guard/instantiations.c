#include "analysis/guard/instantiations.h"

#include "analysis/guard/build_cause.h"
#include "program/lexical.h"

/* The tokens of the best so far. */
typedef struct NearestText {
    const Source *source;
    size_t first, end, shared_words;
} NearestText;

static void weigh(const Strings *sought, NearestText text, NearestText *best) {
    array_each (word, sought) {
        text.shared_words += lexical_has(text.source, lexical_span(text.source, text.first, text.end), *word);
    }
    if (!best->source || text.shared_words > best->shared_words) {
        *best = text;
    }
}

/* In a macro, the semicolon may be left to its use. */
static size_t statement_end(const Source *source, size_t first) {
    size_t limit = lexical_token(source, first)->in_directive ? lexical_directive_end(source, first)
                                                              : tokens_of(source)->count;
    size_t end = first;
    while (end < limit && !lexical_is(source, end, "; {")) {
        end++;
    }
    return end;
}

static void weigh_statements(const Source *source, const char *name, const Strings *sought,
                             NearestText *best) {
    for (size_t at = 0; at < tokens_of(source)->count; at++) {
        if (lexical_is(source, at, "template") && !lexical_is(source, at + 1, "<") &&
            !lexical_is(source, at - 1, "extern . -> ::")) {
            size_t end = statement_end(source, at);
            if (lexical_has(source, lexical_span(source, at, end), name)) {
                weigh(sought, (NearestText){source, at, end, 0}, best);
            }
        }
    }
}

static void weigh_uses(const Source *source, const char *macro, const Strings *sought, NearestText *best) {
    for (size_t at = 0; at < tokens_of(source)->count; at++) {
        if (lexical_equals(source, at, macro) && lexical_is(source, at + 1, "(") &&
            !lexical_is(source, at - 1, "define")) {
            weigh(sought, (NearestText){source, at, lexical_skip(source, at + 1), 0}, best);
        }
    }
}

/* NULL if the text is in no macro. The caller frees the result. */
static char *macro_around(NearestText text) {
    size_t at = text.first;
    while (lexical_token(text.source, at)->in_directive && !lexical_starts_directive(text.source, at)) {
        at--;
    }
    return at < text.first ? source_slice(text.source, lexical_span(text.source, at + 2, at + 3)) : NULL;
}

typedef void Weighing(const Source *source, const char *name, const Strings *sought, NearestText *best);

/* Takes the name, which may be NULL. */
static NearestText nearest(const Program *program, Weighing *weigh_all, char *name, const Strings *sought) {
    NearestText best = {0};
    array_each (source, &program->sources) {
        if (name && (*source)->kind == SOURCE_CODE) {
            weigh_all(*source, name, sought, &best);
        }
    }
    free(name);
    return best;
}

Regions instantiations_nearest(const Program *program, const Failure *failure) {
    enum { MOST_MACROS = 8 };
    Strings sought = strings_split(failure->message ? failure->message : "", " :<>,*&()[]`'");
    Regions regions = {0};
    for (NearestText text = nearest(program, weigh_statements, cause_missing_name(failure), &sought);
         text.source && regions.count <= MOST_MACROS;
         text = nearest(program, weigh_uses, macro_around(text), &sought)) {
        regions_add(&regions, text.source, lexical_span(text.source, text.first, text.end));
    }
    strings_free(&sought);
    return regions;
}
