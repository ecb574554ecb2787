/* A candidate may have laid the patched lines out anew or cut parts of them, so a change is made to tokens:
 * those that differ, found by one unchanged token on either side. It can never bring back what was cut. */
#include "oracles/patch.h"

#include "base/pattern.h"
#include "program/edit.h"
#include "program/token.h"

enum { CONTEXT_LINES = 3 };

/* One run of changed lines. Where it only adds, the line before or after is part of both texts. */
typedef struct Change {
    char *path;
    uint32_t first, last;
    Text old, new;
} Change;

typedef Array(Change) Changes;
typedef Array(Edit) Edits;

typedef struct DiffReader {
    Changes changes;
    char *path;
    uint32_t line;           /* of the original, that comes next */
    long old_left, new_left; /* lines of the hunk */
    Change open;             /* `first` is 0 while there is none */
    char *context;           /* the last unchanged line with text in it, or NULL */
    uint32_t context_line;
} DiffReader;

static bool is_blank(const char *text) {
    return !text[strspn(text, " \t\r\n")];
}

static void close_change(DiffReader *reader) {
    Change *change = &reader->open;
    if (!change->first) {
        return;
    }
    if (is_blank(text_string(&change->old)) && reader->context) {
        char *added = text_take(&change->new);
        text_format(&change->old, "%s\n", reader->context);
        text_format(&change->new, "%s\n%s", reader->context, added);
        change->first = change->last = reader->context_line;
        free(added);
    }
    change->path = string_copy(reader->path ? reader->path : "");
    array_push(&reader->changes, *change);
    *change = (Change){0};
}

static void read_hunk_line(DiffReader *reader, const char *line) {
    Change *change = &reader->open;
    const char *text = *line ? line + 1 : line;
    bool unchanged = *line != '-' && *line != '+';
    bool lacks_foothold = change->first && is_blank(text_string(&change->old)) && !reader->context;
    if (unchanged && !lacks_foothold) {
        close_change(reader);
        if (!is_blank(text)) {
            string_set(&reader->context, string_copy(text));
            reader->context_line = reader->line;
        }
    } else {
        change->first = change->first ? change->first : reader->line;
        if (*line != '+') {
            text_format(&change->old, "%s\n", text);
            change->last = reader->line;
        }
        if (*line != '-') {
            text_format(&change->new, "%s\n", text);
        }
    }
    reader->line += *line != '+';
    reader->old_left -= *line != '+';
    reader->new_left -= *line != '-';
}

static void read_header_line(DiffReader *reader, const char *line) {
    Strings groups = {0};
    close_change(reader);
    if (pattern_search("^--- \"?([^\\t\\r\"]+)", line, &groups)) {
        string_set(&reader->path, string_copy(groups.items[1]));
    } else if (pattern_search("^@@ -(\\d+),?(\\d*) \\+\\d+,?(\\d*) @@", line, &groups)) {
        reader->old_left = *groups.items[2] ? strtol(groups.items[2], NULL, 10) : 1;
        reader->new_left = *groups.items[3] ? strtol(groups.items[3], NULL, 10) : 1;
        reader->line = (uint32_t)strtoul(groups.items[1], NULL, 10) + (reader->old_left == 0);
        string_set(&reader->context, NULL);
    }
    strings_free(&groups);
}

static Changes read_diff(const char *diff) {
    DiffReader reader = {0};
    while (*diff) {
        size_t length = strcspn(diff, "\n");
        char *line = string_slice(diff, length);
        if (reader.old_left <= 0 && reader.new_left <= 0) {
            read_header_line(&reader, line);
        } else if (*line != '\\') {
            read_hunk_line(&reader, line);
        }
        free(line);
        diff += length + (diff[length] != '\0');
    }
    close_change(&reader);
    free(reader.path);
    free(reader.context);
    return reader.changes;
}

static void changes_free(Changes *changes) {
    array_each (change, changes) {
        free(change->path);
        text_free(&change->old);
        text_free(&change->new);
    }
    array_free(changes);
}

