#include "program/private_strings.h"

#include <ctype.h>

#include "program/token.h"

enum { SHORTEST_KEY = 12, FEWEST_CHANGES = 3, SHORTEST_HIDDEN_RUN = 3 };

static size_t run_size(const char *text, const char *end) {
    const char *at = text;
    while (at < end && (isalnum((unsigned char)*at) || (*at & 0x80))) {
        at++;
    }
    return (size_t)(at - text);
}

void spelling_add(Map *spelling, const char *text, size_t size) {
    for (const char *at = text, *end = text + size; at < end; at++) {
        size_t length = run_size(at, end);
        if (length) {
            char *run = string_slice(at, length);
            map_put(spelling, run, NULL);
            if (at > text && at[-1] == '\\') { /* as in "\nword" */
                map_put(spelling, run + 1, NULL);
            }
            free(run);
            at += length - 1;
        }
    }
}

bool spelling_has(const Map *spelling, const char *word) {
    Map own = {0};
    spelling_add(&own, word, strlen(word));
    bool has = true;
    array_each (run, &own.entries) {
        has = has && map_has(spelling, run->key);
    }
    map_free(&own, NULL);
    return has;
}

/* Words for people have a number at their end, or one in their middle. */
bool private_looks_like_key(const char *word) {
    size_t changes = 0;
    for (const char *at = word; at[0] && at[1]; at++) {
        changes += isalnum((unsigned char)at[0]) && isalnum((unsigned char)at[1]) &&
                   !isdigit((unsigned char)at[0]) != !isdigit((unsigned char)at[1]);
    }
    return strlen(word) >= SHORTEST_KEY && changes >= FEWEST_CHANGES;
}

static Map spell_strings(const Program *program) {
    Map spelling = {0};
    array_each (source, &program->sources) {
        bool is_code = (*source)->kind == SOURCE_CODE || (*source)->kind == SOURCE_RUNTIME_CODE;
        const Tokens *tokens = is_code && (*source)->text ? tokens_of(*source) : &(Tokens){0};
        array_each (token, tokens) {
            if (token->kind == TOKEN_STRING) {
                spelling_add(&spelling, (*source)->text + token->span.start,
                             token->span.end - token->span.start);
            }
        }
    }
    return spelling;
}

typedef struct StringHider {
    Map strings, sent;
    bool only_keys;
} StringHider;

/* Hides from the first double quote to the last, or else everywhere. */
static void hide(const StringHider *hider, char **text, bool only_quoted) {
    if (!*text || (only_quoted && !strchr(*text, '"'))) {
        return;
    }
    const char *at = only_quoted ? strchr(*text, '"') : *text;
    const char *end = only_quoted ? strrchr(*text, '"') : at + strlen(at);
    Text out = {0};
    text_append(&out, *text, (size_t)(at - *text));
    while (at < end) {
        size_t size = run_size(at, end);
        char *run = string_slice(at, size ? size : 1);
        bool is_private = size >= SHORTEST_HIDDEN_RUN && map_has(&hider->strings, run) &&
                          !map_has(&hider->sent, run) && (!hider->only_keys || private_looks_like_key(run));
        text_add(&out, is_private ? "<private>" : run);
        at += strlen(run);
        free(run);
    }
    text_add(&out, end);
    string_set(text, text_take(&out));
}

void private_hide_strings(Failure *failure, const Program *original, const Program *sent, bool only_keys) {
    StringHider hider = {.strings = spell_strings(original), .only_keys = only_keys};
    array_each (source, &sent->sources) {
        if ((*source)->text && (*source)->kind != SOURCE_LIBRARY) {
            spelling_add(&hider.sent, (*source)->text, (*source)->size);
        }
    }
    bool is_printed = string_equal(failure->error, "wrong-result") || failure->phase == PHASE_UNKNOWN;
    char *message = string_copy(failure->message);
    hide(&hider, &failure->message, !is_printed);
    if (failure->cause && message && message[0]) {
        string_set(&failure->cause, string_replace(failure->cause, message, failure->message));
    }
    hide(&hider, &failure->reason, !is_printed);
    hide(&hider, &failure->cause, true);
    hide(&hider, &failure->statement, true);
    free(message);
    map_free(&hider.strings, NULL);
    map_free(&hider.sent, NULL);
}
