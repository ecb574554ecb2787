#include "nightly/labels.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "program/private.h"

/* NAME=value and -DNAME=value, unless the value is a short number. */
#define ASSIGNMENT "((?<!\\S)'?(?:-D)?[A-Za-z_][\\w:]*=)(?!\\d{0,6}(?!\\S))(?:'[^']*'|\"[^\"]*\"|\\S)+"

enum { SHORTEST_WORD_IN_MESSAGES = 4 };

static bool is_file_in(const char *folder, const char *word) {
    char *path = path_join(folder, word);
    bool found = word[0] != '/' && file_exists(path);
    free(path);
    return found;
}

static bool code_has_word(const Program *program, const char *word) {
    char *expression = string_format("\\b\\Q%s\\E\\b", word);
    bool found = false;
    array_each (source, &program->sources) {
        found = found || ((*source)->kind == SOURCE_CODE && strstr((*source)->text, word) &&
                          pattern_search(expression, (*source)->text, NULL));
    }
    free(expression);
    return found;
}

/* As the name of a mode is, or that of a test, such as Grid.CoversAllItems. */
static bool is_from_code(const Program *program, const char *word) {
    Strings parts = strings_split(word, ".");
    bool is_spelt = program != NULL;
    array_each (part, &parts) {
        is_spelt = is_spelt && code_has_word(program, *part);
    }
    strings_free(&parts);
    return is_spelt;
}

const char *labels_command(Night *night, const char *command, const char *folder, const Program *program) {
    Spans all = private_command_words(command), words = {0};
    array_each (span, &all) {
        const char *word = arena_copy(&night->arena, command + span->start, span->end - span->start);
        if (!is_file_in(folder, word) && !is_from_code(program, word)) {
            array_push(&words, *span);
            map_put(&night->withheld, word, NULL);
        }
    }
    const char *label = night_keep(night, private_withhold_words(command, &words));
    array_free(&words);
    array_free(&all);
    return label;
}

/* The number keeps apart commands that differ only in what is withheld. */
void labels_add(Night *night, const char *command, const char *label) {
    if (!string_equal(label, command) && !map_has(&night->labels, command)) {
        label = arena_format(&night->arena, "%s (%zu)", label, night->labels.entries.count + 1);
        map_put(&night->labels, command, (void *)label);
    }
}

static bool ran_tonight(const Night *night, const char *name) {
    array_each (test, &night->tests) {
        if (string_equal(test->name, name)) {
            return true;
        }
    }
    return false;
}

void labels_add_earlier(Night *night, const char *folder) {
    array_each (bug, &night->bugs) {
        array_each (test, &(*bug)->tests) {
            if (strchr(*test, ' ') && !ran_tonight(night, *test)) {
                labels_add(night, *test, labels_command(night, *test, folder, NULL));
            }
            (*bug)->title =
                night_keep(night, string_replace((*bug)->title, *test, night_label(night, *test)));
        }
    }
}

const char *labels_message(Night *night, const char *message) {
    if (!message) {
        return NULL;
    }
    const char *text = night_keep(night, pattern_replace(ASSIGNMENT, message, "$1" PRIVATE_WITHHELD));
    Spans all = private_words(text, (Span){0, (uint32_t)strlen(text)}), words = {0};
    array_each (span, &all) {
        const char *word = arena_copy(&night->arena, text + span->start, span->end - span->start);
        if (strlen(word) >= SHORTEST_WORD_IN_MESSAGES && map_has(&night->withheld, word)) {
            array_push(&words, *span);
        }
    }
    text = night_keep(night, private_withhold_words(text, &words));
    array_free(&words);
    array_free(&all);
    return text;
}
