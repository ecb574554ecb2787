/* The control's patch in all the forms that `patch` takes, and the reproducer's own. */
#include "support/testing.h"

#include "oracles/control/patch.h"

#define MAIN "#include \"inc/util.h\"\n// the start\nint main() {\n    return size(64);\n}\n"
#define FIXED "#include \"inc/util.h\"\nint main() { return size(32); }"
#define UTIL "int size(int n) { return n; }\n"
#define HUNK "@@ -3,3 +3,3 @@\n int main() {\n-    return size(64);\n+    return size(32);\n }\n"
#define NAMES "--- a/main.cu\n+++ b/main.cu\n"
#define ODD "inc/gr\303\266\303\237e \"1\".h"

static const Program *original(void) {
    return testing_program("main.cu", MAIN, "inc/util.h", UTIL, "sub/main.cu",
                           "int a;\nint b;\nint c;\nint d;\n", ODD, "int odd;\n", "sizes.txt",
                           "tile 64\r\nend", "empty.h", "// nothing\n", NULL);
}

/* What the reproducer's control.patch makes of the Program is the same. */
static const Program *patched_by(const char *patch) {
    const Program *before = original();
    Error error = {0};
    char *diff = patch_restate(patch, before, &error);
    if (!diff || !patch_fits(diff, before, &error)) {
        fail_msg("%s\nfor %s", error.message, patch);
    }
    const Program *after = patch_apply(diff, before);
    char *own = patch_between(before, after), *own_diff = patch_restate(own, before, NULL);
    assert_non_null(own_diff);
    const Program *again = patch_apply(own_diff, before);
    assert_int_equal(again->sources.count, after->sources.count);
    array_each (source, &after->sources) {
        assert_tokens_equal(program_source(again, (*source)->path), (*source)->text);
    }
    program_release(again);
    program_release(before);
    free(own_diff);
    free(own);
    free(diff);
    return after;
}

static void assert_patches(const char *patch, const char *path, const char *expected) {
    const Program *after = patched_by(patch);
    assert_tokens_equal(program_source(after, path), expected);
    program_release(after);
}

static void every_form_of_one_fix_is_taken(void **state) {
    static const char *const forms[] = {
        NAMES HUNK,
        "--- main.cu.orig\t2024-01-01\n+++ main.cu\t2024-01-02\n" HUNK,
        "--- main.cu\n+++ main.cu.new\n" HUNK,
        "--- /home/me/old/app/main.cu\n+++ /home/me/new/app/main.cu\n" HUNK,
        "--- before\n+++ after\n" HUNK,
        NAMES "@@ -30,3 +30,3 @@\n int main(int count) {\n-    return size(64);\n+    return size(32);\n }\n",
        "--- a/main.cu\r\n+++ b/main.cu\r\n@@ -4 +4 @@\r\n-    return size(64);\r\n+    return size(32);\r\n",
        NAMES
        "@@ -4,2 +4,2 @@\n-    return size(64);\r\n+    return size(32);\r\n }\n\\ No newline at end of file",
        NAMES "@@ -1,5 +1,5 @@\n \xEF\xBB\xBF#include \"inc/util.h\"\n // the start\n int main() {\n"
              "-    return size(64);\n+    return size(32);\n }\n",
        "*** main.cu~\n--- main.cu\n***************\n*** 3,5 ****\n  int main() {\n!     return size(64);\n  "
        "}\n"
        "--- 3,5 ----\n  int main() {\n!     return size(32);\n  }\n",
        "4c4\n<     return size(64);\n---\n>     return size(32);\n",
        "diff -r old/main.cu new/main.cu\n4c4\n<     return size(64);\n---\n>     return size(32);\n"
        "diff -r old/inc/util.h new/inc/util.h\n1a2\n> // more\n",
        "From 1 Mon Sep 17\nSubject: [PATCH 1/2] Halve\n\n--- not a name\n---\n main.cu | 2 +-\n\n" NAMES
        "@@ -4 +4 @@\n-    return size(64);\n+    return size(48);\n-- \n2.39\n\nSubject: [PATCH "
        "2/2]\n\n" NAMES "@@ -4 +4 @@\n-    return size(48);\n+    return size(32);\n-- \n2.39\n",
        "--- a/Makefile\n+++ b/Makefile\n@@ -1 +1 @@\n-A=1\n+A=2\n--- a/old.txt\n+++ /dev/null\n@@ -1 +0,0 "
        "@@\n-x\n"
        "--- /dev/null\n+++ b/NOTES\n@@ -0,0 +1 @@\n+secret\n" NAMES HUNK,
    };
    (void)state;
    const Program *before = original();
    for (size_t index = 0; index < COUNT_OF(forms); index++) {
        const Program *after = patched_by(forms[index]);
        assert_tokens_equal(program_source(after, "main.cu"), FIXED);
        assert_int_equal(after->sources.count, before->sources.count);
        program_release(after);
    }
    program_release(before);
}

static void a_name_means_one_file(void **state) {
    (void)state;
    const char *deeper = "--- a/sub/main.cu\n+++ b/sub/main.cu\n@@ -4 +4 @@\n-int d;\n+long d;\n";
    assert_patches(deeper, "sub/main.cu", "int a; int b; int c; long d;");
    assert_patches(deeper, "main.cu", MAIN);
    assert_patches("--- \"a/inc/gr\\303\\266\\303\\237e \\\"1\\\".h\"\n+++ \"b/inc/gr\\303\\266\\303\\237e "
                   "\\\"1\\\".h\"\n"
                   "@@ -1 +1 @@\n-int odd;\n+long odd;\n",
                   ODD, "long odd;");
    assert_patches("--- sizes.txt\n+++ sizes.txt\n@@ -1,2 +1,2 @@\n-tile 64\r\n+tile 32\r\n end\n"
                   "\\ No newline at end of file\n",
                   "sizes.txt", "tile 32 end");
}

