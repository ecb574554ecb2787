/* A candidate may have laid the patched lines out anew or cut parts of them, so a change is made to tokens:
 * those that differ, found by one unchanged token on either side. It can never bring back what was cut. */
#include "oracles/control/patch.h"

#include "base/path.h"
#include "oracles/control/diff.h"
#include "program/token.h"

enum { CONTEXT_LINES = 3 };

typedef struct PatchReplacement {
    const Source *source;
    Span span;
    char *text;
} PatchReplacement;

typedef Array(PatchReplacement) Replacements;

static bool came_from_change(const Source *source, Span span, const DiffChange *change) {
    if (string_starts(change->path, DIFF_ROOT)) {
        return source_came_from(source, span, change->path + strlen(DIFF_ROOT), change->first, change->last);
    }
    for (const char *path = change->path; path; path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL) {
        if (source_came_from(source, span, path, change->first, change->last)) {
            return true;
        }
    }
    return false;
}

typedef struct Spelled {
    const char *text;
    Tokens tokens;
} Spelled;

static bool same_token(const Spelled *left, size_t left_index, const Spelled *right, size_t right_index) {
    Span one = left->tokens.items[left_index].span, other = right->tokens.items[right_index].span;
    return one.end - one.start == other.end - other.start &&
           memcmp(left->text + one.start, right->text + other.start, one.end - one.start) == 0;
}

/* Tokens `from` up to `to` of the old text become the replacement. */
typedef struct PatchRewrite {
    Spelled old;
    size_t from, to;
    char *replacement;
} PatchRewrite;

static PatchRewrite rewrite_of(const DiffChange *change) {
    Spelled old = {text_string(&change->old),
                   tokens_split(text_string(&change->old), change->old.size, false)};
    Spelled new = {text_string(&change->new),
                   tokens_split(text_string(&change->new), change->new.size, false)};
    size_t shorter = old.tokens.count < new.tokens.count ? old.tokens.count : new.tokens.count, head = 0,
           tail = 0;
    while (head < shorter && same_token(&old, head, &new, head)) {
        head++;
    }
    while (head + tail < shorter &&
           same_token(&old, old.tokens.count - 1 - tail, &new, new.tokens.count - 1 - tail)) {
        tail++;
    }
    bool differs = head < old.tokens.count || head < new.tokens.count;
    head -= head > 0;
    tail -= tail > 0;
    PatchRewrite rewrite = {.old = old, .from = head, .to = differs ? old.tokens.count - tail : head};
    Text text = {0};
    if (head + tail < new.tokens.count) {
        const Token *first = &new.tokens.items[head], *last = &new.tokens.items[new.tokens.count - 1 - tail];
        /* A directive needs a line of its own, wherever the old tokens stand. */
        text_add(&text, first->in_directive && first->starts_line ? "\n" : "");
        text_append(&text, new.text + first->span.start, last->span.end - first->span.start);
        text_add(&text, last->in_directive && tail == 0 ? "\n" : "");
    }
    rewrite.replacement = text_take(&text);
    array_free(&new.tokens);
    return rewrite;
}

/* Whether the old tokens stand at `at`; with `whole`, all of the changed lines around them too. */
static bool stands_at(const PatchRewrite *rewrite, const Spelled *file, size_t at, bool whole) {
    size_t from = whole ? 0 : rewrite->from, to = whole ? rewrite->old.tokens.count : rewrite->to;
    if (at + from < rewrite->from || at + to - rewrite->from > file->tokens.count) {
        return false;
    }
    for (size_t index = from; index < to; index++) {
        if (!same_token(&rewrite->old, index, file, at + index - rewrite->from)) {
            return false;
        }
    }
    return true;
}

/* Adds a replacement for each copy of the old tokens. Returns whether anything is left of the change's lines.
 */
static bool find_copies(const DiffChange *change, const PatchRewrite *rewrite, const Program *candidate,
                        bool whole, Replacements *replacements) {
    bool remains = false;
    array_each (file, &candidate->sources) {
        const Source *source = *file;
        if (!source->text || !came_from_change(source, (Span){0, (uint32_t)source->size}, change)) {
            continue;
        }
        Spelled spelled = {source->text, *tokens_of(source)};
        for (size_t at = 0; at < spelled.tokens.count; at++) {
            const Token *token = &spelled.tokens.items[at];
            bool from_change = came_from_change(source, token->span, change);
            remains = remains || from_change;
            if (from_change && stands_at(rewrite, &spelled, at, whole)) {
                Span span = {token->span.start, token[rewrite->to - rewrite->from - 1].span.end};
                array_push(replacements, (PatchReplacement){source, span, string_copy(rewrite->replacement)});
            }
        }
    }
    return remains;
}

