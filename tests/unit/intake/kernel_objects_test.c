/* Of the objects that nvcc has made, only the one that holds a kernel's code counts for it. */
#include "support/testing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "intake/project/kernel_objects.h"

static const char script[] =
    "fill='namespace box { template <int N> __global__ void fill(int *p) { *p = N; } }'\n"
    "echo \"$fill __global__ void clear() {} void a(int *p) { box::fill<1><<<1, 1>>>(p); }\" >a.cu\n"
    "echo \"$fill __global__ void clear(); extern \\\"C\\\" __global__ void plain() {}\n"
    "      void b(int *p) { box::fill<2><<<1, 1>>>(p); clear<<<1, 1>>>(); }\" >b.cu\n"
    "echo 'const char *c(void) { return \"clear\"; }' >c.c\n"
    "nvcc -O2 -c a.cu b.cu c.c\n";

static void expect_object(const Strings *objects, const char *instance, const char *name) {
    Strings found = kernel_objects_of(objects, instance);
    assert_int_equal(found.count, name != NULL);
    array_each (path, &found) {
        assert_string_equal(path_name(*path), name);
    }
    strings_free(&found);
}

static void an_instance_is_found_where_it_was_compiled(void **state) {
    (void)state;
    char *folder = folder_make_unique("/tmp/kernel-objects-test-", NULL);
    Strings words = strings_split("sh -e", " ");
    Outcome built = process_run(&(Command){.words = &words, .folder = folder, .input = script});
    assert_true(outcome_succeeded(&built));
    Strings objects = kernel_objects_all(folder);
    assert_int_equal(objects.count, 3);
    expect_object(&objects, "clear", "a.o");
    expect_object(&objects, "box::fill<1>", "a.o");
    expect_object(&objects, "box::fill<2>", "b.o");
    expect_object(&objects, "plain", "b.o");
    expect_object(&objects, "box::fill<3>", NULL);
    strings_free(&objects);
    outcome_free(&built);
    strings_free(&words);
    folder_remove(folder);
    free(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_instance_is_found_where_it_was_compiled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
