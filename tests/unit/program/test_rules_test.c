/* Seeded rules and outputs get one verdict from ctest, from cured, and from the shell text of a repro.sh. */
#include "program/test_rules.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "support/testing.h"

enum { CASES = 60, MOST_PARTS = 4 };

static const char *const pattern_parts[] = {"a",     "b",    ".",   ".*",   "a+",   "b?",   "^",     "$",
                                            "\n",    "\\.",  "\\d", "\\n",  "[^a]", "[]a]", "[\\d]", "[a-d]",
                                            "(a|b)", "a{2}", "a*?", "(?i)", "(",    "|a"};
/* For printf. */
static const char *const output_parts[] = {"a", "b",   "d",      "n",     "1",   ".",
                                           "]", "\\n", "\\r\\n", "\\000", "a{2}"};

static char *random_text(uint64_t *seed, const char *const *parts, size_t count, uint32_t fewest) {
    Text text = {0};
    for (uint32_t left = fewest + testing_random(seed, MOST_PARTS - fewest); left > 0; left--) {
        text_add(&text, parts[testing_random(seed, (uint32_t)count)]);
    }
    return text_take(&text);
}

static Outcome run_in(const char *folder, const char *script) {
    Strings words = strings_split("sh -c", " ");
    strings_add(&words, script);
    Outcome outcome = process_run(&(Command){.words = &words, .folder = folder});
    strings_free(&words);
    return outcome;
}

/* Adds the case to the test file, and says whether it fails. */
static bool add_case(const char *folder, uint64_t seed, Text *tests) {
    unsigned number = (unsigned)seed, status = testing_random(&seed, 4) == 0;
    TestRules rules = {.will_fail = testing_random(&seed, 4) == 0};
    bool is_wanted = testing_random(&seed, 2);
    char *pattern = random_text(&seed, pattern_parts, COUNT_OF(pattern_parts), 1);
    char *output = random_text(&seed, output_parts, COUNT_OF(output_parts), 0);
    strings_add(is_wanted ? &rules.pass_patterns : &rules.fail_patterns, pattern);
    char *script = string_format("printf '%s' && exit %u", output, status);
    text_format(tests,
                "add_test(t%u sh -c [==[%s]==])\nset_tests_properties(t%u PROPERTIES WILL_FAIL %d "
                "%s_REGULAR_EXPRESSION [==[\n%s]==])\n",
                number, script, number, rules.will_fail, is_wanted ? "PASS" : "FAIL", pattern);
    Outcome run = run_in(folder, script);
    bool fails = test_rules_breaches(&rules, &run) != 0;

    char *condition = test_rules_condition(&rules, "log");
    string_set(&script, string_format("printf '%s' >log; status=%u; %s", output, status, condition));
    Outcome check = run_in(folder, script);
    if (outcome_succeeded(&check) != fails || check.output.size) {
        fail_msg("the shell differs: %s\n%s", script, text_string(&check.output));
    }
    outcome_free(&check);
    outcome_free(&run);
    test_rules_free(&rules);
    free(condition);
    free(script);
    free(output);
    free(pattern);
    return fails;
}

static void verdicts_agree_with_ctest_and_the_shell(void **state) {
    (void)state;
    char *folder = folder_make_unique("/tmp/cured-rules-", NULL);
    char *file = path_join(folder, "CTestTestfile.cmake");
    Text tests = {0};
    bool fails[CASES];
    for (unsigned number = 0; number < CASES; number++) {
        fails[number] = add_case(folder, number + 1, &tests);
    }
    assert_true(file_write(file, tests.bytes, tests.size, NULL));
    Outcome ctest = run_in(folder, "ctest");
    for (unsigned number = 0; number < CASES; number++) {
        char *line =
            string_format(": t%u \\.+ *%s", number + 1, fails[number] ? "\\*\\*\\*Failed" : "Passed");
        if (!pattern_search(line, text_string(&ctest.output), NULL)) {
            fail_msg("ctest differs on t%u of\n%s", number + 1, tests.bytes);
        }
        free(line);
    }
    folder_remove(folder);
    outcome_free(&ctest);
    text_free(&tests);
    free(file);
    free(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(verdicts_agree_with_ctest_and_the_shell)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
