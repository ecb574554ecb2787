/* Replaces a call that is given a block of code by that block. Of a dispatch macro, one case stays, with the
 * names that the macro declares for it:
 *
 *     BOOL_SWITCH(causal, Causal, [&] { run<Causal>(); });     { constexpr bool Causal = true; run<Causal>();
 * }
 *
 * It works on tokens, since a macro's arguments need not be C++. The block's own text is not touched. */
#include "analysis/text/macros.h"
#include "passes/kit/visit.h"
#include "program/lexical.h"

enum { MOST_CASES = 16 };

#define PLACEHOLDER "cured_block"

/* As indexes of tokens. */
typedef struct DispatchCall {
    const Source *source;
    size_t first, open, close; /* the start of the statement, and its parentheses */
    size_t end;                /* after the statement */
} DispatchCall;

static bool is(const Lexemes *lexemes, size_t index, const char *spellings) {
    const char *text = index < lexemes->count ? lexemes->items[index].text : "";
    return *text && spelling_among(text, strlen(text), spellings);
}

/* The name that the statement declares, if it is an alias or has an initialiser; else NULL. */
static const char *declared_name(const Lexemes *code, size_t first, size_t end) {
    size_t at = first;
    while (at < end && !is(code, at, "= ( ;")) {
        at++;
    }
    bool declares = is(code, first, "typedef") ? is(code, at, ";") : is(code, at, "=");
    return declares && at > first + 1 && code->items[at - 1].kind == TOKEN_WORD ? code->items[at - 1].text
                                                                                : NULL;
}

/* The declarations in scope at `place` that the block needs, and those that they need. */
static const char *declarations_for(Macros *macros, const Lexemes *code, size_t place, const Source *source,
                                    Span block) {
    const char *text = "";
    Map needed = {0};
    lexical_count_words(source, block, &needed);
    for (size_t at = place, depth = 0; at-- > 0;) {
        depth = depth + is(code, at, "}") - (depth > 0 && is(code, at, "{"));
        size_t first = at;
        while (depth == 0 && is(code, at, ";") && first > 0 && !is(code, first - 1, "; { } :")) {
            first--;
        }
        const char *name = declared_name(code, first, at + 1);
        if (name && map_has(&needed, name)) {
            Lexemes statement = {code->items + first, at + 1 - first, 0};
            text = arena_format(&macros->arena, "%s\n%s", macros_spell(macros, &statement), text);
            array_each (lexeme, &statement) {
                map_put(&needed, lexeme->text, NULL);
            }
        }
    }
    map_free(&needed, NULL);
    return text;
}

/* What each case of the macro declares for the block. */
static void add_cases(Macros *macros, DispatchCall call, size_t open, size_t close, Strings *cases) {
    Lexemes written = macros_read(macros, call.source, call.first, open + 1), expanded = {0};
    Lexemes rest = macros_read(macros, call.source, close, call.close + 1);
    array_push(&written, (Lexeme){.text = PLACEHOLDER, .kind = TOKEN_WORD});
    array_each (lexeme, &rest) {
        array_push(&written, *lexeme);
    }
    Span block = lexical_span(call.source, open, close + 1);
    bool sound = macros_expand(macros, &written, call.source, block.start, &expanded);
    for (size_t at = 0; sound && at < expanded.count && cases->count < MOST_CASES; at++) {
        if (is(&expanded, at, PLACEHOLDER)) {
            strings_add_new(cases, declarations_for(macros, &expanded, at, call.source, block));
        }
    }
    array_free(&written);
    array_free(&rest);
    array_free(&expanded);
}

/* A lambda's parameters become variables. That changes what the code computes, but not how it compiles. */
static const char *parameters_before(DispatchCall call, size_t block, Arena *arena) {
    const Source *source = call.source;
    size_t open = 0;
    for (size_t at = block - 1; at > call.open && !lexical_is(source, at, ", ( ]"); at--) {
        if (lexical_is(source, at, ")")) {
            at = open = lexical_opening(source, at);
        }
    }
    const char *text = "";
    size_t close = open ? lexical_closing(source, open) : 0;
    for (size_t at = open + 1; at < close; at++) {
        const char *token = lexical_is(source, at, ",")      ? "{};\n"
                            : lexical_is(source, at, "& &&") ? ""
                                                             : lexical_text(source, at, arena);
        text = arena_format(arena, "%s %s%s", text, token, at + 1 == close ? "{};\n" : "");
    }
    return text;
}

static void propose_block(const PassInput *input, Macros *macros, DispatchCall call, size_t open,
                          Proposals *out) {
    const Source *source = call.source;
    size_t close = lexical_closing(source, open);
    const char *parameters = parameters_before(call, open, &out->arena);
    Strings cases = {0};
    if (!*parameters || input->failure->phase == PHASE_BUILD) {
        add_cases(macros, call, open, close, &cases);
    }
    array_each (declarations, &cases) {
        proposals_begin(out);
        proposals_replace(out, source, lexical_span(source, call.first, open + 1),
                          arena_format(&out->arena, "{\n%s%s", *declarations, parameters));
        proposals_replace(out, source, lexical_span(source, close, call.end), "}");
    }
    strings_free(&cases);
}

static bool holds_statements(const Source *source, size_t open) {
    return lexical_is(source, open, "{") &&
           lexical_has(source, lexical_span(source, open, lexical_closing(source, open)), ";");
}

static void propose_call(const PassInput *input, Macros *macros, DispatchCall call, Proposals *out) {
    for (size_t at = call.open + 1; at < call.close; at++) {
        if (holds_statements(call.source, at)) {
            propose_block(input, macros, call, at, out);
        }
        at = lexical_is(call.source, at, "{") ? lexical_closing(call.source, at) : at;
    }
}

/* A statement that is one call, such as `a::f(...);`, or a macro's use without the semicolon. */
static bool call_at(const Source *source, size_t first, DispatchCall *call) {
    size_t open = first;
    while (lexical_is_kind(source, open, TOKEN_WORD) && lexical_is(source, open + 1, "::")) {
        open += 2;
    }
    if (!lexical_is(source, first - 1, "; { } ) : else") || tokens_of(source)->items[first].in_directive ||
        !lexical_is_kind(source, open, TOKEN_WORD) ||
        lexical_is(source, open, "if for while switch return") || !lexical_is(source, ++open, "(")) {
        return false;
    }
    size_t close = lexical_closing(source, open);
    *call = (DispatchCall){source, first, open, close, close + 1 + lexical_is(source, close + 1, ";")};
    return lexical_is(source, close + 1, "; }") || lexical_is_kind(source, close + 1, TOKEN_WORD);
}

static void propose(const PassInput *input, Proposals *out) {
    Macros macros = macros_of(input->program);
    array_each (source, &input->program->sources) {
        for (size_t i = 0; visit_is_code(*source) && i < tokens_of(*source)->count; i++) {
            DispatchCall call;
            if (call_at(*source, i, &call)) {
                propose_call(input, &macros, call, out);
            }
        }
    }
    macros_free(&macros);
}

const Pass pass_dispatch = {.name = "dispatch", .may_grow = true, .propose = propose};
