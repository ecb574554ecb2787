/* Each framework's default reporter, as patterns. */
#include "oracles/evidence/test_report.h"

#include "base/pattern.h"

#define COMPARISON "\\s(?:[=!<>]=|[<>]|is within \\S+ of|and|Equals:|equals:)\\s"

static const struct {
    const char *check;     /* a whole report; its file and its line */
    const char *values[5]; /* within a report: one or two values */
    const char *exception; /* what() */
    const char *unknown_exception;
    const char *failed_test; /* its name */
    const char *any_test;    /* the same; NULL if the report names only those that failed */
    const char *several_ran;
    const char *filter;           /* what comes before a name in the argument that selects it */
    const char *special, *masked; /* the characters that a filter would misread, and what stands for them */
} reporters[] = {
    {"^(.+):(\\d+): Failure\\n(?:(?!\\[|.+: Failure$).*\\n)*",
     {"these values:\\n(?|  .*\\n    Which is: (.*)|  (.*))\\n(?|  .*\\n    Which is: (.*)|  (.*))",
      "^Expected: \\(.*\\), actual: (.*) vs (.*)", "evaluates to (.*),\\n.* evaluates to (.*?)(?:, and|\\.)$",
      "^Value of: .*\\nExpected: .*\\n  Actual: (.*?)(?: \\(of type .*|, wh.*)?$"},
     "(?:^C\\+\\+ exception|Actual: it throws .*?) with description \"(.*?)(?:\"(?: thrown in .*|\\.))?$",
     "^Unknown C\\+\\+ exception thrown|Actual: it throws(?: a different type)?\\.$",
     "^\\[ RUN      \\] (\\S+)\\n(?=(?:(?!\\[ +(?:OK|SKIPPED|RUN) +\\]).*\\n)*?(?:.*\\[  FAILED  \\]|.*\\z))",
     "^\\[ RUN      \\] (\\S+)",
     "^\\[=+\\] Running (?!1 )\\d+ tests",
     "--gtest_filter=",
     "[-:]",
     "?"},
    {"^(.+):(\\d+): FAILED:\\n(?:.+\\n)*",
     {"(?s)^with expansion:\\n(.*?)" COMPARISON "(.*?)(?:^\\S|\\z)"},
     "^due to unexpected exception with messages?:\\n((?:  .*\\n)*)",
     "^due to unexpected exception with messages?:\\n(?:  .*\\n)*  Unknown exception",
     "^-{79}\\n(.+)\\n(?=(?:.+\\n)*?-{79}\\n(?:(?!-{79}).*\\n)*?.*: FAILED:$)",
     NULL,
     "^test cases: +(?!1 )\\d+ ",
     "",
     "[][,*~\\\\\"]",
     "\\$0"},
    {"^(.+):(\\d+): (?:FATAL )?ERROR: (?!test case).*\\n(?:.+\\n)*",
     {"^  values: \\w+\\( (.*?)" COMPARISON "(.*) \\)$", "^  values: \\w+_[A-Z]{2}\\( (.*), (.*) \\)$"},
     "THREW exception: \"?(.*?)\"?$",
     "THREW exception: \"?unknown exception",
     "^(?:TEST CASE:  |(?=  Scenario: ))(.+)\\n(?=(?:(?!={79}).*\\n)*?.*ERROR: )",
     NULL,
     "^\\[doctest\\] test cases: +(?!1 )\\d+ ",
     "--test-case=",
     "[,\\\\]",
     "?"},
};

/* Catch2 breaks its lines at this width, and a name that comes near it may go on. */
enum { LONGEST_WHOLE_LINE = 60 };

typedef Array(Strings) Matches;

static Matches find_all(const char *pattern, const char *output) {
    Matches matches = {0};
    char *plain = pattern_replace("\\x1b\\[[0-9;]*m", output, "");
    Strings groups = {0};
    for (const char *rest = plain; pattern_search(pattern, rest, &groups); groups = (Strings){0}) {
        rest = strstr(rest, groups.items[0]) + strlen(groups.items[0]);
        array_push(&matches, groups);
    }
    free(plain);
    return matches;
}

static void matches_free(Matches *matches) {
    array_each (groups, matches) {
        strings_free(groups);
    }
    array_free(matches);
}

static void read_values(const char *const *patterns, FailedCheck *check) {
    Strings groups = {0};
    while (*patterns && !pattern_search(*patterns, check->report, &groups)) {
        patterns++;
    }
    for (size_t i = 1; i < groups.count; i++) {
        check->values[i - 1] = string_trim(groups.items[i]);
    }
    strings_free(&groups);
}

FailedChecks test_report_checks(const char *output) {
    FailedChecks checks = {0};
    for (size_t i = 0; i < COUNT_OF(reporters); i++) {
        Matches matches = find_all(reporters[i].check, output);
        array_each (groups, &matches) {
            FailedCheck check = {.report = string_copy(groups->items[0]),
                                 .file = string_copy(groups->items[1]),
                                 .line = (uint32_t)strtoul(groups->items[2], NULL, 10)};
            read_values(reporters[i].values, &check);
            array_push(&checks, check);
        }
        matches_free(&matches);
    }
    return checks;
}

void failed_checks_free(FailedChecks *checks) {
    array_each (check, checks) {
        free(check->report);
        free(check->file);
        free(check->values[0]);
        free(check->values[1]);
    }
    array_free(checks);
}

/* Without white space, as Catch2 breaks a long message anywhere. */
static bool quotes(const char *report, const char *what) {
    char *seen = pattern_replace("-\\n|[-\\s]", report, ""),
         *wanted = pattern_replace("(?s)\\n.*|[-\\s]", what, "");
    bool found = *wanted ? strstr(seen, wanted) != NULL : !*seen;
    free(seen);
    free(wanted);
    return found;
}

bool test_report_has_exception(const char *output, const char *what) {
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(reporters); i++) {
        Matches matches = find_all(what ? reporters[i].exception : reporters[i].unknown_exception, output);
        array_each (groups, &matches) {
            found = found || !what || quotes(groups->items[1], what);
        }
        matches_free(&matches);
    }
    return found;
}

char *test_report_first_failed(const char *output) {
    char *name = NULL;
    for (size_t i = 0; !name && i < COUNT_OF(reporters); i++) {
        Matches failed = find_all(reporters[i].failed_test, output);
        name = failed.count ? string_copy(failed.items[0].items[1]) : NULL;
        matches_free(&failed);
    }
    return name;
}

Strings test_report_filters(const char *output, bool with_passed) {
    Strings filters = {0};
    for (size_t i = 0; i < COUNT_OF(reporters); i++) {
        Matches several = find_all(reporters[i].several_ran, output);
        const char *tests =
            with_passed && reporters[i].any_test ? reporters[i].any_test : reporters[i].failed_test;
        Matches failed = several.count ? find_all(tests, output) : (Matches){0};
        array_each (groups, &failed) {
            char *filter = pattern_replace(reporters[i].special, groups->items[1], reporters[i].masked);
            bool may_go_on = !*reporters[i].filter && strlen(groups->items[1]) > LONGEST_WHOLE_LINE;
            string_set(&filter, string_format("%s%s%s", reporters[i].filter, filter, may_go_on ? "*" : ""));
            strings_add_new(&filters, filter);
            free(filter);
        }
        matches_free(&failed);
        matches_free(&several);
    }
    return filters;
}
