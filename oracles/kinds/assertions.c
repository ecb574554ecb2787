/* Values are brought into one spelling: a number, a string in quotes, or numbers in braces. Addresses and the
 * bytes of an object have none, and do not count. */
#include "oracles/kinds/assertions.h"

#include <math.h>

#include "oracles/evidence/anchors.h"
#include "oracles/evidence/checks.h"
#include "oracles/evidence/test_report.h"

#define NUMBER "-?(?:\\d+(?:\\.\\d*)?(?:e[-+]?\\d+)?|nan|inf)"

static const char *const sides[] = {ASSERTION_LEFT "=", ASSERTION_RIGHT "="};

static const struct {
    const char *pattern, *replacement;
} respellings[] = {
    {"\\s*\\n\\s*", " "},
    {"\\A\".*\"\\z(*SKIP)(*FAIL)|'(?:\\\\.[0-9A-F]*|.)' \\((-?\\d+)(?:, 0x\\w+)?\\)", "$1"},
    {"\\A\".*\"\\z(*SKIP)(*FAIL)|(?<=\\d|nan|inf)(?:f\\b| \\(0x\\w+\\))|\\AApprox\\( | \\)\\z", ""},
    {"\\Atrue\\z", "1"},
    {"\\Afalse\\z", "0"},
};

static char *spelling_of(const char *printed) {
    char *value = string_copy(printed);
    for (size_t i = 0; i < COUNT_OF(respellings); i++) {
        string_set(&value, pattern_replace(respellings[i].pattern, value, respellings[i].replacement));
    }
    if (!pattern_search("\\A(?:" NUMBER "|\"[^\\\\]*\"|\\{(?: +" NUMBER ",?)*+(?: \\.\\.\\.)? *\\})\\z",
                        value, NULL)) {
        string_set(&value, NULL);
    }
    return value;
}

static void take(const FailedCheck *check, Frames place, Failure *failure) {
    char *values[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        values[side] = check->values[side] ? spelling_of(check->values[side]) : NULL;
        if (values[side]) {
            strings_take(&failure->values, string_format("%s%s", sides[side], values[side]));
        }
    }
    failure->message = failure->values.count
                           ? string_format(ASSERTION_FAILED ": %s" ASSERTION_BETWEEN "%s",
                                           values[0] ? values[0] : "?", values[1] ? values[1] : "?")
                           : string_copy(ASSERTION_FAILED);
    failure->reason = string_copy(ASSERTION_REASON);
    failure->reported = place;
    free(values[0]);
    free(values[1]);
}

static Frames place_of(const Evidence *evidence, const FailedCheck *check) {
    const Source *source = source_named(evidence->request.program, check->file);
    Frames place = {0};
    if (source && source->kind == SOURCE_CODE) {
        array_push(&place, (Frame){.file = string_copy(source->path), .line = check->line});
    }
    return place;
}

/* The kept one, else the first that --match allows. */
static const FailedCheck *choose(const Evidence *evidence, const FailedChecks *checks) {
    const StatementAnchor *anchor = evidence->kept ? &evidence->kept->notes.check : NULL;
    const Pattern *match = evidence->context->match;
    const FailedCheck *first = NULL;
    array_each (check, checks) {
        Frames place = anchor ? place_of(evidence, check) : (Frames){0};
        bool is_kept = anchor && anchor_holds(anchor, evidence->request.program, place.items);
        frames_free(&place);
        bool matches = !match || pattern_find(match, check->report, NULL);
        if (is_kept && matches) {
            return check;
        }
        first = first || !matches ? first : check;
    }
    return first;
}

static bool describe_plain(const Evidence *evidence, Failure *failure) {
    Strings groups = {0};
    bool found = pattern_search(ASSERTION_FAILED "(?:: (\".*?\"|.*?)" ASSERTION_BETWEEN "(.*))?$",
                                evidence_output(evidence), &groups);
    if (found) {
        FailedCheck check = {.values = {groups.items[1], groups.items[2]}};
        take(&check, check_behind(evidence, groups.items[0]), failure);
    }
    strings_free(&groups);
    return found;
}

bool assertion_describe(const Evidence *evidence, Failure *failure) {
    if (evidence->kept && !failure_is_assertion(&evidence->kept->failure)) {
        return false;
    }
    FailedChecks checks = test_report_checks(evidence_output(evidence));
    const FailedCheck *check = choose(evidence, &checks);
    if (check) {
        take(check, place_of(evidence, check), failure);
    }
    failed_checks_free(&checks);
    return check || (evidence->kept && describe_plain(evidence, failure));
}

char *assertion_report(const Evidence *evidence) {
    FailedChecks checks = test_report_checks(evidence_output(evidence));
    const FailedCheck *check = choose(evidence, &checks);
    char *report = check ? string_copy(check->report) : NULL;
    failed_checks_free(&checks);
    return report;
}

/* The frameworks print six digits of a float, or five decimals. */
static bool numbers_agree(const char *kept, const char *seen) {
    static const double rounding = 1e-5;
    double wanted = strtod(kept, NULL), found = strtod(seen, NULL);
    bool are_integers = !strpbrk(kept, ".e") && !strpbrk(seen, ".e");
    double scale = are_integers ? 0 : strchr(kept, 'e') ? fabs(wanted) : fmax(fabs(wanted), 1);
    return wanted == found || (isnan(wanted) && isnan(found)) ||
           (isfinite(wanted) && fabs(wanted - found) <= rounding * scale);
}

static bool value_agrees(const char *kept, const char *seen) {
    if (*kept == '"' || *seen == '"') {
        return string_equal(kept, seen);
    }
    Strings wanted = strings_split(kept, "{, }"), found = strings_split(seen, "{, }");
    bool is_cut_short = wanted.count && string_equal(*array_last(&wanted), "...");
    bool agrees = is_cut_short ? found.count >= wanted.count : found.count == wanted.count;
    for (size_t i = 0; agrees && i < wanted.count - is_cut_short; i++) {
        agrees = numbers_agree(wanted.items[i], found.items[i]);
    }
    strings_free(&wanted);
    strings_free(&found);
    return agrees;
}

static const char *value_of(const Failure *failure, const char *side) {
    array_each (value, &failure->values) {
        if (string_starts(*value, side)) {
            return *value + strlen(side);
        }
    }
    return NULL;
}

bool assertion_values_agree(const Failure *kept, const Failure *seen) {
    bool agree = true;
    for (size_t side = 0; side < 2; side++) {
        const char *wanted = value_of(kept, sides[side]), *found = value_of(seen, sides[side]);
        agree = agree && (!wanted || (found && value_agrees(wanted, found)));
    }
    return agree;
}
