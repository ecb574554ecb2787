/* Expands macros as the preprocessor does: arguments first, then # and ##, then the result again.
 * A call whose name comes from an expansion and whose arguments follow it stays, and is still correct. */
#include "analysis/text/macros.h"

enum { DEEPEST_EXPANSION = 200, MOST_EXPANDED_TOKENS = 200000 };

typedef struct Expander {
    Macros *macros;
    const Source *source;
    uint32_t offset;
    Array(const Macro *) active;
    size_t depth, produced;
} Expander;

/* A part of a Lexemes. */
typedef struct TokenRun {
    const Lexeme *start, *end;
} TokenRun;

typedef Array(TokenRun) Runs;

static bool expand(Expander *expander, TokenRun input, Lexemes *out);

static TokenRun run_of(const Lexemes *lexemes) {
    return (TokenRun){lexemes->items, lexemes->count ? lexemes->items + lexemes->count : lexemes->items};
}

static bool is(const Lexeme *lexeme, TokenRun run, const char *text) {
    return lexeme >= run.start && lexeme < run.end && string_equal(lexeme->text, text);
}

/* Returns the closing parenthesis, or NULL. */
static const Lexeme *split_arguments(const Macro *macro, TokenRun call, Runs *arguments) {
    const Lexeme *start = call.start + 1;
    size_t depth = 0;
    for (const Lexeme *at = call.start; at < call.end; at++) {
        depth += is(at, call, "(");
        depth -= is(at, call, ")");
        bool takes_rest = macro->variadic && arguments->count + 1 == macro->parameters.count;
        if (depth == 0 || (depth == 1 && !takes_rest && is(at, call, ","))) {
            array_push(arguments, (TokenRun){start, at});
            start = at + 1;
        }
        if (depth == 0) {
            if (macro->variadic && arguments->count + 1 == macro->parameters.count) {
                array_push(arguments, (TokenRun){at, at});
            }
            bool takes_none = macro->parameters.count == 0 && at == call.start + 1;
            return takes_none || arguments->count == macro->parameters.count ? at : NULL;
        }
    }
    return NULL;
}

static const TokenRun *argument_for(const Macro *macro, const Runs *arguments, const Lexeme *lexeme) {
    for (size_t i = 0; i < macro->parameters.count && i < arguments->count; i++) {
        if (string_equal(macro->parameters.items[i], lexeme->text)) {
            return &arguments->items[i];
        }
    }
    return NULL;
}

static Lexeme stringify(Expander *expander, TokenRun argument) {
    Text text = {0};
    for (const Lexeme *at = argument.start; at < argument.end; at++) {
        text_add(&text, at->spaced && at > argument.start ? " " : "");
        for (const char *character = at->text; *character; character++) {
            text_add(&text, *character == '"' || *character == '\\' ? "\\" : "");
            text_char(&text, *character);
        }
    }
    Lexeme string = {arena_format(&expander->macros->arena, "\"%s\"", text_string(&text)), TOKEN_STRING, true,
                     false};
    text_free(&text);
    return string;
}

/* The preprocessor would have made this a number before pasting it, and nothing else here knows it. */
static const char *pasted_text(Expander *expander, const Lexeme *lexeme) {
    if (!string_equal(lexeme->text, "__LINE__")) {
        return lexeme->text;
    }
    return arena_format(&expander->macros->arena, "%u", source_line_at(expander->source, expander->offset));
}

static void paste(Expander *expander, Lexemes *out, size_t right) {
    Lexeme *left = &out->items[right - 1];
    left->text = arena_format(&expander->macros->arena, "%s%s", left->text, pasted_text(expander, left + 1));
    left->exhausted = false;
    array_remove(out, right);
}

static void append(Lexemes *out, TokenRun run) {
    for (const Lexeme *at = run.start; at < run.end; at++) {
        array_push(out, *at);
    }
}

/* Joins what was just appended, from `start` on, to the `left_size` tokens before the ##. */
static void join(Expander *expander, Lexemes *out, size_t start, size_t left_size) {
    if (left_size == 0 || start == 0) {
        return;
    }
    bool after_comma = string_equal(out->items[start - 1].text, ",");
    if (after_comma && out->count == start) {
        out->count--; /* GNU's `, ##__VA_ARGS__` */
    } else if (!after_comma && out->count > start) {
        paste(expander, out, start);
    }
}

