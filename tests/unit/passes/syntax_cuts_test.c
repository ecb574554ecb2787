/* The passes that cut and unwrap by syntax alone. */
#include "support/proposing.h"

/* k's launch on line 3, in a function that line 6 calls. */
static Frame frames[] = {{"run", "a.cu", 3, "app"}, {"main", "a.cu", 6, "app"}};
static const Failure launch = {
    .phase = PHASE_HOST, .kernel = "k", .stack = {frames, COUNT_OF(frames), COUNT_OF(frames)}};

static void statements_go_outermost_first(void **state) {
    (void)state;
    assert_pass_offers("statements", NULL, "void f() { if (a) { b(); } c(); }",
                       "void f() { if (a) { b(); } }", "void f() { c(); }", "void f() { if (a) {} c(); }",
                       NULL);
}

static void a_declaration_takes_its_uses_but_never_the_result(void **state) {
    (void)state;
    assert_pass_offers("statements", NULL, "int f() { int a; int b = a; g(b); int c; return c; }",
                       "int f() { int a; int b = a; int c; return c; }",
                       "int f() { int a; int c; return c; }", "int f() { int c; return c; }", NULL);
}

static void the_way_to_the_failure_is_not_offered(void **state) {
    (void)state;
    assert_pass_leaves("statements", "void f() {\n#pragma unroll\nfor (;;) {}\n}", "void f() {}");
    assert_pass_offers("statements", &launch,
                       "void run() {\nint n = 1;\nk<<<n, 1>>>();\n}\nint main() {\nrun();\nx();\n}",
                       "void run() { int n = 1; k<<<n, 1>>>(); } int main() { run(); }", NULL);
}

static void a_rejected_function_may_lose_its_callers(void **state) {
    (void)state;
    Failure rejected = launch;
    rejected.phase = PHASE_BUILD;
    assert_pass_offers("statements", &rejected, "void run() {\n\nk<<<1, 1>>>();\n}\nint main() {\nrun();\n}",
                       "void run() { k<<<1, 1>>>(); } int main() {}", NULL);
}

static void items_go_with_their_namesakes(void **state) {
    (void)state;
    assert_pass_leaves(
        "unmentioned-items",
        "int f(); struct S { int m, n; void g(); }; int f() { return S().m; } template <class T> "
        "struct U {}; int h(); int main() { h(); }",
        "int h(); int main() { h(); }");
    assert_pass_offers("items", NULL, "struct S { S(); }; int main() {}", "int main() {}",
                       "struct S {}; int main() {}", NULL);
}

static void a_download_after_a_failing_kernel_becomes_a_wait(void **state) {
    static const Failure in_kernel = {.phase = PHASE_KERNEL};
    static const char text[] = "void f() { cudaMemcpy(d, h, 4, cudaMemcpyHostToDevice); CHECK(cudaMemcpy(h, "
                               "d, 4, cudaMemcpyDeviceToHost)); }";
    (void)state;
    assert_pass_offers(
        "waits", &in_kernel, text,
        "void f() { cudaMemcpy(d, h, 4, cudaMemcpyHostToDevice); CHECK(cudaDeviceSynchronize()); }", NULL);
    assert_pass_offers("waits", &in_kernel, "void f() { cuStreamSynchronize(s); }",
                       "void f() { cuCtxSynchronize(); }", NULL);
    assert_pass_offers("waits", &launch, text, NULL);
}

static void a_kernel_that_prepares_input_becomes_a_fill(void **state) {
    static const Failure in_kernel = {.phase = PHASE_KERNEL};
    static const char text[] = "void f() { CHECK(cudaMalloc((void **)&a, n * 4), \"a\"); cudaMalloc(&b, 8); "
                               "k<<<1, n>>>(a, n, b, a); other<<<1, 1>>>(n); }";
    (void)state;
    assert_pass_offers("fills", &in_kernel, text,
                       "void f() { CHECK(cudaMalloc((void **)&a, n * 4), \"a\"); cudaMemset(a, 0, n * 4); "
                       "cudaMalloc(&b, 8); cudaMemset(b, 0, 8); ; other<<<1, 1>>>(n); }",
                       NULL);
    assert_pass_offers("fills", &in_kernel, "void f() { if (cudaMalloc(&a, 4)) return; k<<<1, 1>>>(a); }",
                       NULL);
    assert_pass_offers("fills", &launch, text, NULL);
}

static void groupings_are_unwrapped(void **state) {
    (void)state;
    assert_pass_leaves("parentheses", "int x = a + (((b ? c : d))) * ((e));", "int x = a + (b ? c : d) * e;");
    assert_pass_leaves("blocks",
                       "int main() try { do { { a(); } } while (0); if (b) { c(); } } catch (...) { d(); }",
                       "int main() { a(); if (b) c(); }");
    assert_pass_leaves("blocks", "void f() { do { break; } while (0); if (a) { if (b) c(); } else d(); }",
                       "void f() { do { break; } while (0); if (a) { if (b) c(); } else d(); }");
}

