/* The last passes: printing the error, layout, flat paths and anonymous names. */
#include "program/token.h"
#include "support/proposing.h"

static Frame second_line = {"f", "a.cu", 2, "app"};

static Failure failure_of(unsigned traits, char *call, Phase phase) {
    return (Failure){.traits = traits, .call = call, .phase = phase, .stack = {&second_line, 1, 1}};
}

static void a_launch_is_checked_in_main_or_at_once(void **state) {
    (void)state;
    Failure failure = failure_of(TRAIT_RUNTIME_RESULT, "cudaLaunchKernel", PHASE_HOST);
    assert_pass_offers(
        "show", &failure, "void f() {\nif (a) k<<<0, 1>>>();\n} int main() { f(); return 0; }",
        "#include <cstdio>\nvoid f() { if (a) k<<<0, 1>>>(); } int main() { f();"
        "cudaError_t error = cudaGetLastError(); puts(cudaGetErrorString(error)); return error != "
        "cudaSuccess; }",
        "#include <cstdio>\nvoid f() { if (a) { k<<<0, 1>>>(); cudaError_t error = cudaGetLastError();"
        "if (error != cudaSuccess) { puts(cudaGetErrorString(error)); exit(1); } } } int main() { f(); "
        "return 0; }",
        NULL);
}

static void a_driver_call_keeps_its_own_result(void **state) {
    (void)state;
    Failure failure = failure_of(TRAIT_DRIVER_RESULT, "cuMemAlloc_v2", PHASE_HOST);
    assert_pass_offers(
        "show", &failure, "#include <cuda.h>\nint main() { cuInit(0); cuMemAlloc(&p, n); }",
        "#include <cstdio>\n#include <cuda.h>\nint main() { cuInit(0); CUresult error = cuMemAlloc(&p, n);"
        "const char *error_name; cuGetErrorName(error, &error_name); puts(error_name); return error != "
        "CUDA_SUCCESS; }",
        NULL);
}

static void a_hanging_kernel_is_waited_for(void **state) {
    (void)state;
    Failure failure = failure_of(TRAIT_NEVER_ENDS, NULL, PHASE_KERNEL);
    assert_pass_offers("show", &failure, "int main() {\nk<<<1, 1>>>();\n}",
                       "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }", NULL);
}

static void a_host_main_waits_for_the_kernel(void **state) {
    (void)state;
    Failure failure = {.traits = TRAIT_RUNTIME_RESULT, .phase = PHASE_KERNEL};
    PassInput input = {.program = testing_program("m.cpp", "int error; int main() {}", NULL),
                       .failure = &failure};
    const Program *shown = proposing_pick("show", input, 0);
    assert_tokens_equal(
        program_source(shown, "m.cpp"),
        "#include <cstdio>\n#include <cuda_runtime.h>\nint error; int main() { cudaError_t status ="
        "cudaDeviceSynchronize(); puts(cudaGetErrorString(status)); return status != cudaSuccess; }");
    program_release(shown);
}

static const char laid_out[] = "#include <cstdio>\n"
                               "#define TWICE(x) (2 * (x))\n"
                               "\n"
                               "const char *text = R\"(a  {\n;)\";\n"
                               "__global__ void empty() {}\n"
                               "\n"
                               "template <typename T, int N>\n"
                               "__global__ void k(T *p, const Box<Box<T>> &box) {\n"
                               "    #pragma unroll\n"
                               "    for (int i = 0; i < N; ++i) p[i] = -*p * (T)box.at(i--) - 1;\n"
                               "#ifdef __CUDA_ARCH__\n"
                               "    do {\n"
                               "        p++;\n"
                               "    } while (a ? !b : sizeof(T));\n"
                               "#endif\n"
                               "}\n"
                               "\n"
                               "class S : public B {\n"
                               "public:\n"
                               "    S() : m{1, -2} {}\n"
                               "    bool operator<(S) const;\n"
                               "} s;\n"
                               "\n"
                               "int main() {\n"
                               "    switch (n) {\n"
                               "    case 1:\n"
                               "        k<int, 2><<<1, 1>>>(&n, {});\n"
                               "    }\n"
                               "    if (n) {\n"
                               "        return ::f([&](int a) {\n"
                               "            return a;\n"
                               "        });\n"
                               "    } else {\n"
                               "        n = 0;\n"
                               "    }\n"
                               "}\n";

static void assert_formats_well(const char *text) {
    const Program *program =
        proposing_exhaust("format", (PassInput){.program = testing_program("a.cu", text, NULL)});
    assert_string_equal(program_source(program, "a.cu")->text, laid_out);
    program_release(program);
}

