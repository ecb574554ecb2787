#include "analysis/guard/marked_text.h"

#include "program/lexical.h"

/* These only group and join what matters. */
static const char free_tokens[] = "( ) { } , ; =";

typedef struct MarkedEdits {
    const Edit *edits;
    size_t count;
    bool may_inline;
} MarkedEdits;

/* Written text counts where it stands for just this token and starts as that does, as when `n` becomes `n_`.
 */
static bool carries(const Piece *piece, const Source *source, Span token) {
    if (piece->source != source || !span_contains(piece->span, token)) {
        return false;
    }
    return !piece->text || (span_equal(piece->span, token) &&
                            strncmp(piece->text + strspn(piece->text, " "), source->text + token.start,
                                    token.end - token.start) == 0);
}

static size_t count_copies(const MarkedEdits *group, const Source *source, Span token) {
    size_t copies = 0;
    for (const Edit *edit = group->edits; edit < group->edits + group->count; edit++) {
        for (size_t i = 0; i < edit->piece_count; i++) {
            copies += carries(&edit->pieces[i], source, token);
        }
    }
    return copies;
}

/* A copy in a second caller would keep that caller's statement for ever. */
static bool holds(const MarkedEdits *group, const Source *source, Span span, bool is_removed) {
    if (!source || !source_has_mark(source, span)) {
        return true;
    }
    const Tokens *tokens = tokens_of(source);
    size_t first = lexical_index(source, span.start);
    first -= first && tokens->items[first - 1].span.end > span.start;
    for (size_t at = first; at < tokens->count && tokens->items[at].span.start < span.end; at++) {
        Span token = tokens->items[at].span;
        Mark mark = lexical_is(source, at, free_tokens) ? MARK_NONE : source_mark_at(source, token.start);
        size_t copies = mark ? count_copies(group, source, token) : 1;
        if (copies > 1 || (!copies && is_removed && (mark == MARK_CAUSE || !group->may_inline))) {
            return false;
        }
    }
    return true;
}

static bool holds_file(const MarkedEdits *group, const Program *program, const char *path) {
    const Source *source = path ? program_source(program, path) : NULL;
    return !source || holds(group, source, span_of_file(source), true);
}

/* A file that is compiled no more is dropped. */
static bool holds_units(const MarkedEdits *group, const Program *program, const Edit *edit) {
    bool all_hold = true;
    array_each (step, &program->recipe.steps) {
        bool stays = edit->kind == EDIT_REMOVE_STEP && !string_equal(edit->path, step->output);
        for (size_t i = 0; edit->kind == EDIT_SET_RECIPE && i < edit->recipe->steps.count; i++) {
            stays |= string_equal(step_unit(&edit->recipe->steps.items[i]), step_unit(step));
        }
        all_hold = all_hold && (stays || holds_file(group, program, step_unit(step)));
    }
    return all_hold;
}

static bool holds_edit(const MarkedEdits *group, const Program *program, const Edit *edit) {
    for (size_t i = 0; i < edit->piece_count; i++) {
        if (!edit->pieces[i].text && !holds(group, edit->pieces[i].source, edit->pieces[i].span, false)) {
            return false;
        }
    }
    switch (edit->kind) {
    case EDIT_REPLACE:
        return holds(group, program_source(program, edit->path), edit->span, true);
    case EDIT_CREATE_FILE:
    case EDIT_REMOVE_FILE:
        return holds_file(group, program, edit->path);
    case EDIT_REMOVE_ARGUMENT:
        return true;
    default:
        return holds_units(group, program, edit);
    }
}

bool marked_text_survives(const Program *program, const Edit *edits, size_t count, bool may_inline) {
    MarkedEdits group = {edits, count, may_inline};
    for (size_t i = 0; i < count; i++) {
        if (!holds_edit(&group, program, &edits[i])) {
            return false;
        }
    }
    return true;
}
