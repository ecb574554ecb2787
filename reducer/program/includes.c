/* Reads the directives of one file. */
#include "program/includes.h"

#include <ctype.h>
#include <stdatomic.h>

#include "program/source_private.h"
#include "program/token.h"

typedef struct IncludeReading {
    Array(Include) includes;
    Spans names;
} IncludeReading;

/* The directive from `hash` to `last`, which has at least one token after "include". */
static Include read_include(const Source *source, const Token *hash, const Token *last) {
    const Token *name = hash + 2;
    Include include = {.line = hash->span, .name = {name->span.start, last->span.end}, .computed = true};
    include.next = token_is(source, hash + 1, "include_next");
    while (include.line.start && strchr(" \t", source->text[include.line.start - 1])) {
        include.line.start--;
    }
    include.line.end = source_line(source, source_line_at(source, last->span.end - 1)).end;
    /* A comment that opens on this line and goes on must stay whole. */
    const char *rest = source->text + last->span.end;
    size_t rest_size = include.line.end - last->span.end;
    if (memmem(rest, rest_size, "/*", 2) && !memmem(rest, rest_size, "*/", 2)) {
        include.line.end = last->span.end;
    }
    if (name->kind == TOKEN_HEADER && name->span.end - name->span.start >= 2) {
        include.name = (Span){name->span.start + 1, name->span.end - 1};
        include.angled = source->text[name->span.start] == '<';
        include.computed = false;
    }
    return include;
}

static bool is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || (unsigned char)byte > 127 || (byte && strchr("_.+-", byte));
}

/* A name has an extension, or ends where a header's name would. */
static void find_names(const char *text, Span span, Spans *names) {
    for (uint32_t start = span.start, end; start < span.end; start = end + 1) {
        for (end = start; end < span.end && is_name_byte(text[end]); end++) {
        }
        if (end > start && (memchr(text + start, '.', end - start) || text[end] == '"' || text[end] == '>')) {
            array_push(names, (Span){start, end});
        }
    }
}

static void read_directive(const Source *source, const Tokens *tokens, size_t index,
                           IncludeReading *reading) {
    const Token *word = &tokens->items[index + 1], *last = word;
    while (last + 1 < tokens->items + tokens->count && !last[1].starts_line) {
        last++;
    }
    bool may_name =
        token_is(source, word, "define") || token_is(source, word, "if") || token_is(source, word, "elif");
    if (token_is(source, word, "include") || token_is(source, word, "include_next")) {
        array_push(&reading->includes, read_include(source, word - 1, last));
        may_name = array_last(&reading->includes)->computed;
    }
    if (may_name) {
        find_names(source->text, (Span){word->span.end, last->span.end}, &reading->names);
    }
}

static Includes *read_includes(const Source *source) {
    const Tokens *tokens = tokens_of(source);
    IncludeReading reading = {0};
    for (size_t i = 0; i + 2 < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        if (token->starts_line && token->in_directive && !token[1].starts_line && !token[2].starts_line) {
            read_directive(source, tokens, i, &reading);
        }
    }
    Includes *includes = memory_new(sizeof *includes + reading.names.count * sizeof(Span) +
                                    reading.includes.count * sizeof(Include));
    includes->items = (Include *)(includes->names + reading.names.count);
    array_each (include, &reading.includes) {
        includes->items[includes->count++] = *include;
    }
    array_free(&reading.includes);
    array_each (name, &reading.names) {
        includes->names[includes->name_count++] = *name;
    }
    array_free(&reading.names);
    return includes;
}

const Includes *includes_of(const Source *source) {
    void *known = source->map->includes;
    if (known) {
        return known;
    }
    Includes *includes = read_includes(source);
    if (atomic_compare_exchange_strong(&source->map->includes, &known, includes)) {
        return includes;
    }
    free(includes);
    return known;
}

static void add_name(Map *names, const char *text, Span span) {
    char *name = string_slice(text + span.start, span.end - span.start);
    map_put(names, name, NULL);
    free(name);
}

void includes_add_names(const Source *source, Map *names) {
    const Includes *includes = includes_of(source);
    for (size_t i = 0; i < includes->name_count; i++) {
        add_name(names, source->text, includes->names[i]);
    }
}

void includes_add_defined_names(const Step *step, Map *names) {
    array_each (argument, &step->arguments) {
        Spans spans = {0};
        if (argument->role == ARGUMENT_DEFINE || argument->role == ARGUMENT_HOST_COMPILER) {
            find_names(argument->value, (Span){0, (uint32_t)strlen(argument->value)}, &spans);
        }
        array_each (span, &spans) {
            add_name(names, argument->value, *span);
        }
        array_free(&spans);
    }
}
