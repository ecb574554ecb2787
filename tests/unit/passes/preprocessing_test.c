/* The passes that do the preprocessor's work: macros, conditionals and headers. */
#include "base/file.h"
#include "base/path.h"
#include "support/proposing.h"

static const Program *with_flag(const Program *program, ArgumentRole role, const char *option,
                                const char *value) {
    Recipe recipe = recipe_copy(&program->recipe);
    array_push(&recipe.steps.items[0].arguments, argument_new(role, option, value, false, NULL));
    const Program *changed = program_apply(program, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
    recipe_free(&recipe);
    program_release(program);
    return changed;
}

static void macros_expand_as_the_preprocessor_does(void **state) {
    (void)state;
    assert_pass_leaves("macros", "#define N 4\n#define TWICE(x) (x + x)\nint a = TWICE(TWICE(N));",
                       "int a = ((4 + 4) + (4 + 4));");
    assert_pass_leaves("macros", "#define S(x) #x\n#define T(x) S(x)\n#define N 4\nf(T(N), S(g(\"a\", 1)));",
                       "f(\"4\", \"g(\\\"a\\\", 1)\");");
    assert_pass_leaves(
        "macros",
        "#define C(a, b) a##b##_t\n#define P(f, ...) p(f, ##__VA_ARGS__)\nC(x, 1) C(, y) P(1) P(1, 2, 3)",
        "x1_t y_t p(1) p(1, 2, 3)");
    assert_pass_leaves("macros", "#define A 1\nint a = A;\n#undef A\n#define A -2\nint b = -A;",
                       "int a = 1; int b = - -2;");
}

static void a_macro_that_multiplies_the_code_stays(void **state) {
    (void)state;
    const char *text = "#define R(x) x x x x x x x x\nR(R(f();))";
    assert_pass_leaves("macros", text, text);
    assert_pass_leaves("large-macros", text, text);
    assert_pass_leaves("large-macros", "#define F f(1, 2, 3);\nF F F", "f(1, 2, 3); f(1, 2, 3); f(1, 2, 3);");
}

static void a_flags_macro_leaves_with_its_flag(void **state) {
    (void)state;
    const Program *program =
        with_flag(testing_program("a.cu", "int a[N];", NULL), ARGUMENT_DEFINE, "-D", "N=8");
    program = proposing_exhaust("macros", (PassInput){.program = program});
    assert_tokens_equal(program_source(program, "a.cu"), "int a[8];");
    assert_step_is(program, "a.cu.o", "a.cu");
    program_release(program);
}

static void known_conditions_are_settled(void **state) {
    (void)state;
    assert_pass_leaves("settled-conditionals",
                       "#define V 3\n#if defined(_WIN32) || V < 2\na\n#elif V * 2 >= 6 && !defined "
                       "W\nb\n#ifdef X\nc\n#endif\n#else\nd\n#endif\n",
                       "#define V 3\nb");
}

static void the_side_of_the_compile_is_only_tried(void **state) {
    (void)state;
    const char *text = "#if __CUDA_ARCH__ >= 800\na\n#else\nb\n#endif\n";
    assert_pass_leaves("settled-conditionals", text, text);
    assert_pass_offers("conditionals", NULL, text, "a", "b", "", NULL);
    assert_pass_leaves("settled-conditionals",
                       "#ifdef __CUDA_ARCH__\n#if __CUDA_ARCH__ > 800\n#endif\n#else\n#endif\nc", "c");
}

static void a_header_is_inlined_once_unless_it_has_no_guard(void **state) {
    (void)state;
    const Program *program =
        testing_program("a.cu",
                        "#include \"i/once.h\"\n#include \"i/guard.h\"\n#include \"x.inc\"\n#include "
                        "\"x.inc\"\n#include <v>\n",
                        "i/once.h", "#pragma once\n#include \"guard.h\"\nint o;", "i/guard.h",
                        "#ifndef G\n#define G\n#include \"once.h\"\nint g;\n#endif", "x.inc", "x", NULL);
    program = proposing_exhaust("headers", (PassInput){.program = program});
    const Source *unit = program_source(program, "a.cu");
    assert_int_equal(program->sources.count, 1);
    assert_tokens_equal(unit, "#define G\nint g; int o; x x\n#include <v>\n");
    uint32_t offset = (uint32_t)(strstr(unit->text, "int g") - unit->text);
    Place origin = source_origin(unit, (Span){offset, offset + 1});
    assert_string_equal(origin.path, "i/guard.h");
    assert_int_equal(origin.line, 4);
    program_release(program);
}

static void a_shared_header_waits_for_the_late_pass(void **state) {
    (void)state;
    const Program *program =
        testing_program("a.cu", "#include \"i/own.h\"\n", "b.cu", "#include \"i/both.h\"\n", "i/own.h",
                        "#include \"both.h\"\n", "i/both.h", "int f();", NULL);
    program = proposing_exhaust("headers", (PassInput){.program = program});
    assert_tokens_equal(program_source(program, "a.cu"), "#include \"i/both.h\"\n");
    program = proposing_exhaust("shared-headers", (PassInput){.program = program});
    assert_int_equal(program->sources.count, 2);
    assert_tokens_equal(program_source(program, "a.cu"), "int f();");
    assert_tokens_equal(program_source(program, "b.cu"), "int f();");
    program_release(program);
}

static void deep_takes_in_a_library_but_not_the_runtime(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"include/cuda_runtime.h", ""},
        {"include/lib/a.h", "#include \"b.h\"\n#include <cuda_runtime.h>\n"},
        {"include/lib/b.h", "int b;"}};
    Machine machine = {.toolkit = folder_make_unique("/tmp/cured-toolkit", NULL)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *path = path_join(machine.toolkit, files[i][0]);
        assert_true(file_write(path, files[i][1], strlen(files[i][1]), NULL));
        free(path);
    }
    PassInput input = {.program = testing_program("a.cu", "#include <lib/a.h>\n", NULL), .machine = &machine};
    input.program = proposing_exhaust("system-headers", input);
    assert_int_equal(input.program->sources.count, 1);
    input.deep = true;
    input.program = proposing_exhaust("system-headers", input);
    input.program = proposing_exhaust("headers", input);
    assert_tokens_equal(program_source(input.program, "a.cu"), "int b;\n#include <cuda_runtime.h>\n");
    program_release(input.program);
    folder_remove(machine.toolkit);
    free(machine.toolkit);
}

