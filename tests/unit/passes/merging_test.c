/* Merging units into one file. */
#include "support/rewriting.h"

static void host_code_joins_the_cuda_unit_with_main_last(void **state) {
    (void)state;
    const Program *program = testing_program("main.cpp", "#include \"k/k.h\"\nint main() { f(); }", "k/k.cu",
                                             "void f() {}", "c.c", "int c;", "k/k.h", "void f();", NULL);
    program = proposing_exhaust("merge", (PassInput){.program = program});
    assert_tokens_equal(program_source(program, "k/k.cu"),
                        "void f() {} extern \"C\" { int c; }\n#include \"k.h\"\nint main() { f(); }");
    assert_int_equal(program->sources.count, 2);
    assert_step_is(program, "main.cpp.o", "k/k.cu");
    assert_step_is(program, "app", "main.cpp.o");
    program_release(program);
}

static void the_main_of_a_c_unit_gets_no_linkage(void **state) {
    (void)state;
    const Program *program =
        testing_program("a.cu", "int a;", "b.c", "int f(void); int main() { f(); } int b;", NULL);
    program = proposing_exhaust("merge", (PassInput){.program = program});
    assert_tokens_equal(program_source(program, "a.cu"),
                        "int a; extern \"C\" { int f(void); } int main() { f(); } extern \"C\" { int b; }");
    program_release(program);
}

static void c_gets_the_casts_that_it_needs_as_cpp(void **state) {
    const Program *program = testing_program(
        "a.cpp", "int a;", "b.c",
        "void *get(int); int *f(void *p, int **q) { *q = get(1); void *r = p; r = *q; return r; }", NULL);
    program = rewriting_exhaust(state, "merge", program);
    assert_tokens_equal(program_source(program, "a.cpp"),
                        "int a; extern \"C\" { void *get(int); int *f(void *p, int **q) {"
                        "*q = (int *)get(1); void *r = p; r = *q; return (int *)r; } }");
    program_release(program);
}

static void twins_are_dropped_and_private_names_numbered(void **state) {
    (void)state;
    const Program *program = testing_program(
        "a.cu", "struct S {}; static int n; static int f() { return 1; } void g(int) {}", "b.cu",
        "struct S {}; static int n; static int f() { return n + s.n; } void g(char) {}", NULL);
    program = proposing_exhaust("merge", (PassInput){.program = program});
    assert_tokens_equal(program_source(program, "a.cu"),
                        "struct S {}; static int n; static int f() { return 1; } void g(int) {}"
                        "static int n2; static int f2() { return n2 + s.n; } void g(char) {}");
    program_release(program);
}

static void add_flag(Recipe *recipe, const char *output, ArgumentRole role, const char *option,
                     const char *value) {
    array_push(&recipe_step(recipe, output)->arguments, argument_new(role, option, value, false, NULL));
}

static void the_failing_kernels_flags_win_through_an_archive(void **state) {
    (void)state;
    const Program *plain = testing_program("a.cu", "int main() {}", "b.cu", "__global__ void k() {}", NULL);
    Recipe recipe = recipe_copy(&plain->recipe);
    add_flag(&recipe, "a.cu.o", ARGUMENT_ARCHITECTURE, "-arch=", "sm_90");
    add_flag(&recipe, "a.cu.o", ARGUMENT_DEFINE, "-D", "A");
    add_flag(&recipe, "b.cu.o", ARGUMENT_ARCHITECTURE, "-arch=", "sm_87");
    Step archive = {.kind = STEP_ARCHIVE, .output = string_copy("libb.a")};
    Argument *linked = array_last(&recipe_step(&recipe, "app")->arguments);
    array_push(&archive.arguments, *linked);
    *linked = argument_input("libb.a");
    array_insert(&recipe.steps, 2, archive);
    const Program *program = program_apply(plain, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
    program =
        proposing_exhaust("merge", (PassInput){.program = program, .failure = &(Failure){.kernel = "k"}});
    assert_int_equal(program->recipe.steps.count, 2);
    assert_step_is(program, "a.cu.o", "-DA b.cu -arch=sm_87");
    program_release(program);
    program_release(plain);
    recipe_free(&recipe);
}

static void all_are_tried_before_pairs(void **state) {
    (void)state;
    static const char *const conditions[] = {"if a.cu, b.cu and c.cu are one file",
                                             "if a.cu and b.cu are one file", "if b.cu and c.cu are one file",
                                             "if a.cu and c.cu are one file"};
    const Program *program = testing_program("a.cu", "", "b.cu", "", "c.cu", "", NULL);
    Proposals proposals = {0};
    proposing_pass("merge")->propose(&(PassInput){.program = program, .failure = &(Failure){0}}, &proposals);
    assert_int_equal(proposals.list.count, COUNT_OF(conditions));
    for (size_t i = 0; i < proposals.list.count && i < COUNT_OF(conditions); i++) {
        assert_string_equal(proposals.list.items[i].condition, conditions[i]);
    }
    proposals_free(&proposals);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_code_joins_the_cuda_unit_with_main_last),
        cmocka_unit_test(the_main_of_a_c_unit_gets_no_linkage),
        cmocka_unit_test(c_gets_the_casts_that_it_needs_as_cpp),
        cmocka_unit_test(twins_are_dropped_and_private_names_numbered),
        cmocka_unit_test(the_failing_kernels_flags_win_through_an_archive),
        cmocka_unit_test(all_are_tried_before_pairs),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
