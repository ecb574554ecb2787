/* Code spans, unlike backslashes, mean the same in every dialect and leave the raw text easy to read. */
#include "report/markdown.h"

#include "base/pattern.h"

static void add_fence(Text *out, const char *code, size_t at_least) {
    size_t length = at_least;
    for (const char *run = strchr(code, '`'); run; run = strchr(run, '`')) {
        size_t run_length = strspn(run, "`");
        length = run_length >= length ? run_length + 1 : length;
        run += run_length;
    }
    while (length-- > 0) {
        text_char(out, '`');
    }
}

void markdown_code(Text *out, const char *code) {
    char *flat = string_replace(code, "\n", " ");
    const char *padding = strchr(flat, '`') ? " " : "";
    add_fence(out, flat, 1);
    text_format(out, "%s%s%s", padding, flat, padding);
    add_fence(out, flat, 1);
    free(flat);
}

static void add_word(Text *out, const char *word) {
    /* An underscore within a word is harmless; one at its edge starts emphasis. */
    if (!pattern_search("[][`*<>|\\\\&$@#~]|(?<![[:alnum:]])_|_(?![[:alnum:]])", word, NULL)) {
        text_add(out, word);
        return;
    }
    size_t size = strlen(word);
    while (size > 1 && strchr(".,;:", word[size - 1])) {
        size--;
    }
    char *code = string_slice(word, size);
    markdown_code(out, code);
    text_add(out, word + size);
    free(code);
}

void markdown_prose(Text *out, const char *prose) {
    Strings words = strings_split(prose, " \t\r\n");
    array_each (word, &words) {
        if (word != words.items) {
            text_char(out, ' ');
        }
        add_word(out, *word);
    }
    strings_free(&words);
}

void markdown_block(Text *out, const char *language, const char *code) {
    add_fence(out, code, 3);
    text_format(out, "%s\n%s%s", language, code, string_ends(code, "\n") ? "" : "\n");
    add_fence(out, code, 3);
    text_add(out, "\n\n");
}
