/* Names and messages, reduced to what identifies them. */
#include "oracles/evidence/wording.h"

#include <ctype.h>

#include "base/demangle.h"
#include "base/pattern.h"

size_t wording_word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') {
        length++;
    }
    return length;
}

char *wording_extract(const char *pattern, const char *text, size_t group) {
    Strings groups = {0};
    bool found = text && pattern_search(pattern, text, &groups) && group < groups.count;
    char *result = found ? string_copy(groups.items[group]) : NULL;
    strings_free(&groups);
    return result;
}

/* The last word outside all brackets that comes before the parameters. */
static char *bare_plain_name(const char *name) {
    static const char unnamed[] = "(anonymous namespace)";
    char *last = NULL;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        size_t length = wording_word_length(at);
        if (string_starts(at, unnamed)) {
            length = strlen(unnamed);
        } else if (length && depth == 0) {
            string_set(&last, string_slice(at, length));
        } else if (*at == '(' && depth == 0 && last) {
            break;
        }
        depth += (*at == '<' || *at == '[') - (depth > 0 && (*at == '>' || *at == ']'));
        at += length ? length - 1 : 0;
    }
    return last;
}

char *wording_bare_name(const char *name) {
    if (!name) {
        return NULL;
    }
    /* With relocatable code, nvcc puts a prefix of its own before a static kernel's mangled name. */
    const char *inner = string_starts(name, "__nv_static_") ? strstr(name, "__Z") : NULL;
    const char *mangled = inner ? inner + 1 : name;
    char *plain = string_starts(mangled, "_Z") ? demangle_name(mangled) : string_copy(name);
    char *bare = bare_plain_name(plain);
    free(plain);
    return bare ? bare : string_copy(name);
}

/* Replaces the pattern's first group, in each match, by its bare name. */
static char *with_bare_names(const char *pattern, const char *message, const char *quote) {
    Text text = {0};
    Strings groups = {0};
    while (pattern_search(pattern, message, &groups)) {
        const char *at = strstr(message, groups.items[0]);
        char *bare = wording_bare_name(groups.items[1]);
        text_append(&text, message, (size_t)(at - message));
        text_format(&text, "%s%s%s", quote, bare, quote);
        message = at + strlen(groups.items[0]);
        free(bare);
        strings_free(&groups);
    }
    text_add(&text, message);
    return text_take(&text);
}

#define NUMBER "(?:(?<=sm_)|(?<=compute_)|-?\\b)(?:0x[0-9a-fA-F]+|\\d+(?:\\.\\d+)?(?:e[-+]?\\d+)?)"

char *wording_shape(const char *message) {
    char *shape = pattern_replace("\xe2\x80[\x98\x99]|[`\"]", message, "'");
    string_set(&shape, with_bare_names("\\b((?:__nv_static_\\w+_)?_Z\\w+)", shape, ""));
    string_set(&shape, pattern_replace(NUMBER, shape, "N"));
    string_set(&shape, with_bare_names("(?<!\\w)'([^']+)'", shape, "'"));
    string_set(&shape, pattern_replace("\\s+", shape, " "));
    string_set(&shape, string_trim(shape));
    return shape;
}

char *wording_numbers(const char *text) {
    return pattern_replace("(?s).*?(" NUMBER "|\\z)", text, "$1 ");
}

const char *wording_last_phrase(const char *text, const char *phrase, const char *latest) {
    for (const char *at = phrase ? strstr(text, phrase) : NULL; at; at = strstr(at + 1, phrase)) {
        unsigned char next = (unsigned char)at[strlen(phrase)];
        if (!isalnum(next) && next != '_' && (!latest || at > latest)) {
            latest = at;
        }
    }
    return latest;
}
