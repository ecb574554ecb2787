#include "analysis/text/wraps.h"

#include "program/includes.h"
#include "program/lexical.h"

void wraps_add(Wraps *wraps, const Source *source, Span span, const char *before, const char *after) {
    size_t number = wraps->count;
    array_push(wraps, {source, span.start, false, span.end, number, before});
    array_push(wraps, {source, span.end, true, span.start, number, after});
}

/* At one offset: the inner closes before the outer, and then the outer opens before the inner. */
static int compare_insertions(const void *left_slot, const void *right_slot) {
    const Insertion *left = left_slot, *right = right_slot;
    if (left->closes != right->closes) {
        return left->closes ? -1 : 1;
    }
    if (left->other_end != right->other_end) {
        return left->other_end > right->other_end ? -1 : 1;
    }
    return (left->number < right->number) == left->closes ? -1 : 1;
}

Edit insertion_edit(const Source *source, uint32_t offset, Piece piece, Arena *arena) {
    Piece *pieces = arena_new(arena, sizeof piece);
    *pieces = piece;
    return (Edit){.kind = EDIT_REPLACE,
                  .path = source->path,
                  .span = {offset, offset},
                  .pieces = pieces,
                  .piece_count = 1};
}

Edit replacement_edit(const Source *source, Span span, Piece piece, Arena *arena) {
    for (uint32_t at = span.start; at < span.end; at++) {
        piece.text = source->text[at] == '\n' ? arena_format(arena, "%s\n", piece.text) : piece.text;
    }
    Edit edit = insertion_edit(source, span.start, piece, arena);
    edit.span = span;
    return edit;
}

/* The start of the last empty line before the offset that lies in no brackets, comment or directive; 0 if
 * there is none. */
static uint32_t room_for_include(const Source *source, uint32_t offset) {
    uint32_t room = 0;
    for (size_t at = 0, next; (next = lexical_skip(source, at)) <= lexical_index(source, offset); at = next) {
        const char *gap = source->text + lexical_token(source, next - 1)->span.end;
        bool ends_item = lexical_is(source, next - 1, "; }") || lexical_token(source, next - 1)->in_directive;
        if (ends_item && (string_starts(gap, "\n\n") || string_starts(gap, "\r\n\r\n"))) {
            room = (uint32_t)(strchr(gap, '\n') + 1 - source->text);
        }
    }
    return room;
}

Edit include_edit(const Source *source, uint32_t offset, const char *header, Recipe *recipe, Arena *arena) {
    uint32_t room = room_for_include(source, offset);
    array_each (step, &recipe->steps) {
        if (!room && step_unit(step)) {
            array_push(&step->arguments,
                       argument_new(ARGUMENT_FORCED_INCLUDE, "-include", header, true, NULL));
        }
    }
    const char *text = room ? arena_format(arena, "#include <%s>", header) : "";
    return insertion_edit(source, room, (Piece){.source = source, .span = {room, room + 1}, .text = text},
                          arena);
}

/* A header may be read within a class or a namespace, so the prelude goes before each unit that may read one.
 */
static bool needs_prelude(const Program *program, const Step *step, const Wraps *wraps) {
    Sources closure = includes_closure(program, step);
    bool needs = false;
    array_each (file, &closure) {
        array_each (insertion, wraps) {
            needs |= insertion->source == *file;
        }
    }
    array_free(&closure);
    return needs;
}

const Program *wraps_apply(const Program *program, Wraps *wraps, const char *prelude) {
    Arena arena = {0};
    Edits edits = {0};
    array_each (step, &program->recipe.steps) {
        const Source *unit = step_unit(step) ? program_source(program, step_unit(step)) : NULL;
        if (unit && unit->kind == SOURCE_CODE && needs_prelude(program, step, wraps)) {
            uint32_t start = string_starts(unit->text, "\xef\xbb\xbf") ? 3 : 0;
            array_push(&edits, insertion_edit(unit, start, (Piece){.text = prelude}, &arena));
        }
    }
    array_sort(wraps, compare_insertions);
    for (size_t i = 0; i < wraps->count; i++) {
        const Insertion *insertion = &wraps->items[i];
        uint32_t offset = insertion->offset;
        /* Equal edits would count once, and the text must have the origin of its line. */
        Piece piece = {.source = insertion->source,
                       .span = insertion->closes ? (Span){offset - 1, offset} : (Span){offset, offset + 1},
                       .text = arena_format(&arena, "%s/*%zu*/", insertion->text, i)};
        array_push(&edits, insertion_edit(insertion->source, offset, piece, &arena));
    }
    const Program *instrumented = program_apply(program, edits.items, edits.count);
    array_free(&edits);
    arena_free(&arena);
    return instrumented;
}
