#include "analysis/instrument/packed_launch.h"

#include "program/edit.h"
#include "program/lexical.h"

enum { KERNEL, GRID, BLOCK, ARGUMENTS, SHARED, STREAM, MOST_OPERANDS };

/* `(void *)x` and `reinterpret_cast<void *>(x)` give `x`. */
static Span without_casts(const Source *source, Span span) {
    size_t first = lexical_index(source, span.start), end = lexical_index(source, span.end);
    if (lexical_is(source, first, "reinterpret_cast static_cast const_cast")) {
        return without_casts(source, lexical_span(source, lexical_skip_angles(source, first + 1), end));
    }
    size_t after = lexical_skip(source, first);
    if (!lexical_is(source, first, "(") || after == first + 1) {
        return span;
    }
    return without_casts(source, after < end ? lexical_span(source, after, end)
                                             : lexical_span(source, first + 1, end - 1));
}

/* What `&x` is the address of; empty for anything else. */
static Span addressed(const Source *source, Span span) {
    span = without_casts(source, span);
    size_t first = lexical_index(source, span.start);
    return lexical_is(source, first, "&") ? lexical_span(source, first + 1, lexical_index(source, span.end))
                                          : (Span){0};
}

/* The brace of `name[] = {`, if that is the last mention before the call of what `operand` names; else 0. */
static size_t list_of(const Source *source, Span operand, size_t call) {
    Span element = addressed(source, operand);
    Span named = span_is_empty(element) ? without_casts(source, operand) : element;
    size_t name = lexical_index(source, named.start), at = call;
    bool is_whole = span_is_empty(element)
                        ? lexical_count(source, named) == 1
                        : lexical_count(source, named) == 4 && lexical_is(source, name + 2, "0");
    char *word = source_slice(source, lexical_span(source, name, name + 1));
    while (at && !lexical_equals(source, at, word)) {
        at--;
    }
    free(word);
    size_t equals = lexical_skip(source, at + 1);
    return is_whole && lexical_is(source, at + 1, "[") && lexical_is(source, equals, "=") &&
                   lexical_is(source, equals + 1, "{")
               ? equals + 1
               : 0;
}

typedef Array(Piece) LaunchPieces;

static void add(LaunchPieces *pieces, const Source *source, Span call, const char *before, Span copied) {
    array_push(pieces, {.source = source, .span = call, .text = before});
    if (!span_is_empty(copied)) {
        array_push(pieces, {.source = source, .span = copied});
    }
}

static const Program *respell(const Program *program, const Source *source, size_t at) {
    Spans operands = lexical_items(source, at + 1, true);
    size_t list = operands.count > ARGUMENTS && operands.count <= MOST_OPERANDS
                      ? list_of(source, operands.items[ARGUMENTS], at)
                      : 0;
    Spans items = list ? lexical_items(source, list, false) : (Spans){0};
    size_t end = lexical_skip(source, at + 1);
    Span call = lexical_span(source, at, end), name = lexical_span(source, at, at + 1);
    bool is_statement = lexical_is(source, at - 1, "; { }") && lexical_is(source, end, ";"),
         is_sound = items.count;
    LaunchPieces pieces = {0};
    for (size_t i = 0; is_sound && i < operands.count; i++) {
        Span kernel = addressed(source, operands.items[i]);
        if (i == KERNEL) {
            add(&pieces, source, name, is_statement ? "" : "(",
                span_is_empty(kernel) ? without_casts(source, operands.items[i]) : kernel);
        } else if (i != ARGUMENTS) {
            add(&pieces, source, name, i == GRID ? "<<<" : ", ", operands.items[i]);
        }
    }
    array_each (item, &items) {
        is_sound &= !span_is_empty(addressed(source, *item));
        add(&pieces, source, name, item == items.items ? ">>>(" : ", ", addressed(source, *item));
    }
    add(&pieces, source, name, is_statement ? ")" : "), cudaPeekAtLastError())", (Span){0});
    Edit edit = {.kind = EDIT_REPLACE,
                 .path = source->path,
                 .span = call,
                 .pieces = pieces.items,
                 .piece_count = pieces.count};
    const Program *respelt = is_sound ? program_apply(program, &edit, 1) : NULL;
    array_free(&pieces);
    array_free(&items);
    array_free(&operands);
    return respelt;
}

const Program *packed_launch_respell(const Program *program, const Frame *site) {
    const Source *source = site ? program_source(program, site->file) : NULL;
    if (!source || source->kind != SOURCE_CODE) {
        return NULL;
    }
    Span line = source_line(source, site->line);
    for (size_t at = lexical_index(source, line.start); at < lexical_index(source, line.end); at++) {
        if (lexical_is(source, at, "cudaLaunchKernel") && lexical_is(source, at + 1, "(")) {
            return respell(program, source, at);
        }
    }
    return NULL;
}
