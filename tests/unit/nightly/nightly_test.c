/* From night to night: which bug is which, what became of it, and how that is stored and shown. */
#include "support/testing.h"

#include <sqlite3.h>

#include "base/file.h"
#include "base/process/process.h"
#include "nightly/folders.h"
#include "nightly/history.h"
#include "nightly/shares.h"
#include "nightly/summary/summary.h"

typedef struct Case {
    Arena arena;
    const char *root, *path;
    History *history;
    Night night;
    Error error;
} Case;

static const char *keep(Case *test, char *string) {
    const char *kept = arena_string(&test->arena, string);
    free(string);
    return kept;
}

static const char *in_root(Case *test, const char *name) {
    return arena_format(&test->arena, "%s/%s", test->root, name);
}

static int set_up(void **state) {
    Case *test = *state = memory_new(sizeof *test);
    test->root = keep(test, folder_make_unique("/tmp/cured-test.", NULL));
    test->path = in_root(test, "history.sqlite");
    return 0;
}

static int tear_down(void **state) {
    Case *test = *state;
    history_close(test->history);
    night_free(&test->night);
    folder_remove(test->root);
    error_free(&test->error);
    arena_free(&test->arena);
    free(test);
    return 0;
}

static bool begin(Case *test) {
    history_close(test->history);
    night_free(&test->night);
    test->night.project = "project";
    test->night.stamp = (Stamp){
        .started = "2026-03-01T02:00:00Z", .commit = "abc", .gpu_kind = "real", .gpu_architecture = "sm_90"};
    test->history = history_open(test->path, &test->night, &test->error);
    return test->history != NULL;
}

static void ends(Case *test, const char *name, TestResult result) {
    array_push(&test->night.tests, (TestRun){.name = name, .command = name, .result = result});
}

static void fails_with(Case *test, const char *name, const Failure *failure, const char *source) {
    const Program *program = testing_program("a.cu", source, NULL);
    Identity identity = identity_of(&test->night.arena, failure, program, name, "/tmp/cured-Ab12");
    size_t index = night_group(&test->night, &identity);
    test->night.groups.items[index].title = name;
    strings_add(&test->night.groups.items[index].tests, name);
    ends(test, name, TEST_FAILED);
    program_release(program);
}

static void fails_at(Case *test, const char *name, const char *function, uint32_t line, const char *source) {
    Frame site = {.function = (char *)function, .file = "a.cu", .line = line};
    fails_with(test, name,
               &(Failure){.error = "cudaErrorInvalidValue", .call = "cudaMemset", .stack = {&site, 1, 1}},
               source);
}

/* Records the night, and begins the next. Gives "new a b, fixed c": each status of tonight with its tests. */
static const char *finish(Case *test) {
    night_settle(&test->night);
    assert_true(history_record(test->history, &test->night, NULL));
    Strings parts = {0};
    array_each (bug, &test->night.bugs) {
        if (array_last(&(*bug)->records)->night == test->night.stamp.number) {
            strings_take(&parts, string_format("%s %s", bug_status_names[bug_status(*bug)],
                                               keep(test, strings_join(&(*bug)->tests, " "))));
        }
    }
    strings_sort(&parts);
    const char *told = keep(test, strings_join(&parts, ", "));
    strings_free(&parts);
    assert_true(begin(test));
    return told;
}

static const char two_calls[] = "void f() {\ncudaMemset(p, 0, 1);\ncudaMemset(q, 0, 1);\n}\n";

static void a_bug_is_new_then_known_then_fixed_then_back(void **state) {
    Case *test = *state;
    assert_true(begin(test));
    ends(test, "a", TEST_PASSED);
    assert_string_equal(finish(test), "");
    fails_at(test, "a", "f", 2, two_calls);
    fails_at(test, "b", "f", 2, two_calls);
    fails_at(test, "c", "f", 3, two_calls);
    assert_string_equal(finish(test), "new a b, new c");

    /* The second call now has the line that the first had. */
    fails_at(test, "c", "f", 2, "void f() {\n  cudaMemset( q, /* zero */ 0,\n 1);\n}\n");
    ends(test, "a", TEST_PASSED);
    ends(test, "b", TEST_PASSED);
    assert_string_equal(finish(test), "fixed a b, still-failing c");
    fails_at(test, "c", "f", 3, two_calls);
    assert_string_equal(finish(test), "still-failing c");
    assert_int_equal(history_last_good(test->history, "a", "other"), 3);
    assert_int_equal(history_last_good(test->history, "c", "other"), 0);

    fails_at(test, "d", "f", 2, two_calls);
    fails_at(test, "c", "f", 3, two_calls);
    assert_string_equal(finish(test), "returned d, still-failing c");
    assert_int_equal(test->night.bugs.count, 2);
}