static void branches_and_loops_leave_their_bodies(void **state) {
    (void)state;
    assert_pass_offers("branches", NULL, "void f() { if (a) b(); else c(); }", "void f() { b(); }",
                       "void f() { c(); }", "void f() { if (a) b(); }", NULL);
    assert_pass_offers("branches", NULL, "void f() { do { g(); break; } while (a); }",
                       "void f() { { g(); } }", NULL);
    assert_pass_offers("branches", NULL, "void f() { while (a) { g(); break; } }",
                       "void f() { if (a) { g(); } }", NULL);
    assert_pass_offers("branches", NULL, "void f() { if (g() != 0) return; }", "void f() { g() != 0; }",
                       NULL);
    assert_pass_leaves("branches", "void f() { for (const char *s : {\"a\", \"b\"}) g(s); }",
                       "void f() { { const char *s = \"a\"; g(s); } }");
    assert_pass_leaves("branches", "void f() { for (int i = 0; i < 9; i++) while (a) g(i); }",
                       "void f() { { int i = 0; g(i); } }");
    assert_pass_leaves("branches", "void f() { switch (a) { case 1: g(); break; } }",
                       "void f() { { g(); } }");
}

static void a_call_sheds_its_check(void **state) {
    (void)state;
    assert_pass_leaves(
        "results",
        "void f() { CHECK(cudaFree(get())); require(g() == 0, \"no\"); int e = h(); int u = i(); j(u); }",
        "void f() { cudaFree(get()); g(); h(); int u = i(); j(u); }");
    assert_pass_leaves("results", "void f() { cudaTry(cudaFree(p), 1); }", "void f() { cudaFree(p); }");
    assert_pass_leaves("results", "void f() {\nBLOCK(cudaFree(p))\n}", "void f() {\ncudaFree(p);\n}");
}

static void expressions_leave_an_operand(void **state) {
    (void)state;
    assert_pass_offers("operands", NULL, "int v = a ? f(b) : c;", "int v = f(b);", "int v = c;",
                       "int v = a ? b : c;", NULL);
    assert_pass_offers("operands", NULL, "int v = a.set(1).get();", "int v = a.get();", NULL);
    assert_pass_leaves("casts", "int v = (int)a + static_cast<int>(b) + float(c);", "int v = a + (b) + (c);");
    assert_pass_leaves("parentheses", "int f() { return(g((a + b)) * (c + (d))); }",
                       "int f() { return g(a + b) * (c + d); }");
}

static void namespaces_go_with_their_qualifiers(void **state) {
    (void)state;
    assert_pass_leaves(
        "namespaces",
        "namespace a::b { namespace { int x; } }\n#define X ::a::b::x\nusing namespace a::b; using a::b::x;"
        "int y = a::b::x + thrust::b::z;",
        "int x;\n#define X ::x\nint y = x + thrust::b::z;");
    assert_pass_leaves("linkage", "extern \"C\" { void f(); } extern \"C\" int v; extern \"C\" void f() {}",
                       "void f(); extern int v; void f() {}");
}

static void a_specifier_leaves_every_declaration_at_once(void **state) {
    (void)state;
    assert_pass_offers("specifiers", NULL, "void f(const int *); void f(const int *p) { static int n; }",
                       "void f(int *); void f(int *p) { static int n; }", NULL);
    assert_pass_leaves("specifiers", "static const char *const name = \"a\";", "const char *name = \"a\";");
    assert_pass_leaves("specifiers",
                       "constexpr int a = 1; const int b = 2; __global__ void k(int *p) { *p = a; }",
                       "constexpr int a = 1; int b = 2; __global__ void k(int *p) { *p = a; }");
    assert_pass_leaves("attributes", "__global__ void __launch_bounds__(64) k() { __align__(8) int a; }",
                       "__global__ void k() { int a; }");
    assert_pass_leaves("access", "class A : public B { public: int a; private: int b; };",
                       "struct A : B { int a; int b; };");
}

static void what_goes_without_saying_goes(void **state) {
    (void)state;
    assert_pass_leaves("redundancies",
                       "struct S { S(int n) { this->n = n; int m = 1; this->m = m; this->k = 2; } };",
                       "struct S { S(int n) { this->n = n; int m = 1; this->m = m; k = 2; } };");
    assert_pass_leaves("redundancies", "void f() { sum = sum; sum += sum; sum = other; }",
                       "void f() { sum += sum; sum = other; }");
    assert_pass_leaves("redundancies",
                       "void f(int a, int b) { ; ::g(b); return; } int main(int argc, char **argv) {"
                       "k<<<1, 2, 0, 0>>>(); k<<<1, 2, 0, s>>>(); std::puts(std::move(t)); return 0; }",
                       "void f(int, int b) { g(b); } int main() { k<<<1, 2>>>(); k<<<1, 2, 0, s>>>(); "
                       "puts(std::move(t)); }");
    assert_pass_offers("list-items", NULL, "int a, b;", "int b;", "int a;", NULL);
    assert_pass_offers("list-items", NULL, "template <int...> struct T; T<1, 2> *t;",
                       "template <int...> struct T; T<1> *t;", NULL);
    assert_pass_leaves("comments", "int/* a\n*/a; // b\n#define B /* c\n*/ 1\n", "int a;\n#define B 1\n");
}