/* The diff's path may have any number of folders before the project's own. */
static bool came_from_change(const Source *source, Span span, const Change *change) {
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
typedef struct Rewrite {
    Spelled old;
    size_t from, to;
    char *replacement;
} Rewrite;

static Rewrite rewrite_of(const Change *change) {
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
    Rewrite rewrite = {.old = old, .from = head, .to = differs ? old.tokens.count - tail : head};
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
static bool stands_at(const Rewrite *rewrite, const Spelled *file, size_t at, bool whole) {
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

/* Adds an edit for each copy of the old tokens. Returns whether anything is left of the change's lines. */
static bool find_copies(const Change *change, const Rewrite *rewrite, const Program *candidate, bool whole,
                        Arena *arena, Edits *edits) {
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
                Piece *piece = arena_new(arena, sizeof *piece);
                Span span = {token->span.start, token[rewrite->to - rewrite->from - 1].span.end};
                *piece = (Piece){
                    .source = source, .span = span, .text = arena_string(arena, rewrite->replacement)};
                array_push(edits, (Edit){.kind = EDIT_REPLACE,
                                         .path = source->path,
                                         .span = span,
                                         .pieces = piece,
                                         .piece_count = 1});
            }
        }
    }
    return remains;
}

static bool add_edits(const Change *change, const Program *candidate, Arena *arena, Edits *edits) {
    Rewrite rewrite = rewrite_of(change);
    size_t before = edits->count;
    bool applies = true;
    if (rewrite.from < rewrite.to && find_copies(change, &rewrite, candidate, true, arena, edits) &&
        edits->count == before) {
        find_copies(change, &rewrite, candidate, false, arena, edits);
        applies = edits->count == before + 1;
    }
    array_free(&rewrite.old.tokens);
    free(rewrite.replacement);
    return applies;
}

const Program *patch_apply(const char *diff, const Program *candidate) {
    Changes changes = read_diff(diff);
    Arena arena = {0};
    Edits edits = {0};
    bool applies = true;
    array_each (change, &changes) {
        applies = applies && add_edits(change, candidate, &arena, &edits);
    }
    const Program *patched = applies ? program_apply(candidate, edits.items, edits.count) : NULL;
    array_free(&edits);
    arena_free(&arena);
    changes_free(&changes);
    return patched;
}

bool patch_fits(const char *diff, const Program *original, Error *error) {
    const Program *patched = patch_apply(diff, original);
    if (!patched) {
        return error_set(error, "the control's patch does not fit the project\n"
                                "  make it against the project as it is now, with `diff -u` or `git diff`");
    }
    char *changes = patch_between(original, patched);
    bool changed = *changes;
    free(changes);
    program_release(patched);
    return changed || error_set(error, "the control's patch changes no source that the failing program uses\n"
                                       "  for a change to the build, use --good-flags");
}

static bool same_line(const Source *left, uint32_t left_line, const Source *right, uint32_t right_line) {
    Span one = source_line(left, left_line), other = source_line(right, right_line);
    return one.end - one.start == other.end - other.start &&
           memcmp(left->text + one.start, right->text + other.start, one.end - one.start) == 0;
}

static void write_lines(Text *out, char mark, const Source *source, uint32_t first, uint32_t last) {
    for (uint32_t line = first; line <= last; line++) {
        Span span = source_line(source, line);
        text_char(out, mark);
        text_append(out, source->text + span.start, span.end - span.start);
        text_add(out, source->text[span.end - 1] == '\n' ? "" : "\n\\ No newline at end of file\n");
    }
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
    text_format(out, "--- a/%s\t\n+++ b/%s\t\n@@ -%u,%u +%u,%u @@\n", before->path, after->path, skipped + 1,
                old_count - left_off - skipped, skipped + 1, new_count - left_off - skipped);
    write_lines(out, ' ', before, skipped + 1, head);
    write_lines(out, '-', before, head + 1, old_count - tail);
    write_lines(out, '+', after, head + 1, new_count - tail);
    write_lines(out, ' ', before, old_count - tail + 1, old_count - left_off);
}

char *patch_between(const Program *before, const Program *after) {
    Text diff = {0};
    array_each (source, &before->sources) {
        const Source *changed = program_source(after, (*source)->path);
        if (changed && !hash_equal(changed->hash, (*source)->hash)) {
            write_hunk(&diff, *source, changed);
        }
    }
    return text_take(&diff);
}
