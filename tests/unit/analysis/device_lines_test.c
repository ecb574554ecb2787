/* What a watched build tells of the device's lines, and what then goes. */
#include "support/analyzing.h"
#include "support/proposing.h"

#include "analysis/instrument/device_lines.h"
#include "base/pattern.h"
#include "program/coverage.h"

static const char text[] = "__device__ int rare(int n) {\n"
                           "    return n * n;\n"
                           "}\n"
                           "__host__ __device__ int both(int n) { return n; }\n"
                           "__global__ void kernel(int *out, int n) {\n"
                           "    if (n > 9)\n"
                           "        out[1] = rare(n);\n"
                           "    else\n"
                           "        out[0] = both(n);\n"
                           "    for (int i = 0; i < n; i++) {\n"
                           "        out[i] += 2;\n"
                           "    }\n"
                           "}\n"
                           "int main() { kernel<<<1, 1>>>(0, 0); }\n";

static void code_that_no_thread_entered_goes(void **state) {
    const Program *program = testing_program("a.cu", text, NULL);
    const Source *source = program->sources.items[0];
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    Codes sites = device_lines_find_sites(analysis_graph(analysis));
    assert_int_equal(sites.count, 5);
    const Program *watching = device_lines_watch(program, &sites);
    assert_true(analysis_admits(analysis, watching));
    assert_true(pattern_search("else\\s+{ CURED_ENTER\\(3\\) \\S*out\\[0] = both\\(n\\); }",
                               watching->sources.items[0]->text, NULL));
    assert_null(device_lines_read("nothing", &sites));

    json_t *coverage =
        device_lines_read("cured-entered 1\nits own cured-entered 3\ncured-entered 77\n", &sites);
    assert_int_equal(coverage_of(coverage, source, span_of(source, "n * n")), COVERED_NEVER_RAN);
    assert_int_equal(coverage_of(coverage, source, span_of(source, "int i = 0")), COVERED_RAN);
    assert_int_equal(coverage_of(coverage, source, span_of(source, "return n;")), COVERED_UNKNOWN);
    const Failure failure = {0};
    const Machine machine = {0};
    const Program *cut = proposing_round("unrun-statements", (PassInput){.program = program,
                                                                         .analysis = analysis,
                                                                         .failure = &failure,
                                                                         .machine = &machine,
                                                                         .device_coverage = coverage});
    const char *left = cut->sources.items[0]->text;
    assert_non_null(strstr(left, "out[0] = both(n);"));
    assert_null(strstr(left, "out[1]"));
    assert_null(strstr(left, "+= 2"));
    program_release(cut);
    json_decref(coverage);
    program_release(watching);
    array_free(&sites);
    analysis_delete(analysis);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(code_that_no_thread_entered_goes)};
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
