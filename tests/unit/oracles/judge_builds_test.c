/* Failures of the build, the user's own test, and the control's patch. */
#include <signal.h>

#include "oracles/control/patch.h"
#include "support/scenes.h"

static const char source[] = "using Weight = double;\n"
                             "int unused;\n"
                             "int main() {\n"
                             "    launch(pick(1), scale, 64);\n"
                             "    finish();\n"
                             "}\n";

static Scene refused(const char *output) {
    return (Scene){.status = 1, .tool = "cudafe++", .output = output};
}

static void a_build_error_keeps_its_diagnostic_and_stays_valid_code(void **state) {
    Theatre theatre = {.goal = {.error = "build-error", .valid_under = "sh"},
                       .plain =
                           refused("/tmp/x/main.cu(4): error: identifier \"pick\" is undefined\n"
                                   "      puts(\"error: no\");\n1 error detected in the compilation.\n")};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_int_equal(theatre.failure.phase, PHASE_BUILD);
    assert_int_equal(failure_site(&theatre.failure)->line, 4);
    assert_contains(theatre.failure.cause, "sh accepts the same code");
    theatre.plain = refused("main.cu(3): error: identifier \"pick\" is undefined\n");
    assert_ruling(&theatre, "int unused;\n", "", RULED_SAME, NULL);
    theatre.script.status = 1;
    assert_ruling(&theatre, "int unused;\n", "", RULED_DIFFERENT, "sh rejects it too");
    theatre.plain = refused("main.cu(4): error: identifier \"scale\" is undefined\n");
    assert_ruling(&theatre, "pick(1)", "0", RULED_DIFFERENT, "another reason");
    theatre.plain =
        refused("main.cu(2): error: expected a \";\"\nmain.cu(4): error: identifier \"pick\" is undefined\n");
    assert_ruling(&theatre, "unused;", "unused", RULED_DIFFERENT, "also fails");
    theatre.plain = (Scene){0};
    assert_ruling(&theatre, "pick(1)", "0", RULED_PASSES, NULL);
    theatre_close(&theatre);
}

static void a_name_that_the_linker_misses_stays_defined(void **state) {
    Theatre theatre = {.goal.error = "build-error",
                       .plain = {.status = 1,
                                 .tool = "g++",
                                 .step = "app",
                                 .output = "main.cu:(.text+0x1c): undefined reference to `ns::sum(int)'\n"}};
    (void)state;
    theatre_adopt(&theatre,
                  "int sum(int); int sum(long n) { return n; } int main() { if (sum(1)) { idle(); } }");
    assert_contains(theatre.failure.cause, "The sources define that name");
    assert_ruling(&theatre, "idle();", "", RULED_SAME, NULL);
    assert_ruling(&theatre, "int sum(long n) { return n; }", "", RULED_DIFFERENT, "defines that name");
    theatre.plain.output = "main.cu:(.text+0x1c): undefined reference to `sum'\n";
    assert_ruling(&theatre, "idle();", "", RULED_DIFFERENT, "another linkage");
    theatre_close(&theatre);
}

static void a_compiler_crash_keeps_its_stage_and_signal(void **state) {
    const Scene crash = {.ending = ENDED_BY_SIGNAL, .status = SIGSEGV, .tool = "cudafe++"};
    Theatre theatre = {.goal = {.error = "compiler-crash", .valid_under = "none"}, .plain = crash};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "finish();", "", RULED_SAME, NULL);
    theatre.plain.status = SIGABRT;
    assert_ruling(&theatre, "finish();", "", RULED_DIFFERENT, "SIGABRT");
    theatre.plain = crash;
    theatre.plain.tool = "cicc";
    assert_ruling(&theatre, "finish();", "", RULED_DIFFERENT, "in cicc instead");
    theatre.plain = refused("main.cu(4): error: expected a \")\"\n");
    assert_ruling(&theatre, "finish();", "", RULED_DIFFERENT, "build-error");
    theatre.goal.error = NULL;
    assert_int_equal(theatre_examine(&theatre, testing_program("main.cu", source, NULL)), FOUND_FAILED_BUILD);
    theatre_close(&theatre);
}