static void changed_code_is_the_same_bug_only_in_the_same_test(void **state) {
    Case *test = *state;
    assert_true(begin(test));
    fails_at(test, "a", "f", 2, two_calls);
    assert_string_equal(finish(test), "new a");
    fails_at(test, "a", "renamed", 2, two_calls);
    assert_string_equal(finish(test), "still-failing a");
    fails_at(test, "a", "renamed", 3, two_calls);
    assert_string_equal(finish(test), "still-failing a");
    ends(test, "a", TEST_PASSED);
    fails_at(test, "b", "g", 3, two_calls);
    assert_string_equal(finish(test), "fixed a, new b");
}

static void a_place_counts_only_where_it_tells_bugs_apart(void **state) {
    Case *test = *state;
    assert_true(begin(test));
    Frame sites[] = {{.function = "f", .file = "a.cu", .line = 2},
                     {.function = "g", .file = "a.cu", .line = 3}};
    Failure no_image = {.error = "cudaErrorNoKernelImageForDevice", .kernel = "k", .stack = {sites, 1, 1}};
    fails_with(test, "a", &no_image, two_calls);
    no_image.stack.items++;
    fails_with(test, "b", &no_image, two_calls);
    fails_with(test, "c", &(Failure){.error = "wrong-result", .reason = "no /tmp/cured-Ab12/x"}, "");
    fails_with(test, "d", &(Failure){.error = "wrong-result", .reason = "no /tmp/cured-Ab12/x"}, "");
    assert_string_equal(finish(test), "new a b, new c, new d");
    fails_with(test, "c", &(Failure){.error = "wrong-result", .reason = "no /tmp/cured-Zz/x"}, "");
    assert_string_equal(finish(test), "still-failing c, unconfirmed a b, unconfirmed d");
}

static void fixed_means_that_its_tests_ran_and_passed(void **state) {
    Case *test = *state;
    assert_true(begin(test));
    fails_at(test, "a", "f", 2, two_calls);
    fails_at(test, "b", "f", 2, two_calls);
    finish(test);
    for (TestResult result = TEST_FAILED; result < TEST_RESULTS; result++) {
        ends(test, "a", TEST_PASSED);
        ends(test, "b", result);
        assert_string_equal(finish(test), "unconfirmed a b");
    }
    ends(test, "another", TEST_PASSED);
    assert_string_equal(finish(test), "unconfirmed a b");
    ends(test, "a", TEST_PASSED);
    test->night.stamp.gpu_kind = "model";
    assert_string_equal(finish(test), "unconfirmed a b");
    ends(test, "a", TEST_PASSED);
    test->night.stamp.gpu_architecture = "sm_80";
    assert_string_equal(finish(test), "unconfirmed a b");
    fails_at(test, "a", "f", 2, two_calls);
    assert_string_equal(finish(test), "still-failing a");
    ends(test, "a", TEST_PASSED);
    assert_string_equal(finish(test), "fixed a");
}

