/* Namespaces and extern "C" blocks are stepped into; their own braces belong to no declaration. */
#include "runner/build/prelude/outline.h"

static Tokens tokens_without_directives(const char *text, size_t size) {
    Tokens tokens = tokens_split(text, size, false);
    size_t kept = 0;
    array_each (token, &tokens) {
        if (!token->in_directive) {
            tokens.items[kept++] = *token;
        }
    }
    tokens.count = kept;
    return tokens;
}

/* The index after the "{" that opens a namespace or a linkage block at `start`, or else `start`. */
static size_t skip_opening(const PreludeCode *code, size_t start) {
    if (code_is(code, start, "extern") && code_is(code, start + 2, "{")) {
        return start + 3;
    }
    size_t at = start + code_is(code, start, "inline");
    if (!code_is(code, at, "namespace")) {
        return start;
    }
    while (at < code->tokens.count && !code_is(code, at, "{") && !code_is(code, at, ";")) {
        at++;
    }
    return code_is(code, at, "{") ? at + 1 : start;
}

static void index_under(Outline *outline, const char *name) {
    Indices *indices = map_get(&outline->by_name, name);
    if (!indices) {
        indices = memory_new(sizeof *indices);
        map_put(&outline->by_name, name, indices);
    }
    array_push(indices, outline->declarations.count);
}

/* An operator is of no use without a type among its parameters. Says whether any name was indexed. */
static bool index_names(Outline *outline, const DeclarationReading *reading, Map *types) {
    Text buffer = {0};
    bool indexed = false;
    array_each (token, &reading->names) {
        const char *name = code_spell(&outline->code, *token, &buffer);
        if (!reading->is_operator || map_has(types, name)) {
            index_under(outline, name);
            indexed = true;
        }
        if (reading->is_type && !reading->is_operator) {
            map_put(types, name, NULL);
        }
    }
    text_free(&buffer);
    return indexed;
}

/* Returns the index after it. */
static size_t add_declaration(Outline *outline, size_t first, Map *types) {
    DeclarationReading reading = declaration_read(&outline->code, first);
    const Token *tokens = outline->code.tokens.items;
    Span span = {first ? tokens[first - 1].span.end : 0, tokens[reading.end - 1].span.end};
    bool optional = index_names(outline, &reading, types);
    array_push(&outline->declarations, (Declaration){first, reading.end, span, optional});
    array_free(&reading.names);
    return reading.end;
}

Outline *outline_new(const char *text) {
    Outline *outline = memory_new(sizeof *outline);
    outline->size = strlen(text);
    outline->code = (PreludeCode){string_copy(text), tokens_without_directives(text, outline->size)};
    const PreludeCode *code = &outline->code;
    Map types = {0};
    for (size_t at = 0; at < code->tokens.count;) {
        size_t inside = code_is(code, at, "}") ? at + 1 : skip_opening(code, at);
        at = inside > at ? inside : add_declaration(outline, at, &types);
    }
    map_free(&types, NULL);
    return outline;
}

static void indices_delete(void *value) {
    Indices *indices = value;
    array_free(indices);
    free(indices);
}

void outline_delete(Outline *outline) {
    if (!outline) {
        return;
    }
    map_free(&outline->by_name, indices_delete);
    array_free(&outline->declarations);
    array_free(&outline->code.tokens);
    free((char *)outline->code.text);
    free(outline);
}
