/* Puts words that tell nothing in the place of those in strings. A proposal is one word, wherever it stands.
 * The new word has the same length and punctuation, and different words stay different, so that sizes and
 * comparisons of strings hold. Strings that a tool reads stay, and so do the names of files and symbols. */
#include <ctype.h>

#include "base/pattern.h"
#include "passes/kit/disabled.h"
#include "passes/kit/visit.h"
#include "program/private.h"
#include "program/private_strings.h"

enum { COUNTER_DIGITS = 3, LONGEST_ESCAPE = 32, MOST_PLAIN_DIGITS = 6, SHORTEST_WORD = 3 };

static const char code_pattern[] =
    "\\.(version|target|entry)\\b|__global__|__device__|#\\s*(define|include|pragma)\\b|"
    "\\btemplate\\s*<|\\bstruct \\w+\\s*\\{";
static const char escape_pattern[] =
    "\\A(?:\\\\(?:x[0-9a-fA-F]+|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|.)|"
    "%[-+#0-9.*]*(?:hh|h|ll|l|z|t|j|L)?[diouxXeEfFgGaAcspn%])";
/* Up to the content, or past the name of an option. */
static const char opening_pattern[] = "\\A(?:\\w*R\"[^(]*\\(|\\w*\"(?:--?[a-z][a-z_-]*(?=[=\"]))?)";
static const char toolkit_pattern[] = "\\A(?:_Z\\w+|(?:cu|cuda|nvrtc)[A-Z]\\w*|CUDA\\w*|(?:sm|compute)_\\d+"
                                      "\\w?|lib[\\w.+-]+\\.so[.\\d]*|/(?:dev|proc|sys)/.*|c\\+\\+\\d+)\\z";

typedef struct StringWord {
    const Source *source;
    Span span;
    size_t offset; /* in the word, of which the span may be a part */
} StringWord;

typedef Array(StringWord) StringWords;

typedef struct StringSurvey {
    Map identifiers;
    Map names; /* the spelling of paths, of variables' names, and of strings that are code */
    Map words; /* the StringWords for each text */
    Pattern *code, *opening, *escape, *toolkit;
    Arena *arena;
} StringSurvey;

static bool is_letter_or_digit(char byte) {
    return isalnum((unsigned char)byte) || (byte & 0x80);
}

static void mask_start(const Pattern *pattern, char *text) {
    char *start = string_slice(text, strnlen(text, LONGEST_ESCAPE));
    Strings found = {0};
    if (pattern_find(pattern, start, &found)) {
        memset(text, ' ', strlen(found.items[0]));
    }
    strings_free(&found);
    free(start);
}

/* The string with spaces for its delimiters, its escapes and printf's conversions. */
static char *without_kept_parts(StringSurvey *survey, const char *string) {
    char *text = arena_copy(survey->arena, string, strlen(string));
    const char *quote = strchr(string, '"');
    bool is_raw = quote && quote > string && quote[-1] == 'R';
    char *end = strrchr(text, is_raw ? ')' : '"');
    mask_start(survey->opening, text);
    if (end) {
        *end = '\0';
    }
    for (char *at = text; (at = strpbrk(at, is_raw ? "%" : "%\\")); at++) {
        mask_start(survey->escape, at);
    }
    return text;
}

/* Short numbers are sizes and counts, but several together may be a telephone's or an account's. */
static bool has_many_digits(const char *text) {
    size_t digits = 0;
    for (; *text; text++) {
        digits += isdigit((unsigned char)*text) != 0;
    }
    return digits > MOST_PLAIN_DIGITS;
}

static void add_place(StringSurvey *survey, const char *word, StringWord place) {
    if (!map_has(&survey->words, word)) {
        map_put(&survey->words, word, memory_new(sizeof(StringWords)));
    }
    StringWords *places = map_get(&survey->words, word);
    array_push(places, place);
}

/* Of a string that is code, only the comments may change. This blanks the rest of `text`, which goes to the
 * names. */
