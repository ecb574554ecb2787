/* Code within the arguments of dispatch macros, and macros that hide the syntax around them. */
#include "support/proposing.h"

#define SWITCH                                                                             \
    "#define CASE(tag, type, ...) case tag: { using base = type; using unused = int; \\\n" \
    "    using scalar_t = base; return __VA_ARGS__(); }\n"                                 \
    "#define DISPATCH(kind, ...) [&] { switch (kind) { CASE(0, float, __VA_ARGS__) \\\n"   \
    "    CASE(1, half, __VA_ARGS__) } }()\n"

static void each_case_of_a_dispatch_is_offered_with_what_it_declares(void **state) {
    (void)state;
    assert_pass_offers("dispatch", NULL, SWITCH "void f() { DISPATCH(k, ([&] { run<scalar_t>(); })); }",
                       SWITCH "void f() { { using base = float; using scalar_t = base; run<scalar_t>(); } }",
                       SWITCH "void f() { { using base = half; using scalar_t = base; run<scalar_t>(); } }",
                       NULL);
}

static void the_block_of_an_unknown_macro_is_offered_alone(void **state) {
    (void)state;
    assert_pass_leaves("dispatch", "void f() { OUTER(a, [&] { INNER(b, B, { g(); }) }); h({1, 2}); }",
                       "void f() { { { g(); } } h({1, 2}); }");
}

static void a_lambda_gives_up_its_parameters_only_where_nothing_runs(void **state) {
    static const char text[] = "void f() { each([=] DEVICE(int i, T &t) { g(i, t); }, n); }";
    (void)state;
    assert_pass_offers("dispatch", &(Failure){.phase = PHASE_BUILD}, text,
                       "void f() { { int i{}; T t{}; g(i, t); } }", NULL);
    assert_pass_offers("dispatch", &(Failure){.phase = PHASE_HOST}, text, NULL);
}

static void statements_within_arguments_are_cut(void **state) {
    static const struct {
        const char *before, *after;
    } uses[] = {
        {"BOOL_SWITCH(c, Causal, [&] {", "});"},
        {"DISPATCH_SWITCH(t, DISPATCH_CASE(a, [&] {}) DISPATCH_CASE(b, [&] {", "}));"},
        {"DISPATCH_DIM(d, DIM, {", "});"},
        {"DISPATCH_REST(t, T,", ");"},
        {"each([=] HOST_DEVICE(int i) {", "}, n);"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        char *text = string_format("int f() { return %s one(); two(); %s }", uses[i].before, uses[i].after);
        char *left = string_format("int f() { return %s %s }", uses[i].before, uses[i].after);
        assert_pass_leaves("statements", text, left);
        free(text);
        free(left);
    }
}

static void statements_within_arguments_are_laid_out(void **state) {
    static const char laid_out[] = "void f() {\n"
                                   "    DISPATCH_SWITCH(t, DISPATCH_CASE(a, [&] {\n"
                                   "        k<T, 2><<<1, 2>>>(p);\n"
                                   "    }) DISPATCH_CASE(b, [&] {\n"
                                   "        g<T>();\n"
                                   "    }));\n"
                                   "    DISPATCH_DIM(d, DIM, {\n"
                                   "        g<DIM>();\n"
                                   "    })\n"
                                   "    DISPATCH_REST(t,\n"
                                   "        int n = 1;\n"
                                   "        g<T>(n);\n"
                                   "    );\n"
                                   "}\n";
    (void)state;
    char *text = string_replace(laid_out, "\n", " ");
    const Program *result =
        proposing_exhaust("format", (PassInput){.program = testing_program("a.cu", text, NULL)});
    assert_string_equal(program_source(result, "a.cu")->text, laid_out);
    program_release(result);
    free(text);
}

static void macros_that_hide_syntax_are_expanded_though_they_grow(void **state) {
    (void)state;
    assert_pass_leaves(
        "macros",
        "#define BEGIN namespace a {\n#define END }\n#define BOTH __host__ __device__\n#define N 4\n"
        "BEGIN BOTH int f(); END BEGIN int b[N]; END",
        "namespace a { __host__ __device__ int f(); } namespace a { int b[4]; }");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_of_a_dispatch_is_offered_with_what_it_declares),
        cmocka_unit_test(the_block_of_an_unknown_macro_is_offered_alone),
        cmocka_unit_test(a_lambda_gives_up_its_parameters_only_where_nothing_runs),
        cmocka_unit_test(statements_within_arguments_are_cut),
        cmocka_unit_test(statements_within_arguments_are_laid_out),
        cmocka_unit_test(macros_that_hide_syntax_are_expanded_though_they_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
