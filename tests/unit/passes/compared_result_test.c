/* The passes for a result that is compared with a control's. */
#include "support/rewriting.h"

static void assert_leaves(void **state, const char *pass, const char *call, const char *text,
                          const char *expected) {
    const Program *program = testing_program("a.cu", text, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Failure failure = {.error = "wrong-result", .oracle = "wrong-result", .call = (char *)call};
    const Program *cut =
        proposing_round(pass, (PassInput){.program = program, .analysis = analysis, .failure = &failure});
    assert_tokens_equal((cut ? cut : program)->sources.items[0], expected);
    const Source *left = (cut ? cut : program)->sources.items[0];
    if (strstr(left->text, "cudaDeviceSynchronize")) { /* without it, nothing is printed */
        assert_true(source_has_mark(left, span_of(left, "cudaDeviceSynchronize")));
    }
    analysis_delete(analysis);
    program_release(cut);
    program_release(program);
}

#define KERNEL(body) \
    "#include <stdio.h>\n__global__ void k(float *out, const int *in) { int i = threadIdx.x; " body " }"
#define MAIN(rest) "int main() { float *d, h[4]; cudaMalloc(&d, 16); k<<<1, 4>>>(d, 0); " rest " }"
#define DOWNLOAD "cudaMemcpy(h, d, 16, cudaMemcpyDeviceToHost); printf(\"=> %.9g\\n\", h[2]);"

static void what_a_kernel_reads_becomes_one_or_its_index(void **state) {
    const char *text = KERNEL("out[0] = 3 * in[i];");
    assert_leaves(state, "input-ones", "control", text, KERNEL("out[0] = 3 * 1;"));
    assert_leaves(state, "indices", "control", text, KERNEL("out[0] = 3 * (i);"));
    assert_leaves(state, "input-ones", NULL, text, text);
}

static void a_result_is_printed_where_it_is_stored(void **state) {
    assert_leaves(state, "printed-result", "control", KERNEL("out[i + 1] = i / 2;") MAIN(DOWNLOAD),
                  KERNEL("{ if (i + 1 == 2) printf(\"=> %.9g\\n\", (float)(i / 2)); }")
                      MAIN("cudaDeviceSynchronize(); ;"));
    const char *twice = KERNEL("out[i] = 1; out[i] += 2;") MAIN(DOWNLOAD);
    assert_leaves(state, "printed-result", "control", twice, twice);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_a_kernel_reads_becomes_one_or_its_index),
                                       cmocka_unit_test(a_result_is_printed_where_it_is_stored)};
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
