/* The passes that inline calls and variables, and drop parameters and results. */
#include "support/rewriting.h"

/* Functions without a body: they cannot be inlined, and may do anything. */
#define OUTSIDE "void use(int); int next(); int counter; "

static void a_body_takes_the_place_of_its_call(void **state) {
    assert_rewrites(state, "calls",
                    OUTSIDE "int twice(int n) { return n + n; } int main() { use(3 * twice(counter)); }",
                    OUTSIDE "int main() { use(3 * (counter + counter)); }");
    assert_rewrites(state, "calls",
                    OUTSIDE "void f(int n, int m = 7) { use(n); use(m); } int main() { f(1); }",
                    OUTSIDE "int main() { { use(1); use(7); } }");
    assert_rewrites(state, "calls",
                    OUTSIDE "int f() { int n = next(); use(n); return n; } int main() { use(f()); }",
                    OUTSIDE "int main() { int n = next(); use(n); use(n); }");
    assert_rewrites(state, "calls", OUTSIDE "int main() { [](int n) { use(n); }(4); }",
                    OUTSIDE "int main() { { use(4); } }");
    assert_rewrites(state, "calls",
                    OUTSIDE "struct F { int n; int operator()(int x) const { return x + n; } };"
                            "int main() { F f{next()}; use(f(1)); }",
                    OUTSIDE "struct F { int n; }; int main() { F f{next()}; use(1 + f.n); }");
    assert_keeps(state, "calls", "int f(int n) { return n ? f(n - 1) : 0; } int main() { return f(3); }");
}

static void a_template_is_inlined_with_its_arguments_and_its_pack(void **state) {
    assert_rewrites(state, "calls blocks",
                    OUTSIDE "template <class T, int N> void put(int n) { use(sizeof(T) * N + n); }"
                            "int main() { put<long, 2 + 3>(1); }",
                    OUTSIDE "int main() { use(sizeof(long) * (2 + 3) + 1); }");
    assert_rewrites(state, "calls blocks",
                    "#include <utility>\nvoid sink(int, ...);"
                    "template <class... A> void inner(int n, A &&...a) { sink(n, std::forward<A>(a)...); }"
                    "template <class... A> void outer(A... a) { inner(1, a...); }"
                    "int main() { outer(2, 3); outer(); }",
                    "#include <utility>\nvoid sink(int, ...); int main() { sink(1, 2, 3); sink(1); }");
    assert_keeps(state, "calls",
                 OUTSIDE "template <class... A> void count(A... a) { use(sizeof...(a)); }"
                         "template <class T> void size(T) { use(sizeof(T)); }"
                         "int main() { count(1); size(1); }");
}

static void a_lambda_comes_out_of_the_templates_that_hand_it_on(void **state) {
    assert_rewrites(
        state, "templates calls variables blocks",
        "template <int I> struct Step { template <class F> __device__ static void run(F f) { f(I); } };\n"
        "template <class F> __device__ void each(F f) { Step<2>::run([=](int i) { int j = 3; f(i, j); }); }\n"
        "template <class Box, class F> __global__ void kernel(F f) { each(f); }\n"
        "template <class Box, class F> void launch(F f) { kernel<Box><<<1, 1>>>(f); }\n"
        "void clear(int *p) { launch<int>([=] __device__(int i, int j) { p[i] = j; }); }\n",
        "struct Step {}; template <class F> __global__ void kernel(F f) { f(2, 3); }\n"
        "void clear(int *p) { kernel<<<1, 1>>>([=] __device__(int i, int j) { p[i] = j; }); }\n");
}

static void an_argument_is_evaluated_once_and_first(void **state) {
    assert_rewrites(state, "calls", OUTSIDE "void f(int n) { use(n); } int main() { f(next()); }",
                    OUTSIDE "int main() { { use(next()); } }");
    assert_rewrites(state, "calls",
                    OUTSIDE "void f(int n) { if (counter) use(n); } int main() { f(next()); }",
                    OUTSIDE "int main() { { int n = next(); if (counter) use(n); } }");
    assert_rewrites(state, "calls", OUTSIDE "void f(int n) { counter++; use(n); } int main() { f(counter); }",
                    OUTSIDE "int main() { { int n = counter; counter++; use(n); } }");
    assert_rewrites(state, "calls", OUTSIDE "void f(int) { use(1); } int main() { f(next()); }",
                    OUTSIDE "int main() { { next(); use(1); } }");
}

