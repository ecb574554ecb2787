/* A reproducer does without CMake, so its expressions are restated as Perl's, which grep has too. In CMake's,
 * a dot matches a line break, ^ and $ hold only at the ends of the whole output, and a backslash makes any
 * character plain, except in brackets. */
#include "program/test_rules.h"

#include "base/pattern.h"
#include "base/shell.h"

#define NEVER_MATCHES "(?!)"

static void add_plain(Text *out, char character) {
    if (character == '\n') {
        text_add(out, "\\n");
    } else {
        text_format(out, strchr("\\^$.[]|()?*+{}", character) ? "\\%c" : "%c", character);
    }
}

/* `at` is the opening bracket. Returns the closing one, or NULL. */
static const char *add_set(Text *out, const char *at) {
    const char *first = at + 1 + (at[1] == '^'), *end = *first ? strchr(first + 1, ']') : NULL;
    text_append(out, at, (size_t)(first - at));
    for (at = first; end && at < end; at++) {
        add_plain(out, *at);
    }
    text_char(out, ']');
    return end;
}

/* ctest takes a malformed expression for one that matches nothing. */
static char *translate(const char *expression) {
    Text out = {0};
    bool may_repeat = false, is_sound = true;
    for (const char *at = expression; is_sound && *at; at += is_sound) {
        bool repeats = strchr("*+?", *at) != NULL, is_operand = !repeats && !strchr("(|", *at);
        is_sound = may_repeat || !repeats;
        if (*at == '[') {
            at = add_set(&out, at);
            is_sound = at != NULL;
        } else if (*at == '\\') {
            is_sound = *++at != '\0';
            add_plain(&out, *at);
        } else if (*at == '^' || *at == '$') {
            text_add(&out, *at == '^' ? "\\A" : "\\z");
        } else if (strchr(".()|*+?", *at)) {
            text_char(&out, *at);
        } else {
            add_plain(&out, *at);
        }
        may_repeat = is_operand;
    }
    char *result = string_format("(?s)%s", text_string(&out));
    Pattern *pattern = is_sound ? pattern_new(result, NULL) : NULL;
    if (pattern) {
        pattern_delete(pattern);
    } else {
        string_set(&result, string_copy(NEVER_MATCHES));
    }
    text_free(&out);
    return result;
}

const char *test_patterns_find(const Strings *patterns, const char *text) {
    const char *found = NULL;
    for (size_t i = 0; !found && i < patterns->count; i++) {
        char *translated = translate(patterns->items[i]);
        found = pattern_search(translated, text, NULL) ? patterns->items[i] : NULL;
        free(translated);
    }
    return found;
}

/* ctest reads lines, which a NUL ends too, and gives each a plain line break. */
static char *read_as_lines(const Text *output) {
    Text lines = {0};
    const char *bytes = text_string(output);
    for (size_t start = 0, size; start < output->size; start += size + 1) {
        size = strcspn(bytes + start, "\n");
        text_append(&lines, bytes + start, size - (size > 0 && bytes[start + size - 1] == '\r'));
        text_char(&lines, '\n');
    }
    return text_take(&lines);
}

static const char *first_match(const Strings *patterns, const Outcome *run) {
    char *output = patterns->count ? read_as_lines(&run->output) : NULL;
    const char *found = test_patterns_find(patterns, output);
    free(output);
    return found;
}

bool test_rules_skip(const TestRules *rules, const Outcome *run) {
    return run->ending == ENDED_BY_EXIT && ((rules->has_skip_status && run->status == rules->skip_status) ||
                                            first_match(&rules->skip_patterns, run));
}

unsigned test_rules_breaches(const TestRules *rules, const Outcome *run) {
    if (run->ending != ENDED_BY_EXIT) {
        return BREACH_STATUS;
    }
    if (test_rules_skip(rules, run)) {
        return 0;
    }
    unsigned breaches = first_match(&rules->fail_patterns, run) ? BREACH_FORBIDDEN : 0;
    if (rules->pass_patterns.count) {
        breaches |= first_match(&rules->pass_patterns, run) ? 0 : BREACH_MISSING;
    } else {
        breaches |= run->status ? BREACH_STATUS : 0;
    }
    return !rules->will_fail ? breaches : breaches ? 0 : BREACH_SUCCESS;
}

bool test_rules_are_plain(const TestRules *rules) {
    return !rules->will_fail && !rules->pass_patterns.count && !rules->fail_patterns.count;
}

TestRules test_rules_copy(const TestRules *rules) {
    TestRules copy = *rules;
    copy.pass_patterns = strings_copy(&rules->pass_patterns);
    copy.fail_patterns = strings_copy(&rules->fail_patterns);
    copy.skip_patterns = strings_copy(&rules->skip_patterns);
    return copy;
}

void test_rules_free(TestRules *rules) {
    strings_free(&rules->pass_patterns);
    strings_free(&rules->fail_patterns);
    strings_free(&rules->skip_patterns);
    *rules = (TestRules){0};
}

char *test_rules_complaint(const TestRules *rules, const Outcome *run) {
    unsigned breaches = test_rules_breaches(rules, run);
    if (breaches & BREACH_FORBIDDEN) {
        return string_format("its output matches %s", first_match(&rules->fail_patterns, run));
    }
    if (breaches & BREACH_MISSING) {
        char *patterns = strings_join(&rules->pass_patterns, " or ");
        string_set(&patterns, string_format("its output does not match %s", patterns));
        return patterns;
    }
    return breaches & BREACH_SUCCESS ? string_copy("it succeeds, and has the property WILL_FAIL")
                                     : string_format("it exits with status %d", run->status);
}

static bool are_plain(const Strings *patterns) {
    array_each (pattern, patterns) {
        if (!**pattern || strpbrk(*pattern, "^$.[()|*+?\\\r\n")) {
            return false;
        }
    }
    return true;
}

static char *shell_search(const Strings *patterns, const char *log) {
    Text command = {0}, choice = {0};
    if (are_plain(patterns)) {
        text_add(&command, "grep -qF");
        array_each (pattern, patterns) {
            text_add(&command, " -e ");
            shell_quote(&command, *pattern);
        }
        text_format(&command, " %s", log);
        return text_take(&command);
    }
    array_each (pattern, patterns) {
        char *translated = translate(*pattern);
        text_format(&choice, "%s%s", choice.size ? "|" : "", translated);
        free(translated);
    }
    text_format(
        &command,
        "{ tr '\\0' '\\n' <%s | awk '{ sub(/\\r$/, \"\"); print }'; printf '\\0'; } | LC_ALL=C grep -qPz ",
        log);
    shell_quote(&command, text_string(&choice));
    text_free(&choice);
    return text_take(&command);
}

char *test_rules_condition(const TestRules *rules, const char *log) {
    char *wanted = rules->pass_patterns.count ? shell_search(&rules->pass_patterns, log) : NULL;
    char *condition = wanted ? string_format("! %s", wanted) : string_copy("[ $status -ne 0 ]");
    if (rules->fail_patterns.count) {
        char *forbidden = shell_search(&rules->fail_patterns, log);
        string_set(&condition, string_format("%s || %s", condition, forbidden));
        free(forbidden);
    }
    if (rules->will_fail) {
        string_set(&condition, string_format("! { %s; }", condition));
    }
    free(wanted);
    return condition;
}