static void deep_expands_a_library_as_nvcc_sees_it(void **state) {
    (void)state;
    static const char header[] =
        "#include <cstring>\n#ifdef __NVCC__\n#define BOTH __host__ __device__\n#endif\n"
        "BOTH int side() {\n#ifdef __CUDA_ARCH__\nreturn 1;\n#else\nreturn 0;\n#endif\n}\n"
        "#pragma nv_exec_check_disable\nint spare(); int more();\n";
    char *folder = folder_make_unique("/tmp/cured-library", NULL), *path = path_join(folder, "grid.h");
    assert_true(file_write(path, header, strlen(header), NULL));
    Machine machine = {.nvcc = path_find_program("nvcc")};
    const Program *plain = testing_program("a.cu", "#include <grid.h>\nint own;\n", NULL);
    Recipe recipe = recipe_copy(&plain->recipe);
    array_push(&recipe.steps.items[0].arguments,
               argument_new(ARGUMENT_INCLUDE_FOLDER, "-I", folder, false, NULL));
    const Program *program = program_apply(plain, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
    static const char *const bodies[] = {
        "__host__ __device__ int side() { return 0; }", "__host__ __device__ int side() { return 1; }",
        ("#ifdef __CUDA_ARCH__\n__host__ __device__ int side() { return 1; }\n#else\n"
         "__host__ __device__ int side() { return 0; }\n#endif")};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const Program *expanded = proposing_pick(
            "library-headers",
            (PassInput){.program = program_retain(program), .machine = &machine, .deep = true}, i);
        char *expected =
            string_format("#include <cstring>\n%s\nint spare(); int more(); int own;", bodies[i]);
        assert_tokens_equal(program_source(expanded, "a.cu"), expected);
        free(expected);
        program_release(expanded);
    }
    program_release(program);
    program_release(plain);
    recipe_free(&recipe);
    folder_remove(folder);
    free(machine.nvcc);
    free(folder);
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_expand_as_the_preprocessor_does),
        cmocka_unit_test(a_macro_that_multiplies_the_code_stays),
        cmocka_unit_test(a_flags_macro_leaves_with_its_flag),
        cmocka_unit_test(known_conditions_are_settled),
        cmocka_unit_test(the_side_of_the_compile_is_only_tried),
        cmocka_unit_test(a_header_is_inlined_once_unless_it_has_no_guard),
        cmocka_unit_test(a_shared_header_waits_for_the_late_pass),
        cmocka_unit_test(deep_expands_a_library_as_nvcc_sees_it),
        cmocka_unit_test(deep_takes_in_a_library_but_not_the_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
