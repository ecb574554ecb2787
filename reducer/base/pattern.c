#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>

struct Pattern {
    pcre2_code *code;
};

Pattern *pattern_new(const char *expression, Error *error) {
    int problem = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE, &problem,
                                     &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(problem, message, sizeof message);
        error_set(error, "'%s' is not a regular expression: %s at character %zu", expression, (char *)message,
                  offset);
        return NULL;
    }
    Pattern *pattern = memory_new(sizeof *pattern);
    pattern->code = code;
    return pattern;
}

void pattern_delete(Pattern *pattern) {
    if (pattern) {
        pcre2_code_free(pattern->code);
        free(pattern);
    }
}

bool pattern_find(const Pattern *pattern, const char *subject, Strings *groups) {
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    int set = pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match);
    for (size_t i = 0; set > 0 && groups && i < pcre2_get_ovector_count(match); i++) {
        bool matched = i < (size_t)set && bounds[2 * i] < bounds[2 * i + 1];
        strings_take(groups, matched
                                 ? string_slice(subject + bounds[2 * i], bounds[2 * i + 1] - bounds[2 * i])
                                 : string_copy(""));
    }
    pcre2_match_data_free(match);
    return set > 0;
}

bool pattern_gives_up(const Pattern *pattern, const char *subject) {
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    int status = pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    return status < 0 && status != PCRE2_ERROR_NOMATCH;
}

static Pattern *known_pattern(const char *expression) {
    Error error = {0};
    Pattern *pattern = pattern_new(expression, &error);
    if (!pattern) {
        fprintf(stderr, "cured: internal error: %s\n", error.message);
        abort();
    }
    return pattern;
}

bool pattern_search(const char *expression, const char *subject, Strings *groups) {
    Pattern *pattern = known_pattern(expression);
    bool found = pattern_find(pattern, subject, groups);
    pattern_delete(pattern);
    return found;
}

char *pattern_replace(const char *expression, const char *subject, const char *replacement) {
    const uint32_t options =
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY;
    Pattern *pattern = known_pattern(expression);
    char *out = NULL;
    PCRE2_SIZE size = strlen(subject) + 1;
    int status = 0;
    do { /* a first try that lacks room says how much is needed */
        out = memory_resize(out, size);
        status =
            pcre2_substitute(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, options, NULL,
                             NULL, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)out, &size);
    } while (status == PCRE2_ERROR_NOMEMORY);
    if (status < 0) {
        string_set(&out, string_copy(subject));
    }
    pattern_delete(pattern);
    return out;
}
