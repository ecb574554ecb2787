/* Unwraps a namespace in every file at once, with its qualifiers and using-declarations. It reads tokens,
 * so that it also finds those within macros. */
#include "passes/kit/visit.h"

/* The tokens of `a::b::c`, from `first` up to `end`. */
typedef struct QualifierChain {
    size_t first, end;
} QualifierChain;

static QualifierChain chain_around(const Source *source, size_t word) {
    QualifierChain chain = {word, word + 1};
    while (lexical_is(source, chain.first - 1, "::") &&
           lexical_is_kind(source, chain.first - 2, TOKEN_WORD) &&
           !lexical_is(source, chain.first - 2, "return else namespace using const new case") &&
           !tokens_of(source)->items[chain.first - 2].in_directive ==
               !tokens_of(source)->items[word].in_directive &&
           !lexical_is(source, chain.first - 3, "define")) {
        chain.first -= 2;
    }
    while (lexical_is(source, chain.end, "::") && lexical_is_kind(source, chain.end + 1, TOKEN_WORD)) {
        chain.end += 2;
    }
    return chain;
}

static bool opens_namespace(const Source *source, QualifierChain chain) {
    return lexical_is(source, chain.first - 1, "namespace") && lexical_is(source, chain.end, "{");
}

static void unwrap_braces(const Source *source, size_t keyword, size_t open, Proposals *out) {
    size_t close = lexical_closing(source, open);
    keyword -= lexical_is(source, keyword - 1, "inline");
    visit_cut(out, source, lexical_span(source, keyword, open + 1));
    visit_cut(out, source, lexical_span(source, close, close + 1));
}

/* Rewritten whole, so that taking two names from one chain is a conflict rather than a chain without names.
 */
static void shorten_chain(const Source *source, QualifierChain chain, size_t word, Proposals *out) {
    size_t first = word + 1 < chain.end ? word : word - 1;
    proposals_rewrite(out, source, lexical_span(source, chain.first, chain.end));
    proposals_copy(out, source, lexical_span(source, chain.first, first));
    proposals_copy(out, source, lexical_span(source, first + 2, chain.end));
}

static void remove_mention(const Source *source, size_t word, const Map *namespaces, Proposals *out) {
    QualifierChain chain = chain_around(source, word);
    size_t length = (chain.end - chain.first + 1) / 2;
    size_t before = chain.first - 1 - lexical_is(source, chain.first - 1, "::");
    if (!map_has(namespaces, lexical_text(source, chain.first, &out->arena))) {
        return;
    }
    if (opens_namespace(source, chain) && length == 1) {
        unwrap_braces(source, before, chain.end, out);
    } else if (lexical_is(source, before, "namespace") && length > 1) {
        shorten_chain(source, chain, word, out);
    } else if (lexical_is(source, before, "namespace") && lexical_is(source, before - 1, "using")) {
        visit_cut(out, source, lexical_span(source, before - 1, chain.end + 1));
    } else if (lexical_is(source, before, "using") && length == 2 && word == chain.first) {
        visit_cut(out, source, lexical_span(source, before, chain.end + 1));
    } else if (lexical_is(source, word + 1, "::")) {
        proposals_delete(out, source, lexical_span(source, word, word + 2));
    }
}

/* Notes the names that the file opens, and proposes to unwrap each namespace that has none. */
static void survey(const Source *source, Map *namespaces, Proposals *out) {
    for (size_t i = 0; i < tokens_of(source)->count; i++) {
        if (!lexical_is(source, i, "namespace")) {
            continue;
        }
        if (lexical_is(source, i + 1, "{")) {
            proposals_begin(out);
            unwrap_braces(source, i, i + 1, out);
        } else if (lexical_is_kind(source, i + 1, TOKEN_WORD) && !lexical_is(source, i + 1, "std")) {
            QualifierChain chain = chain_around(source, i + 1);
            for (size_t word = chain.first; opens_namespace(source, chain) && word < chain.end; word += 2) {
                map_put(namespaces, lexical_text(source, word, &out->arena), NULL);
            }
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    Map namespaces = {0};
    array_each (source, &input->program->sources) {
        if (visit_is_code(*source)) {
            survey(*source, &namespaces, out);
        }
    }
    array_each (entry, &namespaces.entries) {
        proposals_begin(out);
        array_each (source, &input->program->sources) {
            for (size_t i = 0; visit_is_code(*source) && i < tokens_of(*source)->count; i++) {
                if (lexical_is(*source, i, entry->key)) {
                    remove_mention(*source, i, &namespaces, out);
                }
            }
        }
    }
    map_free(&namespaces, NULL);
}

const Pass pass_namespaces = {
    .name = "namespaces", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
