/* What stands in for the kernels of a missing dependency. */
#include "analysis/results/stand_ins.h"

#include "support/building.h"
#include "support/rewriting.h"

#define DELAY "for (long start = clock64(); clock64() - start < 40000000;);"
#define PRINT(value) "printf(\"=> %d\\n\", (int)" value ");"

/* The kernels stand on the second line, and are launched on the third and fourth. */
static void assert_stand_ins(void **state, const char *kernels, const char *consumer, SharedBuffers buffers,
                             const char *expected) {
    static const char form[] =
        "#include <stdio.h>\n%s\nint main() { puts(\"\"); if (0) printf(\"\"); first<<<%s, 0, 0>>>(0, 0);\n"
        "%s<<<%s>>>(0, 0); }";
    const char *second = consumer ? consumer : "second";
    char *text = string_format(form, kernels, "8, 64", second, "4, 32");
    const Program *program =
        building_program(testing_program("a.cu", text, NULL), "-c a.cu -o a.o\na.o -o app", "./app");
    Analysis *analysis = rewriting_analyse(state, program);
    Precursor calls[] = {{.call = "first", .stack = {&(Frame){"main", "a.cu", 3, NULL}, 1, 1}},
                         {.call = (char *)second, .stack = {&(Frame){"main", "a.cu", 4, NULL}, 1, 1}}};
    StandIns stand_ins = stand_ins_add(analysis_graph(analysis), &(Precursors){calls, consumer ? 2 : 1, 2},
                                       &buffers, &(Frames){0});
    assert_int_equal(stand_ins.program != NULL, expected != NULL);
    if (expected) {
        string_set(&text, string_format(form, expected, "1, 1", second, consumer ? "1, 1" : "4, 32"));
        assert_tokens_equal(program_source(stand_ins.program, "a.cu"), text);
        assert_int_equal(stand_ins.prints, consumer != NULL);
        assert_true(strings_have(&stand_ins.program->recipe.environment, "CUDA_MODULE_LOADING=EAGER"));
        analysis_delete(rewriting_analyse(state, stand_ins.program));
    }
    program_release(stand_ins.program);
    free(stand_ins.account);
    analysis_delete(analysis);
    program_release(program);
    free(text);
}

static SharedBuffer alike[] = {{0, 0}, {1, 1}};
static const SharedBuffers both = {alike, 2, 2};

static void the_buffer_is_the_one_that_is_written(void **state) {
    assert_stand_ins(
        state,
        "__global__ void first(float *w, float *b) { b[0] = w[0]; } "
        "__global__ void second(float *w, float *c) { if (w[0] < c[0]) __trap(); } __global__ void third(int "
        "*p) { *p = 1; }",
        "second", both,
        "__global__ void first(float *w, float *b) { " DELAY "static int turn; *b = ++turn; } "
        "__global__ void second(float *w, float *c) { " PRINT("*c") "} __global__ void third(int *p) {}");
}

static void a_producer_that_only_reads_prints(void **state) {
    assert_stand_ins(state,
                     "struct P { int x; }; __global__ void first(const P *in, int *n) { *n = in->x; } "
                     "__global__ void second(P *out, int *m) { out[0] = {*m}; }",
                     "second", (SharedBuffers){alike, 1, 1},
                     "struct P { int x; }; __global__ void first(const P *in, int *n) { " DELAY PRINT(
                         "*(char *)in") "} "
                                        "__global__ void second(P *out, int *m) { static int turn; *(char "
                                        "*)out = ++turn; }");
}

static void a_kernel_that_races_with_itself_does_both(void **state) {
    assert_stand_ins(state, "__global__ void first(const int *in, int *scratch) { scratch[0] += in[0]; }",
                     "first", both,
                     "__global__ void first(const int *in, int *scratch) { static int turn; "
                     "*(volatile char *)scratch = ++turn; " DELAY PRINT("*(volatile char *)scratch") "}");
}

static void a_download_needs_only_the_producer(void **state) {
    assert_stand_ins(state,
                     "__global__ void first(int *a, int *b) { *b = *a; } __global__ void second(int *a, int "
                     "*) { *a = 2; }",
                     NULL, (SharedBuffers){&(SharedBuffer){1, -1}, 1, 1},
                     "__global__ void first(int *a, int *b) { " DELAY
                     "static int turn; *b = ++turn; } __global__ void second(int *a, int *) {}");
}

static void kernels_that_share_only_what_both_read_stay(void **state) {
    assert_stand_ins(state,
                     "__global__ void first(int *a, int *b) { *b = a[0]; } __global__ void second(const int "
                     "*a, int *c) { *c = *a; }",
                     "second", (SharedBuffers){alike, 1, 1}, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_buffer_is_the_one_that_is_written),
        cmocka_unit_test(a_producer_that_only_reads_prints),
        cmocka_unit_test(a_kernel_that_races_with_itself_does_both),
        cmocka_unit_test(a_download_needs_only_the_producer),
        cmocka_unit_test(kernels_that_share_only_what_both_read_stay),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
