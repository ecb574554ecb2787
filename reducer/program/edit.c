#include "program/edit.h"

#include "base/map.h"
#include "base/path.h"
#include "program/includes.h"
#include "program/token.h"

static bool spans_equal(Span left, Span right) {
    return left.start == right.start && left.end == right.end;
}

static bool same_pieces(const Edit *left, const Edit *right) {
    bool same = left->piece_count == right->piece_count;
    for (size_t i = 0; same && i < left->piece_count; i++) {
        const Piece *one = &left->pieces[i], *other = &right->pieces[i];
        same = one->size == other->size &&
               (one->size ? memcmp(one->text, other->text, one->size) == 0
                          : string_equal(one->text, other->text)) &&
               (one->text || (one->source == other->source && spans_equal(one->span, other->span)));
    }
    return same;
}

static bool same_change(const Edit *left, const Edit *right) {
    return left->kind == right->kind && spans_equal(left->span, right->span) && same_pieces(left, right);
}

static bool is_deletion(const Edit *edit) {
    return edit->kind == EDIT_REPLACE && edit->piece_count == 0;
}

/* Spans that only touch do not overlap, so an insertion at the border of a deletion stays. */
static bool replacements_conflict(const Edit *left, const Edit *right) {
    if (!span_overlaps(left->span, right->span) || same_change(left, right)) {
        return false;
    }
    return !(is_deletion(left) && (is_deletion(right) || span_contains(left->span, right->span))) &&
           !(is_deletion(right) && span_contains(right->span, left->span));
}

static bool changes_moved_text(const Edit *change, const Edit *mover) {
    for (size_t i = 0; change->kind == EDIT_REPLACE && i < mover->piece_count; i++) {
        const Piece *piece = &mover->pieces[i];
        if (!piece->text && span_overlaps(piece->span, change->span) &&
            string_equal(piece->source->path, change->path)) {
            return true;
        }
    }
    return false;
}

static bool pair_conflicts(const Edit *left, const Edit *right) {
    if (left->kind == EDIT_REPLACE && right->kind == EDIT_REPLACE) {
        return replacements_conflict(left, right) && string_equal(left->path, right->path);
    }
    if (left->kind == EDIT_SET_RECIPE && right->kind == EDIT_SET_RECIPE) {
        return !hash_equal(recipe_hash(left->recipe), recipe_hash(right->recipe));
    }
    bool on_files = left->kind <= EDIT_REMOVE_FILE && right->kind <= EDIT_REMOVE_FILE;
    return on_files && (left->kind == EDIT_CREATE_FILE || right->kind == EDIT_CREATE_FILE) &&
           string_equal(left->path, right->path) && !same_change(left, right);
}

static bool has_twin(const Edit *edit, const Edit *group, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (same_change(edit, &group[i]) && string_equal(edit->path, group[i].path)) {
            return true;
        }
    }
    return false;
}

bool edits_conflict(const Edit *left, size_t left_count, const Edit *right, size_t right_count) {
    for (const Edit *one = left; one < left + left_count; one++) {
        for (const Edit *other = right; other < right + right_count; other++) {
            if (pair_conflicts(one, other) ||
                (changes_moved_text(one, other) && !has_twin(one, right, right_count)) ||
                (changes_moved_text(other, one) && !has_twin(other, left, left_count))) {
                return true;
            }
        }
    }
    return false;
}

typedef Array(const Edit *) EditList;

static void delete_list(void *list) {
    array_free((EditList *)list);
    free(list);
}

/* By start; then insertions, the longest, deletions; then as given. So what swallows comes before what it
 * swallows. */
static int compare_replacements(const void *left_slot, const void *right_slot) {
    const Edit *left = *(const Edit *const *)left_slot, *right = *(const Edit *const *)right_slot;
    if (left->span.start != right->span.start) {
        return left->span.start < right->span.start ? -1 : 1;
    }
    if (left->span.end != right->span.end) {
        return span_is_empty(left->span) || (!span_is_empty(right->span) && left->span.end > right->span.end)
                   ? -1
                   : 1;
    }
    if (is_deletion(left) != is_deletion(right)) {
        return is_deletion(left) ? -1 : 1;
    }
    return left < right ? -1 : left > right;
}