static bool substitute(Expander *expander, const Macro *macro, const Runs *arguments, Lexemes *out) {
    TokenRun body = run_of(&macro->body);
    size_t left_size = 0;
    for (const Lexeme *at = body.start; at < body.end; at++) {
        bool pastes = at > body.start && is(at - 1, body, "##"), spaced = at->spaced;
        const TokenRun *argument = argument_for(macro, arguments, at);
        size_t start = out->count;
        if (is(at, body, "##")) {
            continue;
        }
        if (is(at, body, "__VA_OPT__")) {
            return false;
        }
        if (is(at, body, "#") && at + 1 < body.end && argument_for(macro, arguments, at + 1)) {
            array_push(out, stringify(expander, *argument_for(macro, arguments, ++at)));
        } else if (!argument) {
            array_push(out, *at);
        } else if (pastes || is(at + 1, body, "##")) {
            append(out, *argument);
        } else if (!expand(expander, *argument, out)) {
            return false;
        }
        size_t added = out->count - start;
        if (added > 0) {
            out->items[start].spaced = spaced;
        }
        if (pastes) {
            join(expander, out, start, left_size);
        }
        left_size = pastes ? left_size + added : added;
    }
    return true;
}

static bool is_active(const Expander *expander, const Macro *macro) {
    array_each (active, &expander->active) {
        if (*active == macro) {
            return true;
        }
    }
    return false;
}

/* Expands the use that `rest` starts with. Returns its last token, or NULL. */
static const Lexeme *expand_use(Expander *expander, const Macro *macro, TokenRun rest, Lexemes *out) {
    Runs arguments = {0};
    Lexemes replaced = {0};
    size_t start = out->count;
    const Lexeme *last = macro->has_parameters
                             ? split_arguments(macro, (TokenRun){rest.start + 1, rest.end}, &arguments)
                             : rest.start;
    bool sound = last && substitute(expander, macro, &arguments, &replaced);
    array_push(&expander->active, macro);
    sound = sound && expand(expander, run_of(&replaced), out);
    expander->active.count--;
    if (out->count > start) {
        out->items[start].spaced = rest.start->spaced;
    }
    array_free(&replaced);
    array_free(&arguments);
    return sound ? last : NULL;
}

static bool expand(Expander *expander, TokenRun input, Lexemes *out) {
    bool sound = ++expander->depth < DEEPEST_EXPANSION;
    for (const Lexeme *at = input.start; sound && at < input.end; at++) {
        const Macro *macro = at->kind == TOKEN_WORD && !at->exhausted
                                 ? macros_find(expander->macros, at->text, expander->source, expander->offset)
                                 : NULL;
        bool is_use = macro && !macro->undefines && (!macro->has_parameters || is(at + 1, input, "("));
        if (is_use && !is_active(expander, macro)) {
            at = expand_use(expander, macro, (TokenRun){at, input.end}, out);
        } else {
            array_push(out, *at);
            array_last(out)->exhausted |= is_use;
        }
        if (!at || ++expander->produced > MOST_EXPANDED_TOKENS) {
            sound = false;
            break;
        }
    }
    expander->depth--;
    return sound;
}

bool macros_expand(Macros *macros, const Lexemes *input, const Source *source, uint32_t offset,
                   Lexemes *out) {
    Expander expander = {.macros = macros, .source = source, .offset = offset};
    bool sound = expand(&expander, run_of(input), out);
    array_free(&expander.active);
    return sound;
}

const char *macros_spell(Macros *macros, const Lexemes *lexemes) {
    Text text = {0};
    array_each (lexeme, lexemes) {
        if (lexeme > lexemes->items && (lexeme->spaced || spellings_join(lexeme[-1].text, lexeme->text))) {
            text_char(&text, ' ');
        }
        text_add(&text, lexeme->text);
    }
    const char *spelling = arena_string(&macros->arena, text_string(&text));
    text_free(&text);
    return spelling;
}
