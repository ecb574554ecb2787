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

/* The size of the code span at the start of the text, with the punctuation around it; 0 if there is none. */
static size_t ready_span_size(const char *text) {
    Strings groups = {0};
    pattern_search("\\A\\(?`[^`\\n]+`[).,;:]*(?=\\s|\\z)", text, &groups);
    size_t size = groups.count > 0 ? strlen(groups.items[0]) : 0;
    strings_free(&groups);
    return size;
}

void markdown_prose(Text *out, const char *prose) {
    static const char spaces[] = " \t\r\n";
    for (const char *at = prose + strspn(prose, spaces); *at;) {
        size_t ready = ready_span_size(at), size = ready ? ready : strcspn(at, spaces);
        char *word = string_slice(at, size);
        (ready ? text_add : add_word)(out, word);
        free(word);
        at += size + strspn(at + size, spaces);
        text_add(out, *at ? " " : "");
    }
}

void markdown_block(Text *out, const char *language, const char *code) {
    add_fence(out, code, 3);
    text_format(out, "%s\n%s%s", language, code, string_ends(code, "\n") ? "" : "\n");
    add_fence(out, code, 3);
    text_add(out, "\n\n");
}
