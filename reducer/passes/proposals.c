#include "passes/proposals.h"

void proposals_begin(Proposals *out) {
    array_push(&out->list, (Proposal){0});
}

void proposals_abandon(Proposals *out) {
    array_free(&array_last(&out->list)->edits);
    out->list.count--;
}

static const char *keep(Proposals *out, char *string) {
    const char *kept = arena_string(&out->arena, string);
    free(string);
    return kept;
}

void proposals_condition(Proposals *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    array_last(&out->list)->condition = keep(out, string_vformat(format, arguments));
    va_end(arguments);
}

void proposals_subject(Proposals *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    array_last(&out->list)->subject = keep(out, string_vformat(format, arguments));
    va_end(arguments);
}

void proposals_premise(Proposals *out, Hash premise) {
    array_last(&out->list)->premise = premise;
}

void proposals_preserve(Proposals *out, Preserves preserves) {
    array_last(&out->list)->preserves = preserves;
}

static void add_edit(Proposals *out, Edit edit) {
    array_push(&array_last(&out->list)->edits, edit);
}

/* Pieces lie in the arena, in a block that doubles whenever their count reaches a power of two. */
void proposals_add_piece(Proposals *out, Piece piece) {
    if (piece.text ? !piece.size && !*piece.text : span_is_empty(piece.span)) {
        return;
    }
    Edit *edit = array_last(&array_last(&out->list)->edits);
    size_t count = edit->piece_count;
    Piece *pieces = (Piece *)edit->pieces;
    if ((count & (count - 1)) == 0) {
        pieces = arena_new(&out->arena, (count ? 2 * count : 1) * sizeof piece);
        for (size_t i = 0; i < count; i++) {
            pieces[i] = edit->pieces[i];
        }
    }
    pieces[edit->piece_count++] = piece;
    edit->pieces = pieces;
}

void proposals_rewrite(Proposals *out, const Source *source, Span span) {
    add_edit(out, (Edit){.kind = EDIT_REPLACE, .path = source->path, .span = span});
}

void proposals_delete(Proposals *out, const Source *source, Span span) {
    if (!span_is_empty(span)) {
        proposals_rewrite(out, source, span);
    }
}

void proposals_replace(Proposals *out, const Source *source, Span span, const char *text) {
    proposals_rewrite(out, source, span);
    proposals_write_for(out, text, source, span);
}

void proposals_create_file(Proposals *out, const char *path, SourceKind kind) {
    add_edit(out,
             (Edit){.kind = EDIT_CREATE_FILE, .path = arena_string(&out->arena, path), .file_kind = kind});
}

void proposals_copy(Proposals *out, const Source *source, Span span) {
    proposals_add_piece(out, (Piece){.source = source, .span = span});
}

void proposals_write(Proposals *out, const char *text) {
    proposals_write_for(out, text, NULL, (Span){0});
}

void proposals_write_bytes(Proposals *out, const char *bytes, size_t size) {
    proposals_add_piece(out, (Piece){.text = size ? bytes : "", .size = size});
}

void proposals_write_for(Proposals *out, const char *text, const Source *source, Span span) {
    proposals_add_piece(out,
                        (Piece){.source = source, .span = span, .text = arena_string(&out->arena, text)});
}

void proposals_remove_file(Proposals *out, const char *path) {
    add_edit(out, (Edit){.kind = EDIT_REMOVE_FILE, .path = arena_string(&out->arena, path)});
}

void proposals_remove_step(Proposals *out, const char *output) {
    add_edit(out, (Edit){.kind = EDIT_REMOVE_STEP, .path = arena_string(&out->arena, output)});
}

void proposals_remove_argument(Proposals *out, const char *output, const Argument *argument) {
    add_edit(out, (Edit){.kind = EDIT_REMOVE_ARGUMENT,
                         .path = arena_string(&out->arena, output),
                         .argument = argument});
}

Recipe *proposals_change_recipe(Proposals *out, const Recipe *base) {
    Recipe *recipe = arena_new(&out->arena, sizeof *recipe);
    *recipe = recipe_copy(base);
    array_push(&out->recipes, recipe);
    add_edit(out, (Edit){.kind = EDIT_SET_RECIPE, .recipe = recipe});
    return recipe;
}

void proposals_free(Proposals *out) {
    array_each (proposal, &out->list) {
        array_free(&proposal->edits);
    }
    array_each (recipe, &out->recipes) {
        recipe_free(*recipe);
    }
    array_free(&out->list);
    array_free(&out->recipes);
    arena_free(&out->arena);
}
