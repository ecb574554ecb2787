/* Blanks the words in strings that look like keys, tokens or passwords. They keep their length. */
#include <ctype.h>

#include "base/pattern.h"
#include "passes/kit/visit.h"
#include "program/private.h"

enum { SHORTEST_KEY = 12, FEWEST_CHANGES = 3 };

/* Words for people have a number at their end, or one in their middle. */
static bool looks_like_key(const char *word) {
    size_t changes = 0;
    for (const char *at = word; at[0] && at[1]; at++) {
        changes += isalnum((unsigned char)at[0]) && isalnum((unsigned char)at[1]) &&
                   !isdigit((unsigned char)at[0]) != !isdigit((unsigned char)at[1]);
    }
    return strlen(word) >= SHORTEST_KEY && changes >= FEWEST_CHANGES;
}

/* Of a file or a symbol, which the program may look up. */
static bool is_a_name(const Program *program, const Map *code_words, const char *word) {
    bool is_name = string_starts(word, "_Z") || map_has(code_words, word);
    array_each (source, &program->sources) {
        is_name = is_name || strstr((*source)->path, word) || string_ends(word, (*source)->path);
    }
    return is_name;
}

static void propose_in_string(const Program *program, const Map *code_words, const Source *source,
                              Span string, Proposals *out) {
    const char *text = arena_copy(&out->arena, source->text + string.start, string.end - string.start);
    bool is_code =
        pattern_search("\\.(version|target|entry)\\b|__global__|__device__|%\\d|\\\\[xuU0-7]", text, NULL);
    Spans words = is_code ? (Spans){0} : private_words(source->text, string);
    array_each (word, &words) {
        char *spelling = arena_copy(&out->arena, source->text + word->start, word->end - word->start);
        if (looks_like_key(spelling) && !is_a_name(program, code_words, spelling)) {
            memset(spelling, 'x', strlen(spelling));
            proposals_begin(out);
            proposals_replace(out, source, *word, spelling);
        }
    }
    array_free(&words);
}

static void propose(const PassInput *input, Proposals *out) {
    Map code_words = visit_count_words(input->program);
    array_each (source, &input->program->sources) {
        const Tokens *tokens = visit_is_code(*source) ? tokens_of(*source) : &(Tokens){0};
        array_each (token, tokens) {
            if (token->kind == TOKEN_STRING) {
                propose_in_string(input->program, &code_words, *source, token->span, out);
            }
        }
    }
    map_free(&code_words, NULL);
}

const Pass pass_key_strings = {
    .name = "key-strings", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose};
