#include "analysis/text/wraps.h"

#include "program/includes.h"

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
    Array(Edit) edits = {0};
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