static void a_copy_stays_a_copy_and_a_reference_a_reference(void **state) {
    assert_rewrites(state, "calls",
                    OUTSIDE "void f(int a, int &b) { b++; use(a); } int main() { int x = 0; f(x, x); }",
                    OUTSIDE "int main() { int x = 0; { int a = x; x++; use(a); } }");
    assert_rewrites(state, "calls", OUTSIDE "void f(int n) { use(++n); } int main() { int n = 0; f(n); }",
                    OUTSIDE "int main() { int n = 0; { int n_ = n; use(++n_); } }");
}

static void a_call_keeps_its_conversions(void **state) {
    assert_rewrites(state, "calls",
                    "float half(float x) { return x / 2; } int main() { return half(1) > 0; }",
                    "int main() { return (1.f / 2) > 0; }");
    assert_rewrites(state, "calls",
                    "int whole(float x) { return x; } float y; int main() { return whole(y) * 2; }",
                    "float y; int main() { return int(y) * 2; }");
    assert_rewrites(state, "calls", "char low(char c) { return c; } int n; int main() { return low(n) * 2; }",
                    "int n; int main() { return char(n) * 2; }");
}

static void a_body_moves_only_where_it_runs_the_same(void **state) {
    assert_keeps(state, "calls", OUTSIDE "int f() { use(1); return 1; } int main() { use(counter && f()); }");
    assert_keeps(state, "calls", OUTSIDE "int f() { use(1); return 1; } int main() { while (f()) {} }");
    assert_keeps(state, "calls",
                 OUTSIDE "void f() { if (next()) return; use(1); } int main() { f(); use(2); }");
    assert_rewrites(state, "calls",
                    OUTSIDE "int f() { if (next()) return 1; return 2; } int main() { return f(); }",
                    OUTSIDE "int main() { { if (next()) return 1; return 2; } }");
    assert_keeps(state, "calls", OUTSIDE "void f() { use(counter); } int main() { int counter = 1; f(); }");
    assert_keeps(state, "calls",
                 OUTSIDE
                 "struct Lock { ~Lock(); }; int f() { Lock lock; return 1; } int main() { use(f()); }");
}

static void methods_and_constructors_name_their_object(void **state) {
    assert_rewrites(state, "calls",
                    OUTSIDE "struct S { S(int n) : size(n) {} void run() { use(size); } int size; }; "
                            "int main() { S s(4); s.run(); }",
                    OUTSIDE "struct S { int size; }; int main() { S s{4}; {} { use(s.size); } }");
    assert_rewrites(state, "calls",
                    OUTSIDE "struct S { int a; void run(); }; void S::run() { use(a); } S *find(); "
                            "int main() { find()->run(); }",
                    OUTSIDE
                    "struct S { int a; }; S *find(); int main() { { auto &&self = find(); use(self->a); } }");
}

static void a_constructor_becomes_braces_or_assignments(void **state) {
    assert_rewrites(
        state, "calls",
        "struct S { S(int n) : c(n), a(n + 1) {} int a, b = 5, c, d; }; S *p = new S(2); S global(3);",
        "struct S { int a, b = 5, c, d; }; S *p = new S{2 + 1, 5, 2}; S global{3 + 1, 5, 3};");
    assert_rewrites(
        state, "calls",
        OUTSIDE "struct S { S() : b(a), a(next()) { use(b); } int a, b; }; int main() { S s = S(); }",
        OUTSIDE "struct S { int a, b; }; int main() { S s; { s.a = next(); s.b = s.a; use(s.b); } }");
    assert_keeps(state, "calls",
                 "struct S { S() : n(1) {} int n; }; struct Outer { S s; } outer; void f() { S s; }");
}

static void each_of_several_declarators_gets_its_constructor(void **state) {
    assert_rewrites(state, "calls",
                    OUTSIDE
                    "struct S { S(int n) : size(n) { use(n); } int size; }; int main() { S a(1), b(2); }",
                    OUTSIDE "struct S { int size; }; int main() { S a{1}, b{2}; { use(1); } { use(2); } }");
    assert_rewrites(state, "large-calls",
                    OUTSIDE "struct S { S() { use(n); } int n = 0; }; int main() { S a, b; }",
                    OUTSIDE "struct S { int n = 0; }; int main() { S a, b; { use(a.n); } { use(b.n); } }");
    assert_keeps(state, "calls",
                 OUTSIDE "struct S { S(int n) { size = n; } int size; }; int main() { S a(1), b(a.size); }");
    assert_keeps(state, "calls",
                 OUTSIDE "struct S { S(int n) { use(n); } }; int main() { S a(1), b(next()); }");
    assert_keeps(state, "large-calls",
                 "int made; struct S { S() : id(made) { made++; } int id; }; int main() { S a, b; }");
    assert_keeps(
        state, "large-calls",
        "int made; struct S { S(int n) : id(n) { made++; } int id; }; int main() { S a(made), b(made); }");
}

