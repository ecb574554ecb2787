/* The origin is known by a line of the original project; a Source's map says what became of that line. */
#include "passes/kit/origin_call.h"

#include "program/lexical.h"

Excerpt origin_line(const Program *program, const Frame *frame) {
    Excerpt found = {0};
    array_each (source, &program->sources) {
        if (found.source || !frame || !frame->file || !source_is_compiled(*source)) {
            continue;
        }
        Spans spans = source_find_origin(*source, (Place){frame->file, frame->line});
        if (spans.count > 0) {
            found = (Excerpt){*source, {spans.items[0].start, array_last(&spans)->end}};
        }
        array_free(&spans);
    }
    return found;
}

/* The last token of the call whose list opens at `open`, or 0 if that is not the call sought. */
static size_t call_end(const Source *source, size_t open, const char *call) {
    if (lexical_is(source, open, "<<<") && string_equal(call, "cudaLaunchKernel")) {
        open = lexical_list_closing(source, open) + 1;
    } else if (!lexical_is(source, open - 1, call)) {
        return 0;
    }
    size_t close = lexical_closing(source, open);
    return lexical_is(source, open, "(") && close > open ? close : 0;
}

const Source *origin_call(const Program *program, const Failure *failure, size_t *open) {
    const Frame *site = failure_site(failure);
    const Source *source = failure->call ? origin_line(program, site).source : NULL;
    if (!source) {
        return NULL;
    }
    const Tokens *tokens = tokens_of(source);
    for (*open = 1; *open < tokens->count; ++*open) {
        size_t end = call_end(source, *open, failure->call);
        if (end == 0) {
            continue;
        }
        Span call = {tokens->items[*open - 1].span.start, tokens->items[end].span.end};
        if (source_came_from(source, call, site->file, site->line, site->line)) {
            return source;
        }
    }
    return NULL;
}

const char *origin_value(const Failure *failure, const char *parameter) {
    size_t size = strlen(parameter);
    array_each (value, &failure->values) {
        if (string_starts(*value, parameter) && (*value)[size] == '=') {
            return *value + size + 1;
        }
    }
    return NULL;
}

const char *origin_extent(Arena *arena, const uint32_t extent[3]) {
    if (extent[2] != 1) {
        return arena_format(arena, "dim3(%u, %u, %u)", extent[0], extent[1], extent[2]);
    }
    return extent[1] != 1 ? arena_format(arena, "dim3(%u, %u)", extent[0], extent[1])
                          : arena_format(arena, "%u", extent[0]);
}