static void layout_depends_on_tokens_alone(void **state) {
    (void)state;
    static const char *const gaps[] = {"\t", " /* c */ ", " \\\n", "\r\n", " // c\n"};
    Tokens tokens = tokens_split(laid_out, strlen(laid_out), false);
    uint64_t seed = 7;
    for (int round = 0; round < 10; round++) {
        Text text = {0};
        array_each (token, &tokens) {
            bool is_first = token == tokens.items;
            if (!is_first && token->starts_line && (token->in_directive || token[-1].in_directive)) {
                text_add(&text, "\r\n");
            } else if (!is_first && (!token->in_directive || token[-1].span.end < token->span.start)) {
                bool closes_twice =
                    laid_out[token->span.start] == '>' && laid_out[token->span.start - 1] == '>';
                text_add(&text, closes_twice
                                    ? ""
                                    : gaps[testing_random(&seed, token->in_directive ? 2 : COUNT_OF(gaps))]);
            }
            text_append(&text, laid_out + token->span.start, token->span.end - token->span.start);
        }
        assert_formats_well(text_string(&text));
        text_free(&text);
    }
    array_free(&tokens);
}

static void includes_rise_but_not_past_a_macro(void **state) {
    (void)state;
    assert_pass_leaves("includes-first", "#include <a>\nint a;\n#include <b>\n#define C\n#include <c>\n",
                       "#include <a>\n#include <b>\nint a;\n#define C\n#include <c>\n");
}

static void files_meet_in_one_folder(void **state) {
    (void)state;
    const Program *program =
        testing_program("x/a.cu", "#include \"../i/a.h\"\n", "y/a.cu", "", "i/a.h", "int a;", NULL);
    program = proposing_exhaust("flat-paths", (PassInput){.program = program});
    assert_int_equal(program->sources.count, 3);
    assert_tokens_equal(program_source(program, "a.cu"), "#include \"a.h\"\n");
    assert_step_is(program, "y/a.cu.o", "a_2.cu");
    assert_string_equal(source_origin(program_source(program, "a.h"), (Span){0, 1}).path, "i/a.h");
    program_release(program);
}

static void only_the_projects_names_change(void **state) {
    (void)state;
    assert_pass_leaves(
        "anonymous-names",
        "namespace acme { struct Cell { int count, x; }; } __global__ void pool(acme::Cell *cell, int "
        "length) {"
        "cell->count = threadIdx.x + s.length(); } int main() { find(\"pool\", \"_Z4poolv\", \"spool\"); }",
        "namespace space1 { struct Type1 { int m1, x; }; } __global__ void kernel1(space1::Type1 *v1, int "
        "v2) {"
        "v1->m1 = threadIdx.x + s.length(); } int main() { find(\"kernel1\", \"_Z7kernel1v\", \"spool\"); }");
}

static void strings_keep_their_formats_and_tools_their_text(void **state) {
    (void)state;
    assert_pass_leaves("anonymous-strings",
                       "void f() { printf(\"acme lost %5d: %s\\n\", a, b); asm(\"trap;\"); g(\"-G\"); }",
                       "void f() { printf(\"text %5d: %s\\n\", a, b); asm(\"trap;\"); g(\"-G\"); }");
}

static void files_lose_their_names_also_in_strings(void **state) {
    (void)state;
    const Program *program =
        testing_program("acme.cu", "auto p = \"film.ptx\";", "film.ptx", ".entry a", NULL);
    program = proposing_exhaust("anonymous-files", (PassInput){.program = program});
    assert_tokens_equal(program_source(program, "file1.cu"), "auto p = \"file2.ptx\";");
    assert_non_null(program_source(program, "file2.ptx"));
    assert_step_is(program, "app", "file3.o");
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_is_checked_in_main_or_at_once),
        cmocka_unit_test(a_driver_call_keeps_its_own_result),
        cmocka_unit_test(a_hanging_kernel_is_waited_for),
        cmocka_unit_test(a_host_main_waits_for_the_kernel),
        cmocka_unit_test(layout_depends_on_tokens_alone),
        cmocka_unit_test(includes_rise_but_not_past_a_macro),
        cmocka_unit_test(files_meet_in_one_folder),
        cmocka_unit_test(only_the_projects_names_change),
        cmocka_unit_test(strings_keep_their_formats_and_tools_their_text),
        cmocka_unit_test(files_lose_their_names_also_in_strings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
