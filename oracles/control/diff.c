#include "oracles/control/diff.h"

#include "base/pattern.h"

#define NAME "(?|\"([^\"]+)\"|([^\\t\\r]+))"

typedef struct DiffReader {
    Diff diff;
    char *path;
    Text *added;             /* while the hunks are those of a new file */
    uint32_t line;           /* of the original, that comes next */
    long old_left, new_left; /* lines of the hunk */
    DiffChange open;         /* `first` is 0 while there is none */
    char *context;           /* the last unchanged line with text in it, or NULL */
    uint32_t context_line;
} DiffReader;

static bool is_blank(const char *text) {
    return !text[strspn(text, " \t\r\n")];
}

static void close_change(DiffReader *reader) {
    DiffChange *change = &reader->open;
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
    array_push(&reader->diff.changes, *change);
    *change = (DiffChange){0};
}

static void read_hunk_line(DiffReader *reader, const char *line) {
    DiffChange *change = &reader->open;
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

static char *whole_path(const char *name) {
    return name && string_starts(name, DIFF_ROOT) ? string_copy(name + strlen(DIFF_ROOT)) : NULL;
}

static void read_new_name(DiffReader *reader, const char *name) {
    FileChange file = {.from = whole_path(reader->path), .to = whole_path(name)};
    bool added = file.to && string_equal(reader->path, DIFF_NO_FILE);
    if (added ||
        (file.from && (file.to ? !string_equal(file.from, file.to) : string_equal(name, DIFF_NO_FILE)))) {
        array_push(&reader->diff.files, file);
    } else {
        free(file.from);
        free(file.to);
    }
    reader->added = added ? &array_last(&reader->diff.files)->text : NULL;
}

static void read_header_line(DiffReader *reader, const char *line) {
    Strings groups = {0};
    close_change(reader);
    if (pattern_search("^--- " NAME, line, &groups)) {
        string_set(&reader->path, string_copy(groups.items[1]));
    } else if (pattern_search("^\\+\\+\\+ " NAME, line, &groups)) {
        read_new_name(reader, groups.items[1]);
    } else if (pattern_search("^@@ -(\\d+),?(\\d*) \\+\\d+,?(\\d*) @@", line, &groups)) {
        reader->old_left = *groups.items[2] ? strtol(groups.items[2], NULL, 10) : 1;
        reader->new_left = *groups.items[3] ? strtol(groups.items[3], NULL, 10) : 1;
        reader->line = (uint32_t)strtoul(groups.items[1], NULL, 10) + (reader->old_left == 0);
        string_set(&reader->context, NULL);
    }
    strings_free(&groups);
}

Diff diff_read(const char *text) {
    DiffReader reader = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        char *line = string_slice(text, length);
        if (reader.old_left <= 0 && reader.new_left <= 0) {
            read_header_line(&reader, line);
        } else if (reader.added && *line == '+') {
            text_format(reader.added, "%s\n", line + 1);
            reader.new_left--;
        } else if (*line != '\\') {
            read_hunk_line(&reader, line);
        }
        free(line);
        text += length + (text[length] != '\0');
    }
    close_change(&reader);
    free(reader.path);
    free(reader.context);
    return reader.diff;
}

void diff_free(Diff *diff) {
    array_each (change, &diff->changes) {
        free(change->path);
        text_free(&change->old);
        text_free(&change->new);
    }
    array_each (file, &diff->files) {
        free(file->from);
        free(file->to);
        text_free(&file->text);
    }
    array_free(&diff->changes);
    array_free(&diff->files);
}

void diff_write_lines(Text *out, char mark, const Source *source, uint32_t first, uint32_t last) {
    for (uint32_t line = first; line <= last; line++) {
        Span span = source_line(source, line);
        text_char(out, mark);
        text_append(out, source->text + span.start, span.end - span.start);
        text_add(out, source->text[span.end - 1] == '\n' ? "" : "\n\\ No newline at end of file\n");
    }
}