static void keep_comments(StringSurvey *survey, const char *whole, char *text) {
    for (size_t at = 0, size = strlen(text); at < size;) {
        size_t start = at;
        while (at < size && !string_starts(whole + at, "//") && !string_starts(whole + at, "/*")) {
            at++;
        }
        spelling_add(&survey->names, whole + start, at - start);
        memset(text + start, ' ', at - start);
        bool is_block = string_starts(whole + at, "/*");
        while (at < size && (is_block ? !string_starts(whole + at, "*/")
                                      : whole[at] != '\n' && !string_starts(whole + at, "\\n"))) {
            text[at] = (char)(strchr("/*", text[at]) ? ' ' : text[at]);
            at++;
        }
    }
}

static void add_words(StringSurvey *survey, const Source *source, Span string, bool is_code) {
    const char *whole = arena_copy(survey->arena, source->text + string.start, string.end - string.start);
    char *text = without_kept_parts(survey, whole);
    if (is_code) {
        keep_comments(survey, whole, text);
    }
    Spans words = private_words(text, (Span){0, (uint32_t)strlen(text)});
    bool hides_numbers = has_many_digits(text);
    array_each (word, &words) {
        while (word->end > word->start && !is_letter_or_digit(text[word->end - 1])) {
            word->end--;
        }
        const char *spelling = arena_copy(survey->arena, text + word->start, word->end - word->start);
        bool is_symbol = strlen(spelling) + 2 == strlen(whole) && map_has(&survey->identifiers, spelling);
        if (is_symbol) {
            spelling_add(&survey->names, spelling, strlen(spelling));
        } else if (strlen(spelling) >= SHORTEST_WORD &&
                   (hides_numbers || !private_word_is_short_number(text, *word))) {
            add_place(survey, spelling,
                      (StringWord){source, {string.start + word->start, string.start + word->end}, 0});
        }
    }
    array_free(&words);
}

static bool takes_tool_strings(const Source *source, const Token *token) {
    static const char *const words[] = {"asm",     "__asm",         "__asm__",
                                        "_Pragma", "__attribute__", "__has_include"};
    bool takes = false;
    for (size_t i = 0; token->kind == TOKEN_WORD && i < COUNT_OF(words); i++) {
        takes = takes || token_is(source, token, words[i]);
    }
    return takes;
}

/* The index of the last token of the next parentheses, or `index` if none are near. */
static size_t skip_arguments(const Source *source, const Tokens *tokens, size_t index) {
    for (size_t i = index + 1; i < tokens->count && i <= index + 2; i++) {
        if (token_is(source, &tokens->items[i], "(")) {
            size_t closing = tokens_closing(source->text, tokens, i);
            return closing < tokens->count ? closing : index;
        }
    }
    return index;
}

/* As in #pragma and #line. */
static bool is_for_the_preprocessor(const Source *source, const Token *token) {
    if (!token->in_directive) {
        return false;
    }
    while (!token->starts_line) {
        token--;
    }
    return token->kind != TOKEN_STRING && !token_is(source, token + 1, "define") &&
           !token_is(source, token + 1, "error");
}

static bool is_letter(const Source *source, const Token *token) {
    return token->kind == TOKEN_CHARACTER && token->span.end - token->span.start == strlen("'a'") &&
           is_letter_or_digit(source->text[token->span.start + 1]);
}

/* A word that is spelt as {'k', 'e', 'y'}. Returns the index of its last token. */
static size_t add_letters(StringSurvey *survey, const Source *source, const Tokens *tokens, size_t first) {
    size_t count = 1;
    while (first + 2 * count < tokens->count &&
           token_is(source, &tokens->items[first + 2 * count - 1], ",") &&
           is_letter(source, &tokens->items[first + 2 * count])) {
        count++;
    }
    char *word = arena_new(survey->arena, count + 1);
    for (size_t i = 0; i < count; i++) {
        word[i] = source->text[tokens->items[first + 2 * i].span.start + 1];
    }
    for (size_t i = 0; count >= SHORTEST_WORD && i < count; i++) {
        uint32_t at = tokens->items[first + 2 * i].span.start + 1;
        add_place(survey, word, (StringWord){source, {at, at + 1}, i});
    }
    return first + 2 * (count - 1);
}