static void execute(Case *test, const char *sql) {
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open(test->path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static const char *read_text(Case *test, const char *path) {
    Text text = {0};
    assert_true(file_read(path, &text, NULL));
    return keep(test, text_take(&text));
}

static void use_sample(Case *test) {
    folder_remove(test->path);
    execute(test, read_text(test, CURED_ROOT "/tests/samples/history-1.sql"));
}

static void a_history_of_version_1_goes_on(void **state) {
    Case *test = *state;
    use_sample(test);
    assert_true(begin(test));
    assert_int_equal(test->night.stamp.number, 4);
    const Bug *bug = test->night.bugs.items[0];
    assert_string_equal(bug->identity.kernel, "fill");
    assert_string_equal(bug->blame.suspects.items[0].subject, "Use wider blocks");
    assert_int_equal(bug->records.items[1].reproducer_tokens, 45);
    assert_int_equal(bug->curve.items[0].y, 22);

    const Program *program = testing_program(
        "app.cu", "int main() {\nif (words[1][0] == 'f') fill<<<1, 256 * size>>>();\n}", NULL);
    Frame site = {.function = "main", .file = "app.cu", .line = 2};
    Failure failure = {.error = "cudaErrorInvalidValue",
                       .call = "cudaLaunchKernel",
                       .kernel = "fill",
                       .reason = "threads per block",
                       .stack = {&site, 1, 1}};
    Identity identity = identity_of(&test->arena, &failure, program, "wide", "/tmp/cured-x");
    program_release(program);
    night_group(&test->night, &identity);
    test->night.groups.items[0].title = "fill";
    strings_add(&test->night.groups.items[0].tests, "wide");
    ends(test, "./app scan 1", TEST_PASSED);
    assert_string_equal(finish(test), "fixed ./app scan 1, returned wide");
}

static void a_history_that_is_not_understood_is_refused(void **state) {
    static const char *const damages[][2] = {
        {"PRAGMA user_version = 2", "later release"},
        {"PRAGMA application_id = 7", "another program's"},
        {"DELETE FROM records", "never seen"},
        {"DELETE FROM nights WHERE number = 2", "missing"},
        {"UPDATE bugs SET id = '../x' WHERE kernel = 'fill'", "no name for a folder"},
        {"DROP TABLE curves", "no such table"}};
    Case *test = *state;
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        use_sample(test);
        execute(test, damages[i][0]);
        assert_false(begin(test));
        assert_non_null(strstr(test->error.message, damages[i][1]));
        assert_int_equal(test->night.bugs.count, 0);
    }
    assert_true(file_write(test->path, two_calls, sizeof two_calls, NULL));
    assert_false(begin(test));
}

static void a_night_is_recorded_whole_or_not_at_all(void **state) {
    Case *test = *state;
    use_sample(test);
    execute(test, "CREATE TRIGGER full BEFORE INSERT ON results BEGIN SELECT RAISE(FAIL, 'disk full'); END");
    assert_true(begin(test));
    fails_at(test, "a", "f", 2, two_calls);
    night_settle(&test->night);
    assert_false(history_record(test->history, &test->night, &test->error));
    assert_true(begin(test));
    assert_int_equal(test->night.stamp.number, 4);
    assert_int_equal(test->night.bugs.count, 2);
}

static void folders_serve_one_night_and_spare_other_files(void **state) {
    Case *test = *state;
    const char *own = in_root(test, "state"), *out = in_root(test, "out"), *other = in_root(test, "other");
    Folders *first = folders_open(own, out, NULL);
    assert_non_null(first);
    assert_null(folders_open(own, in_root(test, "out2"), &test->error));
    assert_non_null(strstr(test->error.message, "another `cured nightly`"));
    assert_null(folders_open(in_root(test, "state2"), out, NULL));
    folders_close(first);
    assert_true(file_write(in_root(test, "other/index.html"), "mine", 4, NULL));
    assert_null(folders_open(own, other, NULL));
    assert_null(folders_open(other, out, NULL));
    Folders *again = folders_open(own, out, NULL);
    assert_non_null(again);
    folders_close(again);
}

static void users_text_stays_text(void **state) {
    static const char text[] =
        "<script>x()</script> | ]]> &amp; \"q\" ` \xff\xed\xa0\x80\x01\x1b[31m\xef\xbf\xbe\r\n# [a](b) end";
    static const char check[] =
        "import html.parser, json, os, re, sys, xml.dom.minidom\n"
        "os.chdir(sys.argv[1])\n"
        "start = '<script>x()</script> | ]]> &amp; \"q\" ` \\ufffd'\n"
        "assert json.load(open('summary.json', encoding='utf-8'))['bugs'][0]['title'].startswith(start)\n"
        "cases = xml.dom.minidom.parse('junit.xml').getElementsByTagName('testcase')\n"
        "assert len(cases) == 3 and cases[1].getAttribute('name').startswith(start)\n"
        "tags, words, parser = set(), [], html.parser.HTMLParser()\n"
        "parser.handle_starttag = lambda tag, attributes: tags.update([tag], dict(attributes))\n"
        "parser.handle_data = words.append\n"
        "page, markdown = (open(name, encoding='utf-8').read() for name in ('index.html', 'summary.md'))\n"
        "parser.feed(page)\n"
        "assert 'svg' in tags and not tags & {'script', 'src', 'link', 'q\"'}, tags\n"
        "assert ''.join(words).count(start) >= 10\n"
        "assert not re.search('[\\\\x00-\\\\x08\\\\x0b-\\\\x1f]', page + markdown)\n"
        "prose = re.sub(r'(?s)(?<!`)(`+)(?!`).*?(?<!`)\\1(?!`)', '', markdown)\n"
        "assert 'x()' in markdown and not re.search(r'[<>|&`]|\\[a\\]|\\n# ', prose), prose\n";
    Case *test = *state;
    assert_true(begin(test));
    Night *night = &test->night;
    fails_with(test, text, &(Failure){.error = (char *)text, .kernel = (char *)text}, "");
    array_push(&night->tests, (TestRun){.name = "other", .result = TEST_UNDECIDED, .detail = text});
    night_settle(night);
    Bug *bug = night->bugs.items[0];
    night->project = night->trouble = bug->cause = bug->note = bug->blame.note = text;
    array_push(&bug->blame.suspects, (Commit){"abc", text, text, text});
    Sources sources = {0};
    array_push(&sources, source_new(text, SOURCE_CODE, text, strlen(text)));
    bug->reproducer.files = program_new(sources, (Recipe){0});
    Folders *folders = folders_open(in_root(test, "state"), in_root(test, "out"), NULL);
    assert_true(folders_publish(folders, night, NULL));
    folders_close(folders);

    Strings words = strings_split("python3 -c", " ");
    strings_add(&words, check);
    strings_add(&words, in_root(test, "out"));
    Outcome outcome = process_run(&(Command){.words = &words});
    assert_string_equal(text_string(&outcome.output), "");
    assert_true(outcome_succeeded(&outcome));
    outcome_free(&outcome);
    strings_free(&words);
}

/* The clock of the test below, which only its work moves. */
static double simulated_time;

static double read_simulated_time(void) {
    return simulated_time;
}

static bool use_time(void *context, size_t index, double deadline) {
    double *needed = (double *)context + index;
    double used = deadline > 0 && deadline - simulated_time < *needed ? deadline - simulated_time : *needed;
    simulated_time += used;
    return (*needed -= used) > 0;
}

static void time_that_one_leaves_goes_to_the_others(void **state) {
    (void)state;
    double needed[] = {1000, 1000, 10, 10};
    share_time(&(Sharing){COUNT_OF(needed), 400, 15, use_time, read_simulated_time, needed});
    assert_int_equal(simulated_time, 400);
    assert_int_equal(needed[0], 810);
    assert_int_equal(needed[1], 810);
    assert_int_equal(needed[3], 0);
    share_time(&(Sharing){2, 0, 15, use_time, read_simulated_time, needed});
    assert_int_equal(needed[0] + needed[1], 0);
}

static bool use_time_and_overrun(void *context, size_t index, double deadline) {
    bool has_more = use_time(context, index, deadline);
    simulated_time += 30;
    return has_more;
}

static void an_overrun_costs_the_next_nothing(void **state) {
    (void)state;
    double needed[] = {1000, 1000};
    share_time(&(Sharing){2, simulated_time + 100, 15, use_time_and_overrun, read_simulated_time, needed});
    assert_int_equal(needed[0], 950);
    assert_int_equal(needed[1], 950);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_bug_is_new_then_known_then_fixed_then_back),
        CASE(changed_code_is_the_same_bug_only_in_the_same_test),
        CASE(a_place_counts_only_where_it_tells_bugs_apart),
        CASE(fixed_means_that_its_tests_ran_and_passed),
        CASE(a_history_of_version_1_goes_on),
        CASE(a_history_that_is_not_understood_is_refused),
        CASE(a_night_is_recorded_whole_or_not_at_all),
        CASE(folders_serve_one_night_and_spare_other_files),
        CASE(users_text_stays_text),
        cmocka_unit_test(time_that_one_leaves_goes_to_the_others),
        cmocka_unit_test(an_overrun_costs_the_next_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