static void a_definition_takes_its_declarations_place(void **state) {
    (void)state;
    assert_pass_leaves("forward-declarations", "void f(); int main() { f(); } void k() {} void f() { k(); }",
                       "void k() {} void f() { k(); } int main() { f(); }");
    assert_pass_leaves("forward-declarations",
                       "struct S { S(int); int m; }; S s(1); void k(); S::S(int a) : m(a) { k(); }",
                       "void k(); struct S { S(int a) : m(a) { k(); } int m; }; S s(1);");
    assert_pass_leaves("forward-declarations", "void f(); void g() { f(); } void f() { g(); }",
                       "void f(); void g() { f(); } void f() { g(); }");
}

static void what_repeats_an_earlier_line_can_go_alone(void **state) {
    (void)state;
    const Program *program =
        testing_program("a.cu", "#include <a>\nvoid f(int a) {}\n#include <a>\nvoid f(int); void f();", NULL);
    program = proposing_pick("directive-lines", (PassInput){.program = program}, 1);
    program = proposing_pick("items", (PassInput){.program = program}, 1);
    assert_tokens_equal(program_source(program, "a.cu"), "#include <a>\nvoid f(int a) {} void f();");
    program_release(program);
}

static void only_unparsed_code_is_cut_by_tokens(void **state) {
    (void)state;
    assert_pass_leaves("unparsed-tokens", "int a = 1;\nvoid f() {\ng();\nint @ 3 @ x;\n}",
                       "int a = 1; void f() { g(); }");
    assert_pass_leaves("unparsed-lines", "int a = 1;\nvoid f() {\ng();\nint @ 3 @ x;\n}",
                       "int a = 1; void f() { g(); }");
}

static void every_pass_copes_with_scrambled_and_deep_code(void **state) {
    (void)state;
    static const char *const pieces[] = {"{",         "}",          "(",
                                         ")",         ";",          ",",
                                         "::",        "<",          ">",
                                         "a",         "main",       "int",
                                         "if",        "else",       "for",
                                         "try",       "case 1:",    "*",
                                         "=",         "namespace",  "struct",
                                         "template",  "return",     "extern \"C\"",
                                         "using",     "const",      "k<<<1, 1>>>",
                                         "\"s\"",     "void f()",   "\n#if a\n",
                                         "\n#else\n", "\n#endif\n", "\n#define a(b) ",
                                         "##",        "#",          "\n#include \"a.cu\"\n",
                                         "\n"};
    static const char *const passes[] = {"statements",
                                         "items",
                                         "unmentioned-items",
                                         "results",
                                         "branches",
                                         "blocks",
                                         "operands",
                                         "casts",
                                         "parentheses",
                                         "namespaces",
                                         "linkage",
                                         "specifiers",
                                         "access",
                                         "redundancies",
                                         "list-items",
                                         "forward-declarations",
                                         "macros",
                                         "settled-conditionals",
                                         "conditionals",
                                         "headers",
                                         "unparsed-lines",
                                         "unparsed-tokens",
                                         "format",
                                         "anonymous-names",
                                         "anonymous-strings"};
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        Text text = {0};
        for (int i = 0; i < (round ? 30 : 600); i++) {
            text_format(&text, "%s ",
                        round ? pieces[testing_random(&seed, COUNT_OF(pieces))]
                        : i   ? "{"
                              : "void f()");
        }
        for (size_t i = 0; i < COUNT_OF(passes); i++) {
            PassInput input = {.program = testing_program("a.cu", text_string(&text), NULL)};
            const Program *picked = proposing_pick(passes[i], input, 0);
            if (picked) {
                assert_string_not_equal(program_source(picked, "a.cu")->text, text_string(&text));
                program_release(picked);
            }
        }
        text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_repeats_an_earlier_line_can_go_alone),
        cmocka_unit_test(statements_go_outermost_first),
        cmocka_unit_test(a_declaration_takes_its_uses_but_never_the_result),
        cmocka_unit_test(the_way_to_the_failure_is_not_offered),
        cmocka_unit_test(a_rejected_function_may_lose_its_callers),
        cmocka_unit_test(items_go_with_their_namesakes),
        cmocka_unit_test(a_download_after_a_failing_kernel_becomes_a_wait),
        cmocka_unit_test(a_kernel_that_prepares_input_becomes_a_fill),
        cmocka_unit_test(groupings_are_unwrapped),
        cmocka_unit_test(branches_and_loops_leave_their_bodies),
        cmocka_unit_test(a_call_sheds_its_check),
        cmocka_unit_test(expressions_leave_an_operand),
        cmocka_unit_test(namespaces_go_with_their_qualifiers),
        cmocka_unit_test(a_specifier_leaves_every_declaration_at_once),
        cmocka_unit_test(what_goes_without_saying_goes),
        cmocka_unit_test(a_definition_takes_its_declarations_place),
        cmocka_unit_test(only_unparsed_code_is_cut_by_tokens),
        cmocka_unit_test(every_pass_copes_with_scrambled_and_deep_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
