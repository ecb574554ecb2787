#include "search/twins.h"

#include "program/token.h"

/* This runs before the builds, on one core. */
enum { MOST_TOKENS = 20000 };

/* With their lines: of two equal statements, only one may be where the failure is. */
static Hash hash_tokens(const Source *source) {
    Text text = {0};
    array_each (token, tokens_of(source)) {
        uint32_t line = source_origin(source, token->span).line;
        text_append(&text, (const char *)&line, sizeof line);
        text_add(&text, !token->in_directive ? " " : token->starts_line ? "\n" : "#");
        text_append(&text, source->text + token->span.start, token->span.end - token->span.start);
    }
    Hash hash = hash_bytes(text_string(&text), text.size);
    text_free(&text);
    return hash;
}

bool twins_has_seen(Map *seen, const Program *base, const Program *cut) {
    size_t tokens = program_size(base).tokens;
    if (tokens > MOST_TOKENS || program_size(cut).tokens >= tokens) {
        return false;
    }
    Hash hash = recipe_hash(&cut->recipe);
    array_each (item, &cut->sources) {
        const Source *source = *item;
        bool is_cut = source->kind == SOURCE_CODE && source != program_source(base, source->path);
        hash = hash_add(hash_add_string(hash, source->path), is_cut ? hash_tokens(source) : source->hash);
    }
    HashName name = hash_name(hash);
    bool is_known = map_has(seen, name.text);
    map_put(seen, name.text, NULL);
    return is_known;
}