static void a_launch_with_gaps_fits_the_one_that_lost_them(void **state) {
    (void)state;
    const Program *captured = testing_program("main.cu", "k <<< 1, 2  >>> ();\n", NULL);
    char *diff =
        patch_restate(NAMES "@@ -1 +1 @@\n-k << <1, 2 >> > ();\n+k << <1, 3 >> > ();\n", captured, NULL);
    assert_non_null(diff);
    assert_true(patch_fits(diff, captured, NULL));
    free(diff);
    program_release(captured);
}

static void comments_do_not_hide_a_change(void **state) {
    (void)state;
    assert_patches(NAMES "@@ -2,0 +3 @@\n+int more;\n", "main.cu",
                   "#include \"inc/util.h\"\nint more; int main() { return size(64); }");
    assert_patches(NAMES "@@ -0,0 +1 @@\n+#define N 1\n", "main.cu", "#define N 1\n" MAIN);
    assert_patches(NAMES "@@ -3,3 +3,5 @@\n int main() {\n+/*\n     return size(64);\n+*/\n }\n", "main.cu",
                   "#include \"inc/util.h\"\nint main() {}");
}

static void files_are_added_deleted_and_renamed(void **state) {
    (void)state;
    const Program *added =
        patched_by("--- /dev/null\n+++ b/inc/deep.h\n@@ -0,0 +1 @@\n+int deep;\n"
                   "--- /dev/null\n+++ b/limits.h\n@@ -0,0 +1 @@\n+#include \"inc/deep.h\"\n" NAMES
                   "@@ -1,0 +2 @@\n+#include \"limits.h\"\n");
    assert_tokens_equal(program_source(added, "inc/deep.h"), "int deep;");
    assert_non_null(program_source(added, "limits.h"));
    program_release(added);

    const Program *deleted =
        patched_by("--- a/sizes.txt\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-tile 64\n-end\n"
                   "--- a/sub/main.cu\n+++ /dev/null\n@@ -1,4 +0,0 @@\n-int a;\n-int b;\n"
                   "-int c;\n-int d;\n");
    assert_null(program_source(deleted, "sizes.txt"));
    assert_tokens_equal(program_source(deleted, "sub/main.cu"), "");
    program_release(deleted);

    const Program *renamed = patched_by(
        "diff --git a/inc/util.h b/inc/size.h\nrename from inc/util.h\nrename to inc/size.h\n"
        "--- a/inc/util.h\n+++ b/inc/size.h\n@@ -1 +1 @@\n-" UTIL "+int size(int n) { return 1; }\n"
        "diff --git a/main.cu b/app.cu\nrename from main.cu\nrename to app.cu\n--- a/main.cu\n"
        "+++ b/app.cu\n@@ -1 +1 @@\n-#include \"inc/util.h\"\n+#include \"inc/size.h\"\n");
    assert_null(program_source(renamed, "inc/util.h"));
    assert_tokens_equal(program_source(renamed, "inc/size.h"), "int size(int n) { return 1; }");
    assert_tokens_equal(program_source(renamed, "main.cu"),
                        "#include \"inc/size.h\"\nint main() { return size(64); }");
    program_release(renamed);
}

static void a_library_may_hold_the_fix(void **state) {
    (void)state;
    const Source *plain = source_new("util.h", SOURCE_CODE, UTIL, strlen(UTIL));
    Sources sources = {0};
    array_push(&sources, source_in_library(plain, "util.h", &(Library){.name = "util", .inner = "util.h"}));
    const Program *before = program_new(sources, (Recipe){0});
    char *diff =
        patch_restate("--- util.h\n+++ util.h\n@@ -1 +1 @@\n-" UTIL "+int size(int n);\n", before, NULL);
    const Program *after = patch_apply(diff, before);
    assert_tokens_equal(program_source(after, "util.h"), "int size(int n);");
    program_release(after);
    program_release(before);
    source_release(plain);
    free(diff);
}

static void what_patch_refuses_is_refused_with_its_words(void **state) {
    static const char *const cases[][2] = {
        {NAMES "@@ -4 +4 @@\n-    return size(32);\n+    return size(64);\n", "Hunk #1 FAILED"},
        {NAMES "@@ -3,9 +3,9 @@\n int main() {\nreturn\n", "malformed patch"},
        {"a letter\n", "Only garbage"},
        {"--- a/Makefile\n+++ b/Makefile\n@@ -1 +1 @@\n-A=1\n+A=2\n", "changes no source"},
        {"--- /dev/null\n+++ b/../main.cu.h\n@@ -0,0 +1 @@\n+int outside;\n", "control's patch"},
    };
    (void)state;
    const Program *before = original();
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Error error = {0};
        char *diff = patch_restate(cases[index][0], before, &error);
        assert_false(diff && patch_fits(diff, before, &error));
        if (!strstr(error.message, cases[index][1])) {
            fail_msg("%s lacks %s", error.message, cases[index][1]);
        }
        error_free(&error);
        free(diff);
    }
    program_release(before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_one_fix_is_taken),
        cmocka_unit_test(a_name_means_one_file),
        cmocka_unit_test(a_launch_with_gaps_fits_the_one_that_lost_them),
        cmocka_unit_test(comments_do_not_hide_a_change),
        cmocka_unit_test(files_are_added_deleted_and_renamed),
        cmocka_unit_test(a_library_may_hold_the_fix),
        cmocka_unit_test(what_patch_refuses_is_refused_with_its_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
