#include "program/coverage.h"

#include "program/token.h"

static const char marks[] = {[COVERED_UNKNOWN] = ' ', [COVERED_NEVER_RAN] = '-', [COVERED_RAN] = '+'};

static Covered covered_at(const json_t *coverage, Place place) {
    const json_t *lines = place.path ? json_object_get(coverage, place.path) : NULL;
    const char *mark = place.line && place.line <= json_string_length(lines)
                           ? memchr(marks, json_string_value(lines)[place.line - 1], sizeof marks)
                           : NULL;
    return mark ? (Covered)(mark - marks) : COVERED_UNKNOWN;
}

Covered coverage_of(const json_t *coverage, const Source *source, Span span) {
    const Tokens *tokens = tokens_of(source);
    Covered most = COVERED_UNKNOWN;
    for (size_t i = tokens_from(tokens, span.start);
         coverage && most != COVERED_RAN && i < tokens->count && tokens->items[i].span.start < span.end;
         i++) {
        Covered own = covered_at(coverage, source_origin(source, tokens->items[i].span));
        most = own > most ? own : most;
    }
    return most;
}

void coverage_add(Map *files, const Source *source, uint32_t line, bool ran) {
    uint32_t count = source_line_count(source);
    char *lines = map_get(files, source->path);
    if (!lines) {
        lines = memset(memory_new(count + 1), marks[COVERED_UNKNOWN], count);
        map_put(files, source->path, lines);
    }
    if (line <= count && lines[line - 1] != marks[COVERED_RAN]) {
        lines[line - 1] = marks[ran ? COVERED_RAN : COVERED_NEVER_RAN];
    }
}

json_t *coverage_take(Map *files) {
    json_t *coverage = files->entries.count ? json_object() : NULL;
    array_each (entry, &files->entries) {
        json_object_set_new(coverage, entry->key, json_string(entry->value));
    }
    map_free(files, free);
    return coverage;
}
