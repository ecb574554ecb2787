/* From the statement whose rounding is to blame to a kernel of one thread. */
#include "analysis/results/operands.h"
#include "analysis/results/printing.h"
#include "analysis/results/rounding.h"
#include "support/building.h"
#include "support/rewriting.h"

#define MAIN "int main() { k<<<4, 32>>>(0, 0); }"

/* NULL if the pass proposes nothing. */
static const Program *restated(void **state, const char *text, const char *output, bool *is_gross) {
    const Program *program = building_program(testing_program("a.cu", text, NULL),
                                              "-c -arch=sm_90 a.cu -o a.o\na.o -o app", "./app");
    Analysis *analysis = rewriting_analyse(state, program);
    Codes statements = rounding_statements(analysis_graph(analysis), true);
    assert_int_equal(statements.count, 1);
    Strings places = {0};
    const Program *marked = rounding_mark(analysis_graph(analysis), &statements, &places);
    analysis_delete(analysis);
    analysis = rewriting_analyse(state, marked);
    const Program *recorded = operands_restate(analysis_graph(analysis), output, is_gross);
    analysis_delete(analysis);
    analysis = rewriting_analyse(state, recorded);
    Failure failure = {.error = "wrong-result",
                       .oracle = "wrong-result",
                       .call = "control",
                       .kernel = "k",
                       .is_marked = true};
    const Program *alone = proposing_round(
        "restated-formula", (PassInput){.program = recorded, .analysis = analysis, .failure = &failure});
    analysis_delete(analysis);
    array_free(&statements);
    strings_free(&places);
    program_release(recorded);
    program_release(marked);
    program_release(program);
    return alone;
}

static void the_tests_of_the_result_are_printed(void **state) {
    bool is_gross = false;
    const Program *program = restated(
        state,
        "struct P { float x, y; }; __device__ float cross(P u, P v) { return u.x * v.y - u.y * v.x; }\n"
        "__global__ void k(P *p, int *out) { float turn = cross(p[0], p[1]); out[turn > 0 ? 1 : 0]++; }" MAIN,
        "cured-operands 1 4 1.10000002384185791 4 3 4 -2.5e-9 4 0.5\ncured-operands 0.5 4 9 4 9 4 9 4 9\n",
        &is_gross);
    assert_true(is_gross);
    assert_tokens_equal(
        program_source(program, "a.cu"),
        "#include <cstdio>\n__device__ float u_x = 1.1f, v_y = 3.f, u_y = -2.5e-09f, v_x = 0.5f; "
        "__global__ void k() { float turn = u_x * v_y - u_y * v_x; printf(\"=> %d\\n\", turn > 0); } "
        "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }");
    program_release(program);
}

static void a_function_around_the_formula_stays(void **state) {
    bool is_gross = true;
    const Program *program = restated(state,
                                      "__global__ void k(double *s, double by) { int i = threadIdx.x; s[i] = "
                                      "floor(s[i] * by + s[i]); }" MAIN,
                                      "cured-operands 0.01 8 0.1 8 7\n", &is_gross);
    assert_false(is_gross);
    assert_tokens_equal(program_source(program, "a.cu"),
                        "#include <cstdio>\n__device__ double s_i = 0.1, by_ = 7.; "
                        "__global__ void k() { printf(\"=> %.17g\\n\", floor(s_i * by_ + s_i)); } "
                        "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }");
    program_release(program);
}

static void a_test_against_other_data_stays_in_the_project(void **state) {
    bool is_gross = false;
    assert_null(restated(
        state,
        "__global__ void k(float *s, int *out) { float d = s[0] * s[1] - s[2]; *out = d > s[3]; }" MAIN,
        "cured-operands 1 4 1 4 2 4 2\n", &is_gross));
}

static void the_first_element_is_printed_or_one_amid_those_that_differ(void **state) {
    (void)state;
#define LISTING(a, b, c, d, e)                                                                           \
    "cured-element 0 " #a "\nother\ncured-element 3 " #b "\ncured-element 6 " #c "\ncured-element 9 " #d \
    "\ncured-element 12 " #e "\n"
    assert_int_equal(printing_choose(LISTING(1, 1, 1, 1, 1), LISTING(1, 10, 2, 2, 1), false).index, 6);
    assert_false(printing_choose("cured-elements 7\n" LISTING(1, 1, 1, 1, 1), LISTING(1, 1, 2, 1, 1), false)
                     .may_be_missing);
    assert_true(printing_choose("cured-elements 6\ncured-elements 13\n" LISTING(1, 1, 1, 1, 1),
                                LISTING(1, 1, 2, 1, 1), false)
                    .may_be_missing);
    assert_int_equal(printing_choose(LISTING(1, 1, 1, 1, 1), LISTING(2, 2, 2, 2, 2), false).index, 0);
    assert_int_equal(printing_choose(LISTING(1, 1, 1, 1, 1), LISTING(1, 1, 1, 1, 1), false).index,
                     PRINTED_CHECKSUM);
    PrintedElement gross = printing_choose(LISTING(1, 1, nan, 1, 1), LISTING(1.0001, 1, 2, 1, 1), true),
                   slight = printing_choose(LISTING(1, 1, nan, 1, 1), LISTING(1.0001, 1, nan, 1, 1), true);
    assert_true(gross.index == 6 && gross.differs_grossly);
    assert_true(slight.index == 0 && !slight.differs_grossly);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tests_of_the_result_are_printed),
        cmocka_unit_test(a_function_around_the_formula_stays),
        cmocka_unit_test(a_test_against_other_data_stays_in_the_project),
        cmocka_unit_test(the_first_element_is_printed_or_one_amid_those_that_differ),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
