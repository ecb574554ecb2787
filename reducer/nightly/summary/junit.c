/* junit.xml: a case for each test. One that could not be judged is an error, as is a night that could not
 * run. */
#include "nightly/summary/phrases.h"
#include "nightly/summary/summary.h"

static const char *attribute(Arena *arena, const char *text) {
    return phrase_markup(arena, phrase_line(arena, text));
}

static void add_failure(Text *out, Arena *arena, const TestRun *test) {
    const Bug *bug = test->bug;
    if (!bug) {
        text_format(out, "<failure message=\"%s\"/>", attribute(arena, test->detail));
        return;
    }
    const char *body =
        arena_format(arena, "%s\nfirst bad commit: %s\nreproducer: %s\nfolder: " SUMMARY_BUGS "/%s\n",
                     test->detail ? test->detail : bug->title, phrase_blame(arena, bug),
                     phrase_reproducer(arena, bug), bug->id);
    text_format(out, "<failure type=\"%s\" message=\"%s: %s\">%s</failure>",
                attribute(arena, bug->identity.error), bug_status_labels[bug_status(bug)],
                attribute(arena, bug->title), phrase_markup(arena, body));
}

static void add_case(Text *out, Arena *arena, const Night *night, const TestRun *test) {
    text_format(out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">",
                attribute(arena, night->project), attribute(arena, night_label(night, test->name)),
                test->seconds);
    if (test->result == TEST_FAILED) {
        add_failure(out, arena, test);
    } else if (test->result == TEST_SKIPPED) {
        text_add(out, "<skipped/>");
    } else if (test->result == TEST_UNDECIDED) {
        const char *detail = test->detail ? test->detail : "";
        text_format(out, "<error message=\"%s\">%s</error>",
                    attribute(arena, arena_copy(arena, detail, strcspn(detail, "\n"))),
                    phrase_markup(arena, detail));
    }
    text_add(out, "</testcase>\n");
}

char *summary_junit(const Night *night) {
    Arena arena = {0};
    Text out = {0};
    size_t troubles = night->trouble != NULL;
    const char *totals = arena_format(&arena, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
                                      night->tests.count + troubles, night_count_tests(night, TEST_FAILED),
                                      night_count_tests(night, TEST_UNDECIDED) + troubles, night->seconds);
    text_format(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cured nightly\" %s>\n",
                totals);
    text_format(&out, "  <testsuite name=\"%s\" %s skipped=\"%zu\" timestamp=\"%.19s\">\n",
                attribute(&arena, night->project), totals, night_count_tests(night, TEST_SKIPPED),
                attribute(&arena, night->stamp.started));
    if (night->trouble) {
        add_case(&out, &arena, night,
                 &(TestRun){.name = "cured nightly", .result = TEST_UNDECIDED, .detail = night->trouble});
    }
    array_each (test, &night->tests) {
        add_case(&out, &arena, night, test);
    }
    text_add(&out, "  </testsuite>\n</testsuites>\n");
    arena_free(&arena);
    return text_take(&out);
}
