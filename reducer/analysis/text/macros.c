/* Collects the definitions of macros. */
#include "analysis/text/macros.h"

#include "program/lexical.h"

Lexemes macros_read(Macros *macros, const Source *source, size_t first, size_t end) {
    const Token *tokens = tokens_of(source)->items;
    Lexemes lexemes = {0};
    for (size_t i = first; i < end; i++) {
        array_push(&lexemes, (Lexeme){.text = lexical_text(source, i, &macros->arena),
                                      .kind = tokens[i].kind,
                                      .spaced = i > first && tokens[i - 1].span.end < tokens[i].span.start});
    }
    return lexemes;
}

/* Returns the index of the closing parenthesis. */
static size_t read_parameters(Macros *macros, const Source *source, size_t open, size_t end, Macro *macro) {
    size_t i = open + 1;
    for (; i < end && !lexical_is(source, i, ")"); i++) {
        if (lexical_is_kind(source, i, TOKEN_WORD)) {
            strings_add(&macro->parameters, lexical_text(source, i, &macros->arena));
        } else if (lexical_is(source, i, "...")) {
            macro->variadic = true;
            if (!lexical_is_kind(source, i - 1, TOKEN_WORD)) {
                strings_add(&macro->parameters, "__VA_ARGS__");
            }
        }
    }
    return i;
}

static void add_definition(Macros *macros, const Source *source, const Directive *directive, Macro macro) {
    const Token *tokens = tokens_of(source)->items;
    size_t name = directive->first + 2, body = name + 1;
    if (name >= directive->end || !directive_is(source, directive, "define undef")) {
        return;
    }
    macro.undefines = directive_is(source, directive, "undef");
    macro.has_parameters = body < directive->end && lexical_is(source, body, "(") &&
                           tokens[name].span.end == tokens[body].span.start;
    if (macro.has_parameters) {
        body = read_parameters(macros, source, body, directive->end, &macro) + 1;
    }
    macro.body = macros_read(macros, source, body, directive->end);
    const char *key = lexical_text(source, name, &macros->arena);
    if (!map_has(&macros->by_name, key)) {
        map_put(&macros->by_name, key, memory_new(sizeof(Definitions)));
    }
    Definitions *definitions = map_get(&macros->by_name, key);
    array_push(definitions, macro);
}

static void add_file(Macros *macros, const Source *source) {
    Directives directives = directives_of(source);
    unsigned outermost = directives_guard(source, &directives) ? 1 : 0;
    array_each (directive, &directives) {
        Macro macro = {
            .source = source, .line = directive->line, .conditional = directive->depth > outermost};
        add_definition(macros, source, directive, macro);
    }
    array_free(&directives);
}

/* -DNAME=VALUE is read as the directive that it stands for. */
static void add_flag(Macros *macros, const Argument *argument) {
    if (argument->role != ARGUMENT_DEFINE || !string_starts(argument->option, "-D")) {
        return;
    }
    const char *flag = argument->value;
    int length = (int)strcspn(flag, "=");
    char *text = string_format("#define %.*s %s", length, flag, flag[length] ? flag + length + 1 : "1");
    const Source *line = source_new("-D", SOURCE_CODE, text, strlen(text));
    add_definition(macros, line, &(Directive){.end = tokens_of(line)->count}, (Macro){0});
    source_release(line);
    free(text);
}

Macros macros_of(const Program *program) {
    Macros macros = {0};
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            add_flag(&macros, argument);
        }
    }
    array_each (source, &program->sources) {
        if ((*source)->text && ((*source)->kind == SOURCE_CODE || (*source)->kind == SOURCE_RUNTIME_CODE)) {
            add_file(&macros, *source);
        }
    }
    return macros;
}

static void definitions_delete(void *definitions) {
    array_each (macro, (Definitions *)definitions) {
        strings_free(&macro->parameters);
        array_free(&macro->body);
    }
    array_free((Definitions *)definitions);
    free(definitions);
}

void macros_free(Macros *macros) {
    map_free(&macros->by_name, definitions_delete);
    arena_free(&macros->arena);
}

static bool are_alike(const Macro *left, const Macro *right) {
    bool alike = left->undefines == right->undefines && left->has_parameters == right->has_parameters &&
                 left->parameters.count == right->parameters.count && left->body.count == right->body.count;
    for (size_t i = 0; alike && i < left->body.count; i++) {
        alike = string_equal(left->body.items[i].text, right->body.items[i].text);
    }
    return alike;
}

const Macro *macros_find(const Macros *macros, const char *name, const Source *source, uint32_t offset) {
    const Definitions *definitions = map_get(&macros->by_name, name);
    const Macro *nearest = NULL, *agreed = NULL;
    bool all_agree = true;
    if (!definitions) {
        return NULL;
    }
    array_each (macro, definitions) {
        if (macro->source == source && macro->line.end > offset) {
            continue;
        }
        nearest = macro->source == source ? macro : nearest;
        all_agree = all_agree && !macro->conditional && (!agreed || are_alike(agreed, macro));
        agreed = macro;
    }
    if (nearest) {
        return nearest->conditional ? NULL : nearest;
    }
    return all_agree ? agreed : NULL;
}

bool macros_may_name(const Source *source, size_t index) {
    Span span = lexical_span(source, index, index + 1);
    size_t length = span.end - span.start;
    return lexical_is_kind(source, index, TOKEN_WORD) && length > 2 &&
           strspn(source->text + span.start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == length;
}