static void an_object_stays_the_same_throughout_its_method(void **state) {
    assert_rewrites(state, "calls",
                    "struct N { N *next; int n; void pop(N *h) { h->next = next; n = 0; } }; "
                    "void f(N *h) { h->next->pop(h); }",
                    "struct N { N *next; int n; }; "
                    "void f(N *h) { { auto &self = *h->next; h->next = self.next; self.n = 0; } }");
}

static void an_update_joins_the_declaration_before_it(void **state) {
    assert_rewrites(state, "assignments",
                    "char pool[8]; char *f(int n) { char *p = pool; p += n * 4; return p; }",
                    "char pool[8]; char *f(int n) { char *p = pool + (n * 4); return p; }");
    assert_rewrites(state, "assignments", "int f(int a) { int n = a + 1; n *= 2; n <<= a; return n; }",
                    "int f(int a) { int n = ((a + 1) * 2) << a; return n; }");
    assert_keeps(state, "assignments", "int f(float a) { int n = a; n *= 2; return n; }");
    assert_keeps(state, "assignments", "int f(int a) { int n = a; n += n; return n; }");
    assert_keeps(state, "assignments", "int f(int a) { int n = a; n += a++; return n; }");
    assert_keeps(state, "assignments", "int f(int a, int b) { int n = a; b++; n += b; return n; }");
    assert_keeps(
        state, "assignments",
        "struct A { int a; }; struct B : A { int b; } all[2]; A *f() { A *p = all; p += 1; return p; }");
}

static void a_copy_that_takes_over_becomes_its_original(void **state) {
    assert_rewrites(state, "copies",
                    "struct M { int n; }; int f() { M m_; m_.n = 1; auto m = m_; return m.n++; }",
                    "struct M { int n; }; int f() { M m; m.n = 1; return m.n++; }");
    assert_rewrites(state, "copies", "int f(int a) { int n = a; n++; int n_ = n; return n_++; }",
                    "int f(int a) { int n = a; n++; return n++; }");
    assert_keeps(state, "copies", "int f(int a) { int kib = a; int bytes = kib; return bytes++; }");
    assert_keeps(state, "copies", "int f(int a) { int n_ = a; char n = n_; return n++; }");
    assert_keeps(state, "copies", "int f(int a) { int n_ = a; int n = n_; n++; return n_; }");
    assert_keeps(state, "copies", "int f(int a) { int n_ = a; int *p = &n_; int n = n_; n++; return *p; }");
    assert_keeps(state, "copies",
                 "int f(int a) { int n_ = 0; for (;;) { int n = n_; if (n++ > a) return n; } }");
    assert_keeps(state, "copies", "int n; int f() { int n_ = n; int n = n_; return n++; }");
}

static void a_field_does_not_keep_the_parameter_of_its_name(void **state) {
    assert_rewrites(state, "unread-parameters",
                    "struct S { int n; } s; void f(int n) { s.n = 1; } int main() { f(2); }",
                    "struct S { int n; } s; void f() { s.n = 1; } int main() { f(); }");
}

static void braces_and_a_temporary_whose_address_is_taken_become_locals(void **state) {
    assert_rewrites(state, "calls",
                    "struct S { virtual void f() {} }; void send(const void *); "
                    "int *upload(const S &s) { int *p = nullptr; send(&p); send(&s); return p; } int main() "
                    "{ int *q = upload({}); }",
                    "struct S { virtual void f() {} }; void send(const void *); "
                    "int main() { const S s = {}; int *p = nullptr; send(&p); send(&s); int *q = p; }");
    assert_rewrites(
        state, "calls",
        "struct S { int n; }; void send(const void *); void f(const S &s) { send(&s); } int main() { f(S()); "
        "}",
        "struct S { int n; }; void send(const void *); int main() { { const S s = S(); send(&s); } }");
}

