/* Writes out the outermost changes, with the inner ones applied to what they copy. */
#include "passes/kit/changes.h"

void changes_begin(Changes *changes, const Source *source, Span span) {
    Change change = {.source = source, .span = span, .number = changes->count};
    array_push(changes, change);
}

void changes_write(Changes *changes, const char *text) {
    Change *change = array_last(changes);
    array_push(&change->pieces, (Piece){change->source, change->span, text, 0, MARK_NONE});
}

static void add_copy(Pieces *pieces, const Source *source, Span span) {
    if (!span_is_empty(span)) {
        array_push(pieces, (Piece){source, span, NULL, 0, MARK_NONE});
    }
}

void changes_copy(Changes *changes, const Source *source, Span span) {
    add_copy(&array_last(changes)->pieces, source, span);
}

/* An insertion before what starts where it stands, the outer before the inner, and else as they were made. */
static int compare_changes(const void *left_item, const void *right_item) {
    const Change *left = left_item, *right = right_item;
    if (left->source != right->source) {
        return strcmp(left->source->path, right->source->path);
    }
    if (left->span.start == right->span.start && span_is_empty(left->span) != span_is_empty(right->span)) {
        return span_is_empty(left->span) ? -1 : 1;
    }
    int order = span_compare(left->span, right->span);
    return order ? order : (left->number > right->number) - (left->number < right->number);
}

static void expand_change(Changes *sorted, Change *change, Pieces *into);

static void expand_span(Changes *sorted, const Source *source, Span span, Pieces *into) {
    array_each (change, sorted) {
        if (change->source == source && !change->is_open && span_contains(span, change->span)) {
            add_copy(into, source, (Span){span.start, change->span.start});
            expand_change(sorted, change, into);
            span.start = change->span.end;
        }
    }
    add_copy(into, source, span);
}

static void expand_change(Changes *sorted, Change *change, Pieces *into) {
    change->is_open = true;
    array_each (piece, &change->pieces) {
        if (piece->text) {
            array_push(into, *piece);
        } else {
            expand_span(sorted, piece->source, piece->span, into);
        }
    }
    change->is_open = false;
}

void changes_copy_with(Changes *changes, Changes *others, const Source *source, Span span, Arena *arena) {
    Pieces *pieces = &array_last(changes)->pieces;
    size_t first = pieces->count;
    array_sort(others, compare_changes);
    expand_span(others, source, span, pieces);
    for (size_t i = first; i < pieces->count; i++) {
        pieces->items[i].text = arena_string(arena, pieces->items[i].text);
    }
}

static void propose_change(Changes *sorted, Change *change, Proposals *out) {
    Pieces pieces = {0};
    expand_change(sorted, change, &pieces);
    proposals_rewrite(out, change->source, change->span);
    array_each (piece, &pieces) {
        if (piece->text) {
            piece->text = arena_string(&out->arena, piece->text);
            proposals_add_piece(out, *piece);
        } else {
            proposals_copy(out, piece->source, piece->span);
        }
    }
    array_free(&pieces);
}

void changes_propose(Changes *changes, Proposals *out) {
    array_sort(changes, compare_changes);
    const Change *outer = NULL;
    array_each (change, changes) {
        bool is_swallowed = outer && outer->source == change->source &&
                            change->span.start < outer->span.end && change->span.end <= outer->span.end;
        if (!is_swallowed) {
            propose_change(changes, change, out);
            outer = change;
        }
    }
}

void changes_free(Changes *changes) {
    array_each (change, changes) {
        array_free(&change->pieces);
    }
    array_free(changes);
}
