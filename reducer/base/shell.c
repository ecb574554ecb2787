#include "base/shell.h"

#include <ctype.h>

static bool is_plain(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_-+=/.,:@%", character));
}

void shell_quote(Text *out, const char *word) {
    const char *end = word;
    while (is_plain(*end)) {
        end++;
    }
    if (*word && !*end) {
        text_add(out, word);
        return;
    }
    char *escaped = string_replace(word, "'", "'\\''");
    text_format(out, "'%s'", escaped);
    free(escaped);
}

char *shell_join(const Strings *words) {
    Text out = {0};
    for (size_t i = 0; i < words->count; i++) {
        text_add(&out, i ? " " : "");
        shell_quote(&out, words->items[i]);
    }
    return text_take(&out);
}

/* These read one part of a word and return what follows it, or NULL where a shell is needed. */

static const char *read_double_quoted(const char *at, Text *word) {
    for (at++; *at != '"'; at++) {
        if (!*at || *at == '$' || *at == '`') {
            return NULL;
        }
        if (*at == '\\' && at[1] && strchr("\"\\$`", at[1])) {
            at++;
        }
        text_char(word, *at);
    }
    return at + 1;
}

static const char *read_part(const char *at, Text *word) {
    if (*at == '"') {
        return read_double_quoted(at, word);
    }
    if (*at == '\'') {
        const char *end = strchr(at + 1, '\'');
        text_append(word, at + 1, end ? (size_t)(end - at - 1) : 0);
        return end ? end + 1 : NULL;
    }
    if (*at == '\\' && at[1] && at[1] != '\n') {
        at++;
    } else if (strchr("|&;<>()$`\\*?[\n", *at) || (!word->size && strchr("#~!{", *at))) {
        return NULL;
    }
    text_char(word, *at);
    return at + 1;
}

bool shell_split(const char *command, Strings *words) {
    Strings found = {0};
    const char *at = command;
    while (at && *(at += strspn(at, " \t"))) {
        Text word = {0};
        while (at && *at && *at != ' ' && *at != '\t') {
            at = read_part(at, &word);
        }
        strings_take(&found, text_take(&word));
    }
    if (at) {
        strings_extend(words, &found);
    }
    strings_free(&found);
    return at != NULL;
}

char *shell_format(const char *format, ...) {
    Text out = {0};
    va_list words;
    va_start(words, format);
    for (const char *slot; (slot = strstr(format, "%s")); format = slot + strlen("%s")) {
        text_append(&out, format, (size_t)(slot - format));
        shell_quote(&out, va_arg(words, const char *));
    }
    va_end(words);
    text_add(&out, format);
    return text_take(&out);
}