/* Of the pass's only proposal. */
static bool may_touch_a_guarded_statement(void **state, const char *pass, const char *text) {
    const Program *program = testing_program("a.cpp", text, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Proposals proposals = {0};
    proposing_pass(pass)->propose(&(PassInput){.program = program, .analysis = analysis}, &proposals);
    assert_int_equal(proposals.list.count, 1);
    bool may = proposals.list.items[0].preserves == PRESERVES_EFFECTS;
    proposals_free(&proposals);
    analysis_delete(analysis);
    program_release(program);
    return may;
}

static void only_what_keeps_the_effects_may_touch_a_guarded_statement(void **state) {
    assert_true(may_touch_a_guarded_statement(state, "parameters",
                                              OUTSIDE "void f(int n) { use(n); } int main() { f(2); }"));
    assert_false(may_touch_a_guarded_statement(state, "parameters",
                                               OUTSIDE "void f(int) {} int main() { f(next()); }"));
    assert_true(may_touch_a_guarded_statement(state, "macros", "#define AT(i) (2 * i)\nint n = AT(1);"));
    assert_false(may_touch_a_guarded_statement(
        state, "macros", "#define BOTH(p) p[0] = 1; p[1] = 2\nvoid f(int *p) { BOTH(p); }"));
}

static void an_address_cancels_against_its_use(void **state) {
    assert_rewrites(
        state, "addresses",
        "struct S { int n; } s; int f(int n) { return *(&n) + (&s)->n + n * *&n + (&n)[0] + (&n)[1]; }",
        "struct S { int n; } s; int f(int n) { return (n) + (s).n + n * n + (n) + (&n)[1]; }");
}

static void a_body_crosses_units_only_in_its_own_pass(void **state) {
    const Program *program = testing_program("a.cpp", "void f(); int main() { f(); }", "b.cpp",
                                             "void g(); void f() { g(); }", NULL);
    program = rewriting_exhaust(state, "calls", program);
    assert_tokens_equal(program_source(program, "a.cpp"), "void f(); int main() { f(); }");
    program = rewriting_exhaust(state, "calls-across-units", program);
    assert_tokens_equal(program_source(program, "a.cpp"), "void g(); int main() { { g(); } }");
    assert_tokens_equal(program_source(program, "b.cpp"), "void g();");
    program_release(program);
}

static void constants_replace_their_names(void **state) {
    assert_rewrites(
        state, "variables",
        OUTSIDE
        "namespace n { const int size = 4 * 8; } int main() { int a = 2, b = 3; use(n::size + a * b); }",
        OUTSIDE "namespace n {} int main() { use(32 + 2 * 3); }");
    assert_rewrites(
        state, "variables",
        "void use(long); int main() { long n = 65536; float f = 1; use(n * n); use(n); use(f / 2); }",
        "void use(long); int main() { use(65536l * 65536l); use(65536); use(1.f / 2); }");
    assert_keeps(state, "variables", "void fill(int **); int main() { int *p = 0; fill(&p); return *p; }");
}

static void a_value_moves_only_past_what_cannot_change_it(void **state) {
    assert_rewrites(state, "variables",
                    OUTSIDE "int main(int n, char **) { int m = n + 1; next(); use(m * 2); }",
                    OUTSIDE "int main(int n, char **) { next(); use((n + 1) * 2); }");
    assert_keeps(state, "variables", OUTSIDE "int main(int n, char **) { int old = n; n++; use(old); }");
    assert_keeps(state, "variables",
                 OUTSIDE "int main(int n, char **) { int old = n; while (n--) use(old); }");
    assert_keeps(state, "variables", OUTSIDE "void f(int *p) { int old = *p; next(); use(old); }");
    assert_keeps(state, "variables",
                 OUTSIDE "void f(int n) { int m = n; { int n; n = next(); use(m + n); } }");
}

static void effects_keep_their_order_and_their_count(void **state) {
    assert_rewrites(state, "variables", OUTSIDE "int main() { int n = next(); use(n); }",
                    OUTSIDE "int main() { use(next()); }");
    assert_keeps(state, "variables", OUTSIDE "int main() { int n = next(); use(next() - n); }");
    assert_keeps(state, "variables", OUTSIDE "int main() { int n = next(); if (counter) use(n); }");
    assert_keeps(state, "variables", OUTSIDE "int main() { int n = next(); use(n + n); }");
    assert_keeps(state, "variables",
                 "struct B { int *p; ~B(); }; B make(); void use(int *); "
                 "int main() { const B b = make(); int *p = b.p; use(p++); }");
}

static void a_variable_is_declared_where_it_is_first_assigned(void **state) {
    assert_rewrites(state, "assignments", OUTSIDE "int main() { int n = 1; next(); n = 2; use(n); }",
                    OUTSIDE "int main() { next(); int n = 2; use(n); }");
    assert_keeps(state, "assignments",
                 OUTSIDE "int main() { int n = 1, k; int m = 1; m = m + 1; int c = 1; if (next()) c = 2; }");
}

static void unread_parameters_go_with_their_arguments(void **state) {
    assert_rewrites(
        state, "unread-parameters",
        OUTSIDE
        "void f(int, int, int); void f(int a, int b, int) { use(b); } int main() { f(1, 2, next()); }",
        OUTSIDE "void f(int, int); void f(int b, int) { use(b); } int main() { f(2, next()); }");
    assert_rewrites(state, "unread-parameters",
                    "struct B { virtual void f(int) = 0; }; struct D : B { D(int) {} void f(int n) {} }; "
                    "void g(B &b) { D d(1); b.f(2); }",
                    "struct B { virtual void f() = 0; }; struct D : B { D() {} void f() {} }; "
                    "void g(B &b) { D d; b.f(); }");
    assert_keeps(state, "unread-parameters", "void f(int) {} void (*pointer)(int) = f;");
}

static void a_parameter_with_one_value_becomes_that_value(void **state) {
    assert_rewrites(state, "parameters",
                    OUTSIDE "void f(int a, int b = 5) { use(a + b); } int main() { f(1); f(2, 5); }",
                    OUTSIDE "void f(int a) { use(a + 5); } int main() { f(1); f(2); }");
}

static void an_ignored_result_goes(void **state) {
    assert_rewrites(
        state, "return-values",
        OUTSIDE "int f() { if (counter) return next(); if (next()) return 1; return 2; } int main() { f(); }",
        OUTSIDE "void f() { if (counter) { next(); return; } if (next()) return; } int main() { f(); }");
    assert_keeps(state, "return-values", "int f() { return 1; } int main() { f(); return f(); }");
}

static void a_launch_gathers_its_geometry(void **state) {
    assert_rewrites(
        state, "unread-parameters calls variables",
        "__global__ void k(float *, int) {} "
        "void start(int tile) { dim3 block(tile, tile); dim3 grid(2); k<<<grid, block>>>(0, tile); } "
        "int main() { start(64); }",
        "__global__ void k() {} int main() { { k<<<2, dim3(64, 64)>>>(); } }");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_takes_the_place_of_its_call),
        cmocka_unit_test(a_copy_that_takes_over_becomes_its_original),
        cmocka_unit_test(a_template_is_inlined_with_its_arguments_and_its_pack),
        cmocka_unit_test(a_lambda_comes_out_of_the_templates_that_hand_it_on),
        cmocka_unit_test(an_argument_is_evaluated_once_and_first),
        cmocka_unit_test(a_copy_stays_a_copy_and_a_reference_a_reference),
        cmocka_unit_test(a_call_keeps_its_conversions),
        cmocka_unit_test(a_body_moves_only_where_it_runs_the_same),
        cmocka_unit_test(methods_and_constructors_name_their_object),
        cmocka_unit_test(a_constructor_becomes_braces_or_assignments),
        cmocka_unit_test(an_object_stays_the_same_throughout_its_method),
        cmocka_unit_test(an_address_cancels_against_its_use),
        cmocka_unit_test(only_what_keeps_the_effects_may_touch_a_guarded_statement),
        cmocka_unit_test(each_of_several_declarators_gets_its_constructor),
        cmocka_unit_test(an_update_joins_the_declaration_before_it),
        cmocka_unit_test(a_field_does_not_keep_the_parameter_of_its_name),
        cmocka_unit_test(braces_and_a_temporary_whose_address_is_taken_become_locals),
        cmocka_unit_test(a_body_crosses_units_only_in_its_own_pass),
        cmocka_unit_test(constants_replace_their_names),
        cmocka_unit_test(a_value_moves_only_past_what_cannot_change_it),
        cmocka_unit_test(effects_keep_their_order_and_their_count),
        cmocka_unit_test(a_variable_is_declared_where_it_is_first_assigned),
        cmocka_unit_test(unread_parameters_go_with_their_arguments),
        cmocka_unit_test(a_parameter_with_one_value_becomes_that_value),
        cmocka_unit_test(an_ignored_result_goes),
        cmocka_unit_test(a_launch_gathers_its_geometry),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
