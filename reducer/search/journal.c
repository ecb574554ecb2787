#include "search/journal.h"

#include <errno.h>
#include <stdio.h>

#include "base/file.h"
#include "base/map.h"

static const char *const ruling_names[] = {
    [RULED_SAME] = "same",     [RULED_PASSES] = "passes",       [RULED_DIFFERENT] = "different",
    [RULED_BROKEN] = "broken", [RULED_UNDECIDED] = "undecided", [RULED_NOTHING] = "nothing"};

struct Journal {
    char *path;
    Map verdicts;
};

const char *ruling_name(Ruling ruling) {
    return ruling_names[ruling];
}

static void delete_verdict(void *verdict) {
    if (verdict) {
        verdict_free(verdict);
    }
    free(verdict);
}

static void remember(Journal *journal, const char *program, Ruling ruling, const char *detail, bool silent) {
    Verdict *known = map_get(&journal->verdicts, program);
    if (ruling == RULED_NOTHING) {
        delete_verdict(known);
        map_put(&journal->verdicts, program, NULL);
    } else if (!known) {
        Verdict *verdict = memory_new(sizeof *verdict);
        *verdict = (Verdict){.ruling = ruling, .silent = silent, .detail = string_copy(detail)};
        map_put(&journal->verdicts, program, verdict);
    }
}

void journal_parse(Journal *journal, const char *text, size_t size) {
    for (const char *end; size && (end = memchr(text, '\n', size));
         size -= (size_t)(end + 1 - text), text = end + 1) {
        json_t *line = json_loadb(text, (size_t)(end - text), 0, NULL);
        const char *program = json_get_string(line, "program");
        for (Ruling ruling = 0; program && ruling <= RULED_NOTHING; ruling++) {
            if (string_equal(json_get_string(line, "ruling"), ruling_names[ruling])) {
                remember(journal, program, ruling, json_get_string(line, "detail"),
                         json_get_flag(line, "silent"));
            }
        }
        json_decref(line);
    }
}

static bool append(const char *path, const char *line, Error *error) {
    FILE *file = fopen(path, "ae");
    bool written = file && fprintf(file, "%s\n", line) > 0;
    written = file && fclose(file) == 0 && written;
    return written || error_set(error, "cannot write %s: %s", path, strerror(errno));
}

Journal *journal_new(const char *path) {
    Journal *journal = memory_new(sizeof *journal);
    journal->path = string_copy(path);
    Text text = {0};
    if (path && file_read(path, &text, NULL)) {
        if (text.size && text.bytes[text.size - 1] != '\n') {
            text_char(&text, '\n');
            append(path, "", NULL); /* or the next line would be glued to the torn one */
        }
        journal_parse(journal, text.bytes, text.size);
    }
    text_free(&text);
    return journal;
}

void journal_delete(Journal *journal) {
    map_free(&journal->verdicts, delete_verdict);
    free(journal->path);
    free(journal);
}

const Verdict *journal_find(const Journal *journal, Hash program) {
    return map_get(&journal->verdicts, hash_name(program).text);
}

bool journal_add(Journal *journal, Hash program, const Verdict *verdict, Error *error) {
    remember(journal, hash_name(program).text, verdict->ruling, verdict->detail, verdict->silent);
    if (!journal->path) {
        return true;
    }
    json_t *json = json_pack("{ss ss so sb}", "program", hash_name(program).text, "ruling",
                             ruling_names[verdict->ruling], "detail", json_text(verdict->detail), "silent",
                             verdict->silent);
    char *line = json_dumps(json, JSON_COMPACT);
    bool written = append(journal->path, line, error);
    free(line);
    json_decref(json);
    return written;
}
