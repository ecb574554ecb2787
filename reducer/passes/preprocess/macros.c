/* Expands every use of a macro and removes its definition: early where that shrinks the code or lets it be
 * parsed, and late where it grows it a little, since other passes can then cut what the macro hid. */
#include "analysis/text/macros.h"
#include "passes/kit/visit.h"

/* How many times its tokens a macro may become, in the late pass. */
enum { MOST_GROWTH = 3 };

typedef struct MacroCall {
    const Source *source;
    size_t index;
} MacroCall;

typedef Array(MacroCall) MacroCalls;

static void uses_delete(void *uses) {
    array_free((MacroCalls *)uses);
    free(uses);
}

static bool is_being_defined(const Source *source, size_t index) {
    return lexical_is(source, index - 1, "define undef") && lexical_starts_directive(source, index - 2);
}

static Map find_uses(const Program *program, Macros *macros) {
    Map uses = {0};
    array_each (entry, &macros->by_name.entries) {
        map_put(&uses, entry->key, memory_new(sizeof(MacroCalls)));
    }
    array_each (source, &program->sources) {
        for (size_t i = 0; visit_is_code(*source) && i < tokens_of(*source)->count; i++) {
            bool is_word = lexical_is_kind(*source, i, TOKEN_WORD);
            MacroCalls *list = is_word ? map_get(&uses, lexical_text(*source, i, &macros->arena)) : NULL;
            if (list && !is_being_defined(*source, i)) {
                array_push(list, (MacroCall){*source, i});
            }
        }
    }
    return uses;
}

typedef struct MacroExpansion {
    Macros *macros;
    const char *name;
    size_t tokens_before, tokens_after;
    MacroCall done; /* the end of the last use, within whose arguments others are already expanded */
} MacroExpansion;

/* In a directive, what a name means depends on where that is used; those macros go first. */
static bool expand_use(MacroExpansion *expansion, MacroCall use, Proposals *out) {
    const Token *token = &tokens_of(use.source)->items[use.index];
    const Macro *macro = macros_find(expansion->macros, expansion->name, use.source, token->span.start);
    if (token->in_directive || !macro) {
        return false;
    }
    bool is_done = use.source == expansion->done.source && use.index < expansion->done.index;
    if (is_done || macro->undefines ||
        (macro->has_parameters && !lexical_is(use.source, use.index + 1, "("))) {
        return true;
    }
    size_t end = (macro->has_parameters ? lexical_closing(use.source, use.index + 1) : use.index) + 1;
    Span span = lexical_span(use.source, use.index, end);
    Lexemes written = macros_read(expansion->macros, use.source, use.index, end), expanded = {0};
    bool sound = !lexical_has(use.source, span, "#") &&
                 macros_expand(expansion->macros, &written, use.source, span.start, &expanded);
    if (sound) {
        proposals_replace(out, use.source, span,
                          arena_format(&out->arena, " %s ", macros_spell(expansion->macros, &expanded)));
    }
    expansion->tokens_before += written.count;
    expansion->tokens_after += expanded.count;
    expansion->done = (MacroCall){use.source, end};
    array_free(&expanded);
    array_free(&written);
    return sound;
}

static void remove_flags(const Program *program, const char *name, Proposals *out) {
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            if (argument->role == ARGUMENT_DEFINE && strcspn(argument->value, "=(") == strlen(name) &&
                string_starts(argument->value, name)) {
                proposals_remove_argument(out, step->output, argument);
            }
        }
    }
}

/* Such as BEGIN_NAMESPACE or HOST_DEVICE: code that uses it cannot be parsed as it is written. */
static bool hides_syntax(const Macro *macro) {
    long depth = 0;
    bool has_specifier = false;
    array_each (lexeme, &macro->body) {
        depth += string_equal(lexeme->text, "{") - string_equal(lexeme->text, "}");
        has_specifier |=
            spelling_among(lexeme->text, strlen(lexeme->text),
                           "__host__ __device__ __global__ __forceinline__ __inline__ inline _Pragma");
    }
    return !macro->has_parameters && (depth != 0 || has_specifier);
}

static void propose_macro(const Program *program, MacroExpansion expansion, const MacroCalls *uses,
                          bool is_late, Proposals *out) {
    bool sound = true, has_statements = false, is_syntax = false;
    proposals_begin(out);
    array_each (use, uses) {
        sound = sound && expand_use(&expansion, *use, out);
    }
    array_each (macro, (Definitions *)map_get(&expansion.macros->by_name, expansion.name)) {
        has_statements |= macro->source && lexical_has(macro->source, macro->line, "; {");
        is_syntax |= hides_syntax(macro);
        if (macro->source) {
            proposals_delete(out, macro->source, macro->line);
        }
        expansion.tokens_before += macro->source ? lexical_count(macro->source, macro->line) : 0;
    }
    if (uses->count > 0) {
        remove_flags(program, expansion.name, out);
    }
    /* The statements of a macro all get the line of its use, so a fault could move among them unseen. */
    if (is_syntax || !has_statements) {
        proposals_preserve(out, is_syntax ? PRESERVES_MEANING : PRESERVES_EFFECTS);
    }
    bool waits = !is_syntax && expansion.tokens_after > expansion.tokens_before;
    if (!sound || waits != is_late ||
        (waits && expansion.tokens_after > MOST_GROWTH * expansion.tokens_before)) {
        proposals_abandon(out);
    }
}

static void propose_macros(const Program *program, bool is_late, Proposals *out) {
    Macros macros = macros_of(program);
    Map uses = macros.by_name.entries.count > 0 ? find_uses(program, &macros) : (Map){0};
    array_each (entry, &uses.entries) {
        propose_macro(program, (MacroExpansion){.macros = &macros, .name = entry->key}, entry->value, is_late,
                      out);
    }
    map_free(&uses, uses_delete);
    macros_free(&macros);
}

static void propose_early(const PassInput *input, Proposals *out) {
    propose_macros(input->program, false, out);
}

static void propose_late(const PassInput *input, Proposals *out) {
    propose_macros(input->program, true, out);
}

const Pass pass_macros = {.name = "macros", .style = PASS_TIDY, .may_grow = true, .propose = propose_early};
const Pass pass_large_macros = {.name = "large-macros", .may_grow = true, .propose = propose_late};