static bool add_replacements(const DiffChange *change, const Program *candidate, Replacements *replacements) {
    PatchRewrite rewrite = rewrite_of(change);
    size_t before = replacements->count;
    bool applies = true;
    if (rewrite.from < rewrite.to && find_copies(change, &rewrite, candidate, true, replacements) &&
        replacements->count == before) {
        find_copies(change, &rewrite, candidate, false, replacements);
        applies = replacements->count == before + 1;
    }
    array_free(&rewrite.old.tokens);
    free(rewrite.replacement);
    return applies;
}

static int by_start(const void *left, const void *right) {
    uint32_t one = ((const PatchReplacement *)left)->span.start,
             other = ((const PatchReplacement *)right)->span.start;
    return (one > other) - (one < other);
}

/* The replacements are sorted. NULL if two overlap. A fix may well lie in a library, which no Edit may touch.
 */
static const Source *with_replacements(const Source *source, const Replacements *replacements) {
    SourceBuilder *builder = NULL;
    uint32_t copied = 0;
    bool overlaps = false;
    array_each (replacement, replacements) {
        overlaps = overlaps || (replacement->source == source && replacement->span.start < copied);
        if (replacement->source == source && !overlaps) {
            builder = builder ? builder : source_builder_new();
            source_builder_copy(builder, source, (Span){copied, replacement->span.start});
            source_builder_write(builder, replacement->text, strlen(replacement->text),
                                 source_origin(source, replacement->span));
            copied = replacement->span.end;
        }
    }
    if (!builder) {
        return source_retain(source);
    }
    source_builder_copy(builder, source, (Span){copied, (uint32_t)source->size});
    SourceKind kind = source->kind == SOURCE_LIBRARY ? SOURCE_CODE : source->kind;
    const Source *changed = source_builder_finish(builder, source->path, kind, source->executable);
    if (overlaps) {
        source_release(changed);
    }
    return overlaps ? NULL : changed;
}

static bool is_input_of_a_step(const Recipe *recipe, const char *path) {
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            if (argument->role == ARGUMENT_INPUT && string_equal(argument->reads, path)) {
                return true;
            }
        }
    }
    return false;
}

/* The recipe does not change, so a unit keeps its name, and one that is deleted stays as an empty file.
 * A renamed file's text is left in its FileChange, to be added again. */
static void take_away(FileChange *file, const Recipe *recipe, Sources *sources) {
    for (size_t index = 0; index < sources->count; index++) {
        const Source *source = sources->items[index];
        bool is_unit = string_equal(source->path, file->from) && is_input_of_a_step(recipe, source->path);
        if (!string_equal(source->path, file->from) || !source->text || (is_unit && file->to)) {
            continue;
        }
        text_append(&file->text, source->text, source->size);
        array_remove(sources, index);
        if (is_unit) {
            array_push(sources, source_new(file->from, source->kind, "\n", 1));
        }
        source_release(source);
        return;
    }
}

/* Only a file that something names is added, so that a reproducer gets no test or note that came with the
 * fix. Says whether it was. */
static bool add_if_named(const FileChange *file, const Recipe *recipe, Sources *sources) {
    const char *name = path_name(file->to);
    bool named = recipe->run && strstr(recipe->run, name), compiled = false;
    array_each (source, sources) {
        if (string_equal((*source)->path, file->to)) {
            return false;
        }
        if ((*source)->kind != SOURCE_LIBRARY && (*source)->text && strstr((*source)->text, name)) {
            named = true;
            compiled = compiled || (*source)->kind == SOURCE_CODE;
        }
    }
    if (named) {
        array_push(sources, source_new(file->to, compiled ? SOURCE_CODE : SOURCE_DATA, file->text.bytes,
                                       file->text.size));
    }
    return named;
}

