/* A declaration stays if a declaration that stays spells its name, in whatever scope. So overloads and
 * specialisations stay or go together, and every name means what it meant. */
#include "runner/build/prelude/prune.h"

#include <ctype.h>

/* Pragmas that come in pairs or hold from there on. Others concern only the code that follows them. */
static const char *const lasting_pragmas[] = {"push", "pop", "diag", "pack", "system_header", "STDC", NULL};

static void add_words(Map *words, const PreludeCode *code, size_t first, size_t end) {
    Text buffer = {0};
    for (size_t i = first; i < end; i++) {
        if (code->tokens.items[i].kind == TOKEN_WORD) {
            map_put(words, code_spell(code, i, &buffer), NULL);
        }
    }
    text_free(&buffer);
}

void words_collect(Map *words, const char *text, size_t size) {
    PreludeCode code = {text, tokens_split(text, size, false)};
    add_words(words, &code, 0, code.tokens.count);
    array_free(&code.tokens);
}

static void keep(const Outline *outline, size_t index, bool *kept, Map *spelt) {
    if (!kept[index]) {
        kept[index] = true;
        const Declaration *declaration = &outline->declarations.items[index];
        add_words(spelt, &outline->code, declaration->first, declaration->end);
    }
}

/* The set is also the queue, since its entries are in order of insertion. */
static bool *choose(const Outline *outline, Map *spelt) {
    bool *kept = memory_new(outline->declarations.count + 1);
    for (size_t i = 0; i < outline->declarations.count; i++) {
        if (!outline->declarations.items[i].optional) {
            keep(outline, i, kept, spelt);
        }
    }
    for (size_t next = 0; next < spelt->entries.count; next++) {
        const Indices *indices = map_get(&outline->by_name, spelt->entries.items[next].key);
        for (size_t i = 0; indices && i < indices->count; i++) {
            keep(outline, indices->items[i], kept, spelt);
        }
    }
    return kept;
}

static bool line_lasts(const char *line, size_t size) {
    if (size < 3 || line[0] != '#') {
        return false;
    }
    bool lasts = isdigit((unsigned char)line[2]);
    for (const char *const *word = lasting_pragmas; *word && !lasts; word++) {
        lasts = memmem(line, size, *word, strlen(*word)) != NULL;
    }
    return lasts;
}

static void write_blank(Text *out, const char *text, Span span) {
    const char *line = text + span.start, *end = text + span.end;
    for (const char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
        size_t size = (size_t)(stop - line);
        text_append(out, line, line_lasts(line, size) ? size : 0);
        text_char(out, '\n');
    }
}

void prune(const Outline *outline, Map *spelt, Text *out) {
    bool *kept = choose(outline, spelt);
    uint32_t written = 0;
    for (size_t i = 0; i < outline->declarations.count; i++) {
        Span span = outline->declarations.items[i].span;
        if (!kept[i]) {
            text_append(out, outline->code.text + written, span.start - written);
            write_blank(out, outline->code.text, span);
            written = span.end;
        }
    }
    text_append(out, outline->code.text + written, outline->size - written);
    free(kept);
}