static void what_a_quick_build_leaves_out_is_audited(void **state) {
    const Scene crash = {.ending = ENDED_BY_SIGNAL, .status = SIGSEGV, .tool = "cudafe++"};
    Theatre theatre = {.goal = {.error = "compiler-crash", .valid_under = "none"}, .plain = crash};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_true(judge_builds_quickly(theatre.judge));
    const Program *candidate = theatre_edited(&theatre, "finish();", "");
    theatre.plain = (Scene){0};
    Verdict verdict = judge_audit(theatre.judge, theatre.program, candidate, NULL);
    assert_int_equal(verdict.ruling, RULED_DIFFERENT);
    assert_contains(verdict.detail, "built in full");
    verdict_free(&verdict);
    program_release(candidate);
    theatre_close(&theatre);
}

static void a_test_script_is_interesting_when_it_exits_with_0(void **state) {
    Theatre theatre = {.goal.test = "/tests/it fails.sh"};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_int_equal(theatre.failure.phase, PHASE_UNKNOWN);
    assert_ruling(&theatre, "finish();", "", RULED_SAME, NULL);
    theatre.script.status = 127;
    assert_ruling(&theatre, "finish();", "", RULED_PASSES, NULL);
    theatre_close(&theatre);
}

static const char fix[] = "diff --git a/main.cu b/main.cu\n--- a/main.cu\n+++ b/main.cu\n@@ -1,6 +1,7 @@\n"
                          "-using Weight = double;\n"
                          "+using Weight = float;\n"
                          " int unused;\n"
                          " int main() {\n"
                          "-    launch(pick(1), scale, 64);\n"
                          "+    launch(pick(1), scale, 32);\n"
                          "     finish();\n"
                          "+    wait();\n"
                          " }\n";

static void a_patch_follows_the_text_that_it_changes(void **state) {
    static const struct {
        const char *old, *replacement, *expected;
    } cases[] = {
        {"int unused;\n", "",
         "using Weight = float; int main() { launch(pick(1), scale, 32); finish(); wait(); }"},
        {"using Weight = double;\nint unused;\n", "",
         "int main() { launch(pick(1), scale, 32); finish(); wait(); }"},
        {"pick(1)", "\n0\n",
         "using Weight = float; int unused; int main() { launch(0, scale, 32); finish(); wait(); }"},
        {"64", "1", NULL},
    };
    Theatre theatre = {.program = testing_program("main.cu", source, NULL)};
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        const Program *candidate = theatre_edited(&theatre, cases[index].old, cases[index].replacement);
        const Program *patched = patch_apply(fix, candidate);
        assert_int_equal(patched != NULL, cases[index].expected != NULL);
        if (patched) {
            assert_tokens_equal(program_source(patched, "main.cu"), cases[index].expected);
            program_release(patched);
        }
        program_release(candidate);
    }
    program_release(theatre.program);
}

static void a_patch_is_restated_and_a_foreign_one_refused(void **state) {
    const Program *before = testing_program("main.cu", "a;\nb;\nc;\nd;\ne;\nf;", NULL);
    const Program *after = testing_program("main.cu", "a;\nb;\nc;\nd;\nE;\nf;", NULL);
    char *diff = patch_between(before, after);
    Error error = {0};
    (void)state;
    assert_string_equal(diff,
                        "--- a/main.cu\t\n+++ b/main.cu\t\n@@ -2,5 +2,5 @@\n b;\n c;\n d;\n-e;\n+E;\n f;\n"
                        "\\ No newline at end of file\n");
    assert_true(patch_fits(diff, before, NULL));
    assert_false(patch_fits(fix, before, &error));
    assert_contains(error.message, "does not fit");
    assert_false(patch_fits("--- a/Makefile\n+++ b/Makefile\n@@ -1 +1 @@\n-A=1\n+A=2\n", before, &error));
    assert_contains(error.message, "changes no source");
    error_free(&error);
    free(diff);
    program_release(before);
    program_release(after);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_error_keeps_its_diagnostic_and_stays_valid_code),
        cmocka_unit_test(a_name_that_the_linker_misses_stays_defined),
        cmocka_unit_test(a_compiler_crash_keeps_its_stage_and_signal),
        cmocka_unit_test(what_a_quick_build_leaves_out_is_audited),
        cmocka_unit_test(a_test_script_is_interesting_when_it_exits_with_0),
        cmocka_unit_test(a_patch_follows_the_text_that_it_changes),
        cmocka_unit_test(a_patch_is_restated_and_a_foreign_one_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