/* Text that stands for several tokens has the weakest of their marks. */
static Mark inherited_mark(const Piece *piece) {
    if (!piece->source || !source_has_mark(piece->source, piece->span)) {
        return MARK_NONE;
    }
    Mark mark = source_mark_at(piece->source, piece->span.start);
    const Tokens *tokens = tokens_of(piece->source);
    for (size_t i = tokens_from(tokens, piece->span.start);
         i < tokens->count && tokens->items[i].span.start < piece->span.end; i++) {
        Mark own = source_mark_at(piece->source, tokens->items[i].span.start);
        mark = own < mark ? own : mark;
    }
    return mark;
}

static void write_pieces(SourceBuilder *builder, const Edit *edit) {
    for (size_t i = 0; i < edit->piece_count; i++) {
        const Piece *piece = &edit->pieces[i];
        if (piece->text) {
            Place origin = piece->source ? source_origin(piece->source, piece->span) : (Place){0};
            size_t size = piece->size ? piece->size : strlen(piece->text);
            source_builder_write(builder, piece->text, size, origin);
            source_builder_mark(builder, size, piece->mark ? piece->mark : inherited_mark(piece));
        } else {
            source_builder_copy(builder, piece->source, piece->span);
            if (piece->mark) {
                source_builder_mark(builder, piece->span.end - piece->span.start, piece->mark);
            }
        }
    }
}

static bool is_repeated(const EditList *edits, size_t index) {
    const Edit *edit = edits->items[index];
    while (index-- > 0 && spans_equal(edits->items[index]->span, edit->span)) {
        if (same_pieces(edits->items[index], edit)) {
            return true;
        }
    }
    return false;
}

/* NULL on a conflict. */
static const Source *apply_replacements(const Source *source, EditList *edits) {
    array_sort(edits, compare_replacements);
    SourceBuilder *builder = source_builder_new();
    uint32_t done = 0;
    bool sound = source->text && source->kind != SOURCE_LIBRARY, in_deletion = false;
    for (size_t i = 0; sound && i < edits->count; i++) {
        const Edit *edit = edits->items[i];
        if (edit->span.start > edit->span.end || edit->span.end > source->size) {
            sound = false;
        } else if (is_repeated(edits, i)) {
            continue;
        } else if (edit->span.start < done) {
            sound = in_deletion && (is_deletion(edit) || edit->span.end <= done);
            done = edit->span.end > done ? edit->span.end : done;
        } else {
            source_builder_copy(builder, source, (Span){done, edit->span.start});
            write_pieces(builder, edit);
            done = edit->span.end;
            in_deletion = is_deletion(edit);
        }
    }
    if (sound) {
        source_builder_copy(builder, source, (Span){done, (uint32_t)source->size});
    }
    const Source *changed = source_builder_finish(builder, source->path, source->kind, source->executable);
    if (!sound) {
        source_release(changed);
    }
    return sound ? changed : NULL;
}

/* The edits, sorted by what they do to files. */
typedef struct FileEdits {
    Map replaced; /* path to EditList */
    Map created;  /* path to Edit */
    Map removed;
} FileEdits;

static bool group_by_file(const Edit *edits, size_t count, FileEdits *files) {
    for (const Edit *edit = edits; edit < edits + count; edit++) {
        if (edit->kind == EDIT_REPLACE) {
            EditList *list = map_get(&files->replaced, edit->path);
            if (!list) {
                list = memory_new(sizeof *list);
                map_put(&files->replaced, edit->path, list);
            }
            array_push(list, edit);
        } else if (edit->kind == EDIT_CREATE_FILE) {
            const Edit *earlier = map_get(&files->created, edit->path);
            if ((earlier && !same_change(earlier, edit)) || !path_stays_inside(edit->path)) {
                return false;
            }
            map_put(&files->created, edit->path, (void *)edit);
        } else if (edit->kind == EDIT_REMOVE_FILE) {
            map_put(&files->removed, edit->path, NULL);
        }
    }
    return true;
}