static void change_files(Diff *diff, const Recipe *recipe, Sources *sources) {
    array_each (file, &diff->files) {
        take_away(file, recipe, sources);
    }
    for (bool added = true; added;) {
        added = false;
        array_each (file, &diff->files) {
            added = (file->to && file->text.size > 0 && add_if_named(file, recipe, sources)) || added;
        }
    }
}

const Program *patch_apply(const char *text, const Program *candidate) {
    Diff diff = diff_read(text);
    Replacements replacements = {0};
    bool applies = true;
    array_each (change, &diff.changes) {
        applies = applies && add_replacements(change, candidate, &replacements);
    }
    if (replacements.count) {
        qsort(replacements.items, replacements.count, sizeof(PatchReplacement), by_start);
    }
    Sources sources = {0};
    array_each (source, &candidate->sources) {
        const Source *changed = with_replacements(*source, &replacements);
        applies = applies && changed;
        array_push(&sources, changed ? changed : source_retain(*source));
    }
    change_files(&diff, &candidate->recipe, &sources);
    const Program *patched = program_new(sources, recipe_copy(&candidate->recipe));
    if (!applies) {
        program_release(patched);
    }
    array_each (replacement, &replacements) {
        free(replacement->text);
    }
    array_free(&replacements);
    diff_free(&diff);
    return applies ? patched : NULL;
}

bool patch_fits(const char *diff, const Program *original, Error *error) {
    const Program *patched = patch_apply(diff, original);
    if (!patched) {
        return error_set(error, "the control's patch does not fit the project" PATCH_ADVICE);
    }
    char *changes = patch_between(original, patched);
    bool changed = *changes;
    free(changes);
    program_release(patched);
    return changed || error_set(error, "the control's patch changes no source that the failing program uses\n"
                                       "  for a change to the build, use --good-flags");
}

static bool same_line(const Source *left, uint32_t left_line, const Source *right, uint32_t right_line) {
    return source_same_text(left, source_line(left, left_line), right, source_line(right, right_line));
}

static void write_hunk(Text *out, const Source *before, const Source *after) {
    uint32_t old_count = source_line_count(before), new_count = source_line_count(after);
    uint32_t shorter = old_count < new_count ? old_count : new_count, head = 0, tail = 0;
    while (head < shorter && same_line(before, head + 1, after, head + 1)) {
        head++;
    }
    while (head + tail < shorter && same_line(before, old_count - tail, after, new_count - tail)) {
        tail++;
    }
    uint32_t skipped = head > CONTEXT_LINES ? head - CONTEXT_LINES : 0;
    uint32_t left_off = tail > CONTEXT_LINES ? tail - CONTEXT_LINES : 0;
    text_format(out, "--- a/%s\t\n+++ b/%s\t\n@@ -%u,%u +%u,%u @@\n", before->path, after->path,
                skipped + (old_count > 0), old_count - left_off - skipped, skipped + (new_count > 0),
                new_count - left_off - skipped);
    diff_write_lines(out, ' ', before, skipped + 1, head);
    diff_write_lines(out, '-', before, head + 1, old_count - tail);
    diff_write_lines(out, '+', after, head + 1, new_count - tail);
    diff_write_lines(out, ' ', before, old_count - tail + 1, old_count - left_off);
}

static void write_whole_file(Text *out, char mark, const Source *source) {
    uint32_t count = source_line_count(source);
    if (mark == '+') {
        text_format(out, "--- " DIFF_NO_FILE "\n+++ b/%s\t\n@@ -0,0 +1,%u @@\n", source->path, count);
    } else {
        text_format(out, "--- a/%s\t\n+++ " DIFF_NO_FILE "\n@@ -1,%u +0,0 @@\n", source->path, count);
    }
    diff_write_lines(out, mark, source, 1, count);
}

char *patch_between(const Program *before, const Program *after) {
    Text diff = {0};
    array_each (source, &before->sources) {
        const Source *changed = program_source(after, (*source)->path);
        if (!changed) {
            write_whole_file(&diff, '-', *source);
        } else if (!hash_equal(changed->hash, (*source)->hash)) {
            write_hunk(&diff, *source, changed);
        }
    }
    array_each (source, &after->sources) {
        if (!program_source(before, (*source)->path)) {
            write_whole_file(&diff, '+', *source);
        }
    }
    return text_take(&diff);
}
