/* Which expressions are watched for a NaN, and how one of them is asserted. */
#include "support/rewriting.h"

#include "analysis/cause/terms.h"
#include "analysis/nan/assertion.h"
#include "analysis/nan/sites.h"

static const char kernels[] = "__device__ float half_of(float value) { return value / 2; }\n"
                              "template <class T> __device__ T square(T x) { return x * x; }\n\n"
                              "__global__ void scale(float *v, float gain, int n) {\n"
                              "    const float bias = 1.f / 3;\n"
                              "    float norm = sqrtf(v[0] - bias), &first = v[1];\n"
                              "    if (n) v[n] = first / norm;\n"
                              "    norm *= gain;\n"
                              "    atomicAdd(v, norm / n);\n"
                              "    const float *table = v, *row = &(table[2]);\n"
                              "    v[atomicAdd(&n, 1)] = __ldg(&row[n]);\n"
                              "}\n"
                              "float on_host(float x) { return x / 2; }\n";

static void results_and_reads_of_device_code_are_watched(void **state) {
    const Program *program = testing_program("a.cu", kernels, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Codes sites = nan_sites_find(analysis_graph(analysis), true);
    Text listed = {0};
    array_each (site, &sites) {
        char *text = source_slice((*site)->source, code_expression_span(*site));
        text_format(&listed, "%s%s; ", nan_site_is_input(*site) ? "input " : "", text);
        free(text);
    }
    assert_string_equal(text_string(&listed),
                        "value / 2; x * x; sqrtf(v[0] - bias); input v[0]; first / norm; "
                        "norm *= gain; input gain; norm / n; __ldg(&row[n]); ");
    const Program *watching = nan_sites_watch(program, &sites, &(SiteNumbers){(size_t[]){2}, 1, 1});
    analysis_delete(rewriting_analyse(state, watching));

    SiteNumbers order = nan_sites_read(
        "loss cured-site 4 70 9\ncured-site 2 70 8\ncured-site 99 1 1\ncured-site 5 60 30\n", &sites);
    assert_int_equal(order.count, 3);
    assert_memory_equal(order.items, ((size_t[]){5, 2, 4}), 3 * sizeof(size_t));
    array_free(&order);
    program_release(watching);
    text_free(&listed);
    array_free(&sites);
    analysis_delete(analysis);
    program_release(program);
}

static void a_constant_of_a_template_stays_one(void **state) {
    const Program *program =
        testing_program("a.cu",
                        "template <int N> struct Log { static const int value = N / 2; };\n"
                        "template <int N> __global__ void sort(float *v) {\n"
                        "    const int half = 1 << Log<N>::value;\n"
                        "    const auto whole = 2 << Log<N>::value;\n"
                        "    v[0] = v[Log<half>::value] * v[Log<whole>::value];\n"
                        "}\n"
                        "template __global__ void sort<4>(float *);\n",
                        NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Codes sites = nan_sites_find(analysis_graph(analysis), true);
    const Program *watching = nan_sites_watch(program, &sites, &(SiteNumbers){0});
    assert_non_null(strstr(watching->sources.items[0]->text, "whole =  CURED_VALUE"));
    assert_non_null(strstr(watching->sources.items[0]->text, "half = 1 <<"));
    analysis_delete(rewriting_analyse(state, watching));
    program_release(watching);
    array_free(&sites);
    analysis_delete(analysis);
    program_release(program);
}

static void a_lambda_is_watched_if_it_is_for_the_device(void **state) {
    const Program *program = testing_program("a.cu",
                                             "#define BOTH [=] __host__ __device__\n"
                                             "template <class F> __global__ void each(F f) { f(1.f); }\n"
                                             "void run(float *v) {\n"
                                             "    each<<<1, 1>>>([=] __device__(float x) { *v = x / 2; });\n"
                                             "    each<<<1, 1>>>(BOTH(float x) { *v = x / 3; });\n"
                                             "    [=](float x) mutable { *v = x / 4; }(1);\n"
                                             "}\n",
                                             NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Codes sites = nan_sites_find(analysis_graph(analysis), true);
    assert_int_equal(sites.count, 2);
    assert_int_equal(source_line_at(sites.items[1]->source, sites.items[1]->span.start), 5);
    array_free(&sites);
    analysis_delete(analysis);
    program_release(program);
}

static void an_assertion_leaves_the_statement_and_the_lines_as_they_are(void **state) {
    static const struct {
        size_t site;
        const char *text;
    } cases[] = {{0, "return ({ auto value_ = value / 2; assert(!isnan(value_)); value_; });"},
                 {2, "&first = v[1]; assert(!isnan(norm));\n"},
                 {4, "if (n) { v[n] = first / norm; assert(!isnan(v[n])); }\n"},
                 {5, "}\n#include <assert.h>\n__global__"},
                 {8, "1)] = ({ auto value = __ldg(&row[n]); assert"},
                 {5, "norm *= gain; assert(!isnan(norm));\n"}};
    const Program *program = testing_program("a.cu", kernels, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Codes sites = nan_sites_find(analysis_graph(analysis), true);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Program *asserting = nan_assertion_add(program, sites.items[cases[i].site]);
        const Source *source = asserting->sources.items[0];
        if (!strstr(source->text, cases[i].text)) {
            fail_msg("no '%s' in %s", cases[i].text, source->text);
        }
        assert_int_equal(hash_equal(recipe_hash(&asserting->recipe), recipe_hash(&program->recipe)),
                         cases[i].site > 0);
        assert_int_equal(source_line_count(source), source_line_count(program->sources.items[0]));
        analysis_delete(rewriting_analyse(state, asserting));
        program_release(asserting);
    }
    array_free(&sites);
    analysis_delete(analysis);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_and_reads_of_device_code_are_watched),
        cmocka_unit_test(a_constant_of_a_template_stays_one),
        cmocka_unit_test(a_lambda_is_watched_if_it_is_for_the_device),
        cmocka_unit_test(an_assertion_leaves_the_statement_and_the_lines_as_they_are),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
