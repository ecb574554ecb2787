/* The Judge on what test frameworks print: a failure inside one is the same as in a plain program. */
#include "support/scenes.h"

#include "oracles/evidence/test_report.h"

#define RULE "-------------------------------------------------------------------------------\n"
#define DOUBLE_RULE "===============================================================================\n"

static const char source[] = "int main() {\n"
                             "    CHECK(other);\n"
                             "    CHECK(sum);\n"
                             "    at(4);\n"
                             "}\n";
static const char plain_check[] = "puts(\"check failed\");";

static void an_assertion_is_the_same_where_a_plain_check_prints_its_values(void **state) {
    static const struct {
        const char *report, *same, *other;
    } rows[] = {
        {"main.cu:3: Failure\nExpected equality of these values:\n  sum\n    Which is: 5\n  6\nat 7\n",
         "5 vs 6", "5 vs 7"},
        {"/x/main.cu:3: Failure\nExpected: (c) < (2), actual: 'a' (97, 0x61) vs 2\n", "97 vs 2", "0 vs 2"},
        {"main.cu:3: Failure\nExpected equality of these values:\n  v\n    Which is: { 1.5, 2, ... }\n  w\n"
         "    Which is: { 1 }\n",
         "{ 1.5 2 3 4 } vs { 1 }", "{ 1.5 3 3 4 } vs { 1 }"},
        {"main.cu:3: Failure\nThe difference between a and b is 4, which exceeds 0.1, where\n"
         "a evaluates to 3.3333333333333331e-09,\nb evaluates to 5, and\n0.1 evaluates to 0.1.\n",
         "3.33333333e-09 vs 5", "0 vs 5"},
        {"main.cu:3: Failure\nExpected equality of these values:\n  s\n    Which is: \"a vs b\"\n  \"c\"\n",
         "\"a vs b\" vs \"c\"", "\"\" vs \"c\""},
        {"main.cu:3: FAILED:\n  CHECK( x == 6 )\nwith expansion:\n  500 (0x1f4) == 6\nwith message:\n  hi\n",
         "500 vs 6", "501 vs 6"},
        {"main.cu:3: FAILED:\n  CHECK( y == Approx(2) )\nwith expansion:\n  0.33333f == Approx( 2.0 )\n\n",
         "0.333333343 vs 2", "0.3334 vs 2"},
        {"main.cu:3: FAILED:\n  CHECK( v == w )\nwith expansion:\n  { 100,\n  100 }\n  ==\n  { 1 }\n\n",
         "{ 100 100 } vs { 1 }", "{ 100 } vs { 1 }"},
        {"main.cu:3: FATAL ERROR: REQUIRE( x < 2 ) is NOT correct!\n  values: REQUIRE( nan <  2 )\n\n",
         "-nan vs 2", "inf vs 2"},
        {"main.cu:3: ERROR: CHECK_EQ( x, 7 ) is NOT correct!\n  values: CHECK_EQ( 5, 7 )\n\n", "5 vs 7",
         "? vs 7"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Theatre theatre = {.plain = {1, .output = rows[i].report, .events = STARTED}};
        theatre_adopt(&theatre, source);
        assert_int_equal(theatre.failure.reported.items[0].line, 3);
        char *same = string_format("check failed: %s\n", rows[i].same);
        char *other = string_format("check failed: %s\n", rows[i].other);
        theatre.plain.output = same;
        assert_ruling(&theatre, "CHECK(sum);", plain_check, RULED_SAME, NULL);
        assert_ruling(&theatre, "CHECK(other);", plain_check, RULED_DIFFERENT, "another check");
        theatre.plain.output = other;
        assert_ruling(&theatre, "CHECK(sum);", plain_check, RULED_DIFFERENT, "another result");
        theatre.plain.output = "mismatch\n";
        assert_ruling(&theatre, "CHECK(sum);", plain_check, RULED_DIFFERENT, "another reason");
        free(same);
        free(other);
        theatre_close(&theatre);
    }
}

#define THROW(type, what, line) \
    "{'event':'throw','type':'" type "','what':'" what "','stack':[" FRAME("main", line) "]}"
#define ABORT(line) \
    "{'event':'signal','signal':'SIGABRT','stack':[{'module':'libc.so.6'}," FRAME("main", line) "]}"

static void an_exception_that_escapes_a_test_is_the_abort_of_a_plain_program(void **state) {
    static const char *const reports[] = {
        "unknown file: Failure\nC++ exception with description \"no such index\" thrown in the test body.\n",
        "main.cu:1: FAILED:\ndue to unexpected exception with message:\n  no such\n  index\n\n",
        "main.cu:1: ERROR: test case THREW exception: no such index\n\n",
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        Theatre theatre = {.plain = {1, .output = reports[i],
                                     .events = THROW("St12out_of_range", "no such index",
                                                     4) "," THROW("St11logic_error", "expected", 2)}};
        theatre_adopt(&theatre, source);
        assert_string_equal(theatre.failure.message, "uncaught 'std::out_of_range'");
        assert_int_equal(failure_site(&theatre.failure)->line, 4);
        theatre.plain =
            (Scene){134, .output = "terminate called after throwing an instance of 'std::out_of_range'\n",
                    .events = ABORT(4)};
        assert_ruling(&theatre, "CHECK(sum);", "", RULED_SAME, NULL);
        theatre.plain.events = ABORT(2);
        assert_ruling(&theatre, "CHECK(sum);", "", RULED_DIFFERENT, "another statement");
        theatre_close(&theatre);
    }
}

static void assert_filters(const char *report, bool with_passed, const char *expected) {
    Strings filters = test_report_filters(report, with_passed);
    char *joined = strings_join(&filters, "|");
    assert_string_equal(joined, expected);
    free(joined);
    strings_free(&filters);
}

static void each_test_that_fails_or_crashes_can_be_run_alone(void **state) {
    static const char google[] =
        "[==========] Running 4 tests from 1 test suite.\n"
        "[ RUN      ] A.Fine\n[       OK ] A.Fine (0 ms)\n"
        "[ RUN      ] All/A.Bad/2\nwords\n\x1b[0;31m[  FAILED  ] \x1b[mAll/A.Bad/2 (0 ms)\n"
        "[ RUN      ] A.Crash\n";
    (void)state;
    assert_filters(google, false, "--gtest_filter=All/A.Bad/2|--gtest_filter=A.Crash");
    assert_filters(google, true, "--gtest_filter=A.Fine|--gtest_filter=All/A.Bad/2|--gtest_filter=A.Crash");
    assert_filters("[==========] Running 1 test from 1 test suite.\n[ RUN      ] A.Crash\n", false, "");
    assert_filters(RULE "a, b [x\n  section\n" RULE "c.cpp:6\n...\n\nc.cpp:6: FAILED:\n\n" RULE "warns\n" RULE
                        "c.cpp:7\n...\n\nc.cpp:7: warning:\n\ntest cases:  4 | 3 passed |  1 failed\n",
                   false, "a\\, b \\[x");
    assert_filters(DOUBLE_RULE "d.cpp:5:\nTEST CASE:  a, b\n\nd.cpp:5: ERROR: CHECK( 0 )\n\n" DOUBLE_RULE
                               "[doctest] test cases: 5 | 4 passed | 1 failed | 0 skipped\n",
                   false, "--test-case=a? b");
}

static void only_a_nan_in_the_failed_check_is_its_own(void **state) {
    static const struct {
        const char *output;
        bool shows;
    } rows[] = {
        {"main.cu:3: Failure\n  out[4] is nan, expected 0.5\n[  FAILED  ] A.Bad\n", true},
        {"loss nan\nmain.cu:3: Failure\n  out[4] is 2, expected 0.5\n[  FAILED  ] A.Bad\n", false},
        {"main.cu:3: Failure\n  2 vs 3\n[  FAILED  ] A.Bad\n[ RUN      ] A.Other\nloss nan\n", false},
        {"mismatch: got -nan\n", true},
        {"mismatch: got 3\nloss nan\n", false},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Theatre theatre = {.plain = {1, .output = rows[i].output, .events = STARTED}};
        assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_GOAL);
        assert_int_equal(judge_check_shows_nan(theatre.judge), rows[i].shows);
        theatre_close(&theatre);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_assertion_is_the_same_where_a_plain_check_prints_its_values),
        cmocka_unit_test(an_exception_that_escapes_a_test_is_the_abort_of_a_plain_program),
        cmocka_unit_test(only_a_nan_in_the_failed_check_is_its_own),
        cmocka_unit_test(each_test_that_fails_or_crashes_can_be_run_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