static const Source *create_file(const Edit *edit) {
    if (edit->file_kind == SOURCE_LIBRARY) {
        return source_in_library(edit->pieces->source, edit->path, &edit->pieces->source->library);
    }
    SourceBuilder *builder = source_builder_new();
    write_pieces(builder, edit);
    return source_builder_finish(builder, edit->path, edit->file_kind, false);
}

static bool apply_to_files(const Program *base, const FileEdits *files, Sources *out) {
    array_each (source, &base->sources) {
        const char *path = (*source)->path;
        if (map_has(&files->removed, path) || map_has(&files->created, path)) {
            continue;
        }
        EditList *replacements = map_get(&files->replaced, path);
        const Source *kept =
            replacements ? apply_replacements(*source, replacements) : source_retain(*source);
        if (!kept) {
            return false;
        }
        array_push(out, kept);
    }
    array_each (entry, &files->created.entries) {
        array_push(out, create_file(entry->value));
    }
    return true;
}

static void remove_argument(Recipe *recipe, const Edit *edit) {
    array_each (step, &recipe->steps) {
        bool is_meant = !edit->path || string_equal(edit->path, step->output);
        for (size_t i = step->arguments.count; is_meant && i-- > 0;) {
            if (argument_equal(&step->arguments.items[i], edit->argument)) {
                argument_free(&step->arguments.items[i]);
                array_remove(&step->arguments, i);
            }
        }
    }
}

static bool apply_to_recipe(const Program *base, const Edit *edits, size_t count, const FileEdits *files,
                            Recipe *out) {
    const Edit *setter = NULL;
    for (const Edit *edit = edits; edit < edits + count; edit++) {
        if (edit->kind == EDIT_SET_RECIPE && setter && pair_conflicts(setter, edit)) {
            return false;
        }
        setter = edit->kind == EDIT_SET_RECIPE ? edit : setter;
    }
    *out = recipe_copy(setter ? setter->recipe : &base->recipe);
    for (const Edit *edit = edits; edit < edits + count; edit++) {
        /* To a recipe, a file that goes is like an output that is no longer made. */
        if (edit->kind == EDIT_REMOVE_STEP ||
            (edit->kind == EDIT_REMOVE_FILE && !map_has(&files->created, edit->path) &&
             !recipe_step(out, edit->path))) {
            recipe_remove_step(out, edit->path);
        } else if (edit->kind == EDIT_REMOVE_ARGUMENT) {
            remove_argument(out, edit);
        }
    }
    return true;
}

static bool is_needed(const Program *program, const Source *source, const Map *read) {
    if (!source->library.is_licence) {
        return !source_is_compiled(source) || map_has(read, source->path);
    }
    array_each (other, &program->sources) {
        if (source_shares_library(source, *other) && map_has(read, (*other)->path)) {
            return true;
        }
    }
    return false;
}

/* Takes the Program. */
static const Program *drop_unread_code(const Program *base, const Program *program) {
    Map read = includes_needed(base, program);
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            map_put(&read, argument->reads ? argument->reads : "", NULL);
        }
    }
    Sources kept = {0};
    array_each (source, &program->sources) {
        if (is_needed(program, *source, &read)) {
            array_push(&kept, source_retain(*source));
        }
    }
    const Program *pruned = program_new(kept, recipe_copy(&program->recipe));
    map_free(&read, NULL);
    program_release(program);
    return pruned;
}

const Program *program_apply(const Program *base, const Edit *edits, size_t count) {
    FileEdits files = {0};
    Sources sources = {0};
    Recipe recipe = {0};
    bool sound = group_by_file(edits, count, &files) && apply_to_files(base, &files, &sources) &&
                 apply_to_recipe(base, edits, count, &files, &recipe);
    map_free(&files.replaced, delete_list);
    map_free(&files.created, NULL);
    map_free(&files.removed, NULL);
    const Program *program = program_new(sources, recipe);
    if (!sound) {
        program_release(program);
        return NULL;
    }
    /* Without a recipe, the user's script decides what is read. */
    return base->recipe.steps.count ? drop_unread_code(base, program) : program;
}