/* By tokens, since a stopped search has no time to parse. Adjacent strings are one. */
static void survey_file(StringSurvey *survey, const Source *source) {
    const Tokens *tokens = tokens_of(source);
    Spans disabled = disabled_spans(source);
    for (size_t i = 0; i < tokens->count; i++) {
        const Token *first = &tokens->items[i];
        if (disabled_spans_hold(&disabled, first)) {
            continue;
        }
        if (is_letter(source, first)) {
            i = add_letters(survey, source, tokens, i);
            continue;
        }
        if (first->kind != TOKEN_STRING || is_for_the_preprocessor(source, first)) {
            i = takes_tool_strings(source, first) ? skip_arguments(source, tokens, i) : i;
            continue;
        }
        while (i + 1 < tokens->count && tokens->items[i + 1].kind == TOKEN_STRING) {
            i++;
        }
        const char *text = arena_copy(survey->arena, source->text + first->span.start,
                                      tokens->items[i].span.end - first->span.start);
        bool is_code = pattern_find(survey->code, text, NULL);
        for (const Token *token = first; token <= &tokens->items[i]; token++) {
            add_words(survey, source, token->span, is_code);
        }
    }
    array_free(&disabled);
}

static void add_names(Map *names, const Program *program) {
    array_each (source, &program->sources) {
        if ((*source)->kind != SOURCE_LIBRARY) {
            spelling_add(names, (*source)->path, strlen((*source)->path));
        }
    }
    array_each (step, &program->recipe.steps) {
        spelling_add(names, step->output, strlen(step->output));
    }
    array_each (name, &program->recipe.inherited) {
        spelling_add(names, *name, strlen(*name));
    }
    array_each (variable, &program->recipe.environment) {
        spelling_add(names, *variable, strcspn(*variable, "="));
    }
}

/* x for letters and 1 for digits, but for the last few, which spell the number. */
static char *neutral_word(const char *word, size_t number, Arena *arena) {
    char *neutral = arena_copy(arena, word, strlen(word));
    for (size_t i = strlen(word), digits = 0; i-- > 0;) {
        if (is_letter_or_digit(word[i])) {
            bool counts = number && i && digits++ < COUNTER_DIGITS;
            neutral[i] = (char)(counts ? '0' + number % 10 : isdigit((unsigned char)word[i]) ? '1' : 'x');
            number /= 10;
        }
    }
    return neutral;
}

static bool is_neutral(const char *word) {
    for (size_t i = strlen(word), seen = 0; i-- > 0;) {
        if (is_letter_or_digit(word[i])) {
            bool may_count = i && seen++ < COUNTER_DIGITS && isdigit((unsigned char)word[i]);
            if (!may_count && word[i] != 'x' && word[i] != '1') {
                return false;
            }
        }
    }
    return true;
}

static void delete_places(void *places) {
    array_free((StringWords *)places);
    free(places);
}

static void propose(const PassInput *input, Proposals *out) {
    StringSurvey survey = {.identifiers = visit_count_words(input->program),
                           .code = pattern_new(code_pattern, NULL),
                           .opening = pattern_new(opening_pattern, NULL),
                           .escape = pattern_new(escape_pattern, NULL),
                           .toolkit = pattern_new(toolkit_pattern, NULL),
                           .arena = &out->arena};
    add_names(&survey.names, input->program);
    array_each (source, &input->program->sources) {
        if (visit_is_code(*source)) {
            survey_file(&survey, *source);
        }
    }
    size_t number = 0;
    array_each (entry, &survey.words.entries) {
        const char *word = entry->key;
        if (is_neutral(word) || spelling_has(&survey.names, word) ||
            pattern_find(survey.toolkit, word, NULL)) {
            continue;
        }
        const char *neutral = neutral_word(word, ++number, &out->arena);
        proposals_begin(out);
        proposals_subject(out, "%s", word);
        array_each (place, (const StringWords *)entry->value) {
            proposals_replace(
                out, place->source, place->span,
                arena_copy(&out->arena, neutral + place->offset, place->span.end - place->span.start));
        }
    }
    map_free(&survey.words, delete_places);
    map_free(&survey.names, NULL);
    map_free(&survey.identifiers, NULL);
    pattern_delete(survey.code);
    pattern_delete(survey.opening);
    pattern_delete(survey.escape);
    pattern_delete(survey.toolkit);
}

const Pass pass_neutral_strings = {
    .name = "neutral-strings", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose};
