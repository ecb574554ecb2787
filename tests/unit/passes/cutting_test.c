/* The passes that delete by the declaration graph. */
#include "analysis/graph/liveness.h"
#include "base/text.h"
#include "support/proposing.h"
#include "support/rewriting.h"

#define OUTSIDE "void use(int); "

static void assert_cuts_in(void **state, Phase phase, const char *pass, const char *text,
                           const char *expected) {
    const Program *program = testing_program("a.cpp", text, NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Failure failure = {.error = "signal", .phase = phase};
    const Program *cut =
        proposing_round(pass, (PassInput){.program = program, .analysis = analysis, .failure = &failure});
    assert_tokens_equal(program_source(cut ? cut : program, "a.cpp"), expected);
    program_release(cut);
    analysis_delete(analysis);
    program_release(program);
}

/* One round of the pass, for a failure at run time: only what main reaches is live. */
static void assert_cuts(void **state, const char *pass, const char *text, const char *expected) {
    assert_cuts_in(state, PHASE_HOST, pass, text, expected);
}

static void assert_leaves(void **state, const char *pass, const char *text) {
    assert_cuts(state, pass, text, text);
}

static void what_nothing_refers_to_goes_with_its_users(void **state) {
    assert_cuts(state, "unreachable",
                OUTSIDE "struct Dead { int n; }; int size(Dead d) { return d.n; } int live() { return 1; } "
                        "int main() { int idle = 2; use(live()); }",
                OUTSIDE "int live() { return 1; } int main() { use(live()); }");
}

static void a_macro_is_not_kept_by_another_units_use(void **state) {
    const Program *program =
        testing_program("a.cpp", "#define YES 1\nint get(); int main() { return get(); }", "b.cpp",
                        "#define YES 1\nint get() { return YES; }", NULL);
    program = rewriting_exhaust(state, "unreachable", program);
    assert_tokens_equal(program_source(program, "a.cpp"), "int get(); int main() { return get(); }");
    assert_tokens_equal(program_source(program, "b.cpp"), "#define YES 1\nint get() { return YES; }");
    program_release(program);
}

static void an_alias_template_goes_or_stays_whole(void **state) {
    assert_cuts(state, "unreachable",
                "struct S { template <class T> using Used = T; template <class T> using Spare = T *; }; int "
                "main() { return S::Used<int>(); }",
                "struct S { template <class T> using Used = T; }; int main() { return S::Used<int>(); }");
}

static void what_one_use_of_a_macro_declares_stays_as_one(void **state) {
    assert_leaves(state, "unreachable",
                  "#define JOIN(a, b) a##b\n"
                  "#define TRAIT(name) template <class T> struct name { enum { value }; }; \\\n"
                  "    template <class T> constexpr bool JOIN(name, _v) = name<T>::value;\n"
                  "TRAIT(is_odd)\nint main() { return is_odd<int>::value; }");
}

static void a_macro_whose_name_is_pasted_stays_with_what_it_uses(void **state) {
#define PASTING                                                                \
    "#define JOIN(a, b) a##b\n#define NUMBER int\n#define GPU_RESULT NUMBER\n" \
    "#define RESULT JOIN(GPU, _RESULT)\n"
    const Program *program = testing_program("a.cpp", PASTING "#define SPARE 1\nRESULT main() {}", NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Liveness *liveness = liveness_new(analysis_graph(analysis), &(Regions){0}, GUESSES_LIKELY);
    liveness_add_roots(liveness, &(Failure){.phase = PHASE_HOST}, true);
    liveness_close(liveness);
    assert_int_equal(analysis_graph(analysis)->decls.count, 6);
    array_each (decl, &analysis_graph(analysis)->decls) {
        assert_int_equal(liveness_has(liveness, *decl), !string_equal((*decl)->name, "SPARE"));
    }
    liveness_delete(liveness);
    analysis_delete(analysis);
    program_release(program);
}

static void a_friend_stays_with_the_function_that_it_lets_in(void **state) {
    assert_leaves(state, "unreachable",
                  "template <class T> class Box { T inner; template <class U> friend Box<U> wrap(U); }; "
                  "template <class T> Box<T> wrap(T x) { Box<T> box; box.inner = x; return box; } int main() "
                  "{ wrap(1); }");
}

static void operators_that_may_be_called_unseen_go_in_a_pass_of_their_own(void **state) {
    static const char text[] = "struct It { int n; void operator--(); }; int main() { return It{}.n; }";
    assert_leaves(state, "unreachable", text);
    assert_cuts(state, "unnamed-members", text, "struct It { int n; }; int main() { return It{}.n; }");
}

static void an_unused_variable_takes_no_effect_with_it(void **state) {
    assert_leaves(state, "unreachable",
                  OUTSIDE "int main() { int all[2] = {}; for (int one : all) use(1); }");
    assert_leaves(state, "unreachable", "int next(); int main() { int ignored = next(); }");
}

static void a_global_that_runs_before_main_stays(void **state) {
    assert_leaves(state, "unreachable",
                  OUTSIDE "struct Pool { Pool() { use(1); } }; Pool pool; int main() {}");
}

static void a_dependent_name_keeps_members_of_needed_classes_only(void **state) {
    assert_cuts(state, "unreachable",
                "struct B { int count() { return 2; } }; "
                "struct C { int count() { return 3; } }; "
                "template <class T> int ask(T t) { return t.count(); } int main() { return ask(C()); }",
                "struct C { int count() { return 3; } }; "
                "template <class T> int ask(T t) { return t.count(); } int main() { return ask(C()); }");
}

static void an_overload_goes_with_the_class_that_it_takes(void **state) {
    assert_cuts(state, "unreachable",
                "struct A {}; struct B {}; int size(A) { return 1; } int size(B) { return 2; } "
                "template <class T> int ask(T t) { return size(t); } int main() { return ask(B()); }",
                "struct B {}; int size(B) { return 2; } "
                "template <class T> int ask(T t) { return size(t); } int main() { return ask(B()); }");
}

static void a_call_that_is_never_instantiated_keeps_one_callee(void **state) {
    assert_cuts(
        state, "unreachable",
        "namespace n { struct A {}; struct B {}; int size(A); int size(B); } "
        "template <class T> int ask(T t) { if constexpr (sizeof t == 9) return n::size(t); return 0; } "
        "int main() { return ask(1); }",
        "namespace n { struct A {}; int size(A); } "
        "template <class T> int ask(T t) { if constexpr (sizeof t == 9) return n::size(t); return 0; } "
        "int main() { return ask(1); }");
}

static void a_using_declaration_stays_while_a_name_goes_through_it(void **state) {
    assert_cuts(state, "unreachable",
                "namespace a { int one(); int two(); } namespace b { using a::one; using a::two; } "
                "int main() { return b::one(); }",
                "namespace a { int one(); } namespace b { using a::one; } int main() { return b::one(); }");
}

static void a_templates_variable_runs_only_where_it_is_used(void **state) {
    assert_cuts(state, "unreachable",
                "int next(); template <class T> struct Id { static int value; }; "
                "template <class T> int Id<T>::value = next(); int main() {}",
                "int main() {}");
    assert_leaves(state, "unreachable",
                  "int next(); template <class T> struct Id { static int value; }; "
                  "template <> int Id<int>::value = next(); int main() {}");
}

static void a_variables_specialization_keeps_its_template(void **state) {
    assert_leaves(
        state, "unreachable",
        "template <class T> constexpr bool wide = false; template <> constexpr bool wide<long> = true; "
        "int main() { return wide<long>; }");
}

static void a_member_template_goes_with_both_its_headers(void **state) {
    assert_cuts(
        state, "unreachable",
        "template <class T> struct S { template <class U> void spare(U); }; "
        "template <class T> template <class U> void S<T>::spare(U) {} int main() { return sizeof(S<int>); }",
        "template <class T> struct S {}; int main() { return sizeof(S<int>); }");
}

static void what_has_very_many_dead_users_goes_too(void **state) {
    Text text = {0};
    text_add(&text, "namespace n { struct Base {}; } ");
    for (int i = 0; i < 100; i++) {
        text_format(&text, "struct S%d : n::Base {}; ", i);
    }
    text_add(&text, "int main() {}");
    const Program *program = testing_program("a.cpp", text_string(&text), NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    Failure failure = {.error = "signal", .phase = PHASE_HOST};
    const Program *cut = proposing_pick(
        "unreachable",
        (PassInput){.program = program_retain(program), .analysis = analysis, .failure = &failure}, 0);
    assert_non_null(cut);
    assert_tokens_equal(program_source(cut, "a.cpp"), "int main() {}");
    program_release(cut);
    analysis_delete(analysis);
    program_release(program);
    text_free(&text);
}

static void an_emptied_body_still_returns_a_value(void **state) {
    assert_cuts(state, "bodies", OUTSIDE "int count() { use(1); return 7; } void act() { use(2); }",
                OUTSIDE "int count() { return 0; } void act() {}");
}

static void code_that_uses_openmp_is_understood(void **state) {
    assert_cuts(state, "unreachable",
                "#include <omp.h>\nint idle; int main() { return omp_get_thread_num(); }",
                "#include <omp.h>\nint main() { return omp_get_thread_num(); }");
}

static void a_cuda_call_keeps_the_place_for_its_result(void **state) {
    assert_cuts(state, "defaults",
                "int cuGet(int *); int get(int *); int n; int main() { cuGet(&n); get(&n); }",
                "int cuGet(int *); int get(int *); int n; int main() { cuGet(&n); get(0); }");
}

static void things_that_macros_declare_within_each_other_go_together(void **state) {
#define BOTH_WAYS "#define ONE int a(); int b();\n#define OTHER int b(); int a();\n"
    assert_cuts(state, "declarations-with-uses", BOTH_WAYS "ONE\nOTHER\nint main() { a(); b(); }",
                BOTH_WAYS "int main() {}");
}

static void a_macro_that_is_only_undefined_keeps_nothing(void **state) {
    assert_cuts(state, "unreachable",
                "template <class T> T all(T x) { return x; }\n"
                "#define INST(T) template T all(T);\n#undef INST\nint main() {}",
                "#undef INST\nint main() {}");
}

static void no_number_stands_for_a_texture(void **state) {
    static const char text[] = "typedef unsigned long long cudaTextureObject_t; cudaTextureObject_t make(); "
                               "void use(cudaTextureObject_t); int main() { use(make()); }";
    assert_cuts_in(state, PHASE_KERNEL, "defaults", text, text);
    assert_keeps(state, "fetched-numbers", text);
}

static void branches_that_no_unit_takes_go(void **state) {
    assert_cuts(state, "untaken-branches", "#if 2 > 1\nint a;\n#else\nint b;\n#endif\n", "int a;");
    assert_leaves(state, "untaken-branches", "#ifdef __NVCC__\nint a;\n#else\nint b;\n#endif\n");
}

static void the_architecture_settles_a_branch_only_if_there_is_one(void **state) {
    static const char *const targets[] = {"sm_90", "all"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const Program *plain = testing_program(
            "a.cu", "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\nint old;\n#endif\nint a;\n", NULL);
        Recipe recipe = recipe_copy(&plain->recipe);
        array_push(&recipe.steps.items[0].arguments,
                   argument_new(ARGUMENT_ARCHITECTURE, "-arch=", targets[i], false, NULL));
        const Program *program = program_apply(plain, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
        program = rewriting_exhaust(state, "untaken-branches", program);
        assert_int_equal(strstr(program_source(program, "a.cu")->text, "old") != NULL, i);
        recipe_free(&recipe);
        program_release(program);
        program_release(plain);
    }
}

static void what_is_never_instantiated_goes(void **state) {
    assert_cuts(state, "uninstantiated",
                OUTSIDE
                "template <int N> struct Box {"
                "  Box(int a) : Box(a, 0) {} Box(int, int b) { use(b); } Box(int, int, int c) { use(c); }"
                "  ~Box() { use(9); } void idle();"
                "  void fill() { if constexpr (N == 1) use(1); else if constexpr (N == 2) { use(2); }"
                "                else { use(3); } if constexpr (N > 5) use(5); if constexpr (N) use(6); } };"
                "template <int N> void Box<N>::idle() { if constexpr (N) use(7); }"
                "int main() { Box<2>(1).fill(); }",
                OUTSIDE "template <int N> struct Box { Box(int a) : Box(a, 0) {} Box(int, int b) { use(b); }"
                        "  ~Box() { use(9); } void fill() { { use(2); } if constexpr (N) use(6); } };"
                        "int main() { Box<2>(1).fill(); }");
    assert_leaves(state, "uninstantiated",
                  "#include <algorithm>\n"
                  "template <class T> struct Less { bool operator()(T a, T b) const {"
                  "  if constexpr (sizeof(T) == 4) return a < b; else return b < a; } };"
                  "int main() { return std::min(1, 2, Less<int>()) + std::min(1L, 2L, Less<long>()); }");
}

static void a_header_that_clang_brings_unasked_stays_for_nvcc(void **state) {
    assert_rewrites(state, "unused-includes",
                    "#include <list>\n#include <vector>\n__global__ void k() {} std::vector<int> rows;",
                    "#include <vector>\n__global__ void k() {} std::vector<int> rows;");
}

static void a_header_that_may_bring_the_integers_leaves_theirs(void **state) {
    Text filler = {0};
    for (int i = 0; i < 120; i++) {
        text_format(&filler, "int unused_%d; ", i);
    }
    static const char form[] = "%s\n__global__ void k(uint64_t *p) { *p = UINT64_MAX; } %s";
    char *text = string_format(form, "#include <list>\n#include <map>", text_string(&filler));
    char *expected = string_format(form, "#include <cstdint>", text_string(&filler));
    assert_rewrites(state, "unused-includes", text, expected);
    free(expected);
    free(text);
    text_free(&filler);
}

static void a_library_gives_way_to_the_headers_that_it_brought(void **state) {
    assert_rewrites(state, "unused-includes", "#include <ext/rope>\n#include <iosfwd>\nstd::ostream *out;",
                    "#include <iosfwd>\nstd::ostream *out;");
    assert_keeps(state, "unused-includes", "#include <ext/rope>\n__gnu_cxx::crope text; std::ostream *out;");
}

static void a_large_program_keeps_its_accessors(void **state) {
    Text filler = {0};
    for (int i = 0; i < 600; i++) {
        text_format(&filler, "int unused_%d; ", i);
    }
    static const char form[] = OUTSIDE "%s int n; int size() { return n; } int count() { %s }";
    char *text = string_format(form, text_string(&filler), "use(1); return 7;");
    char *expected = string_format(form, text_string(&filler), "return 0;");
    assert_cuts(state, "bodies", text, expected);
    assert_cuts(state, "bodies", "int n; int size() { return n; }", "int n; int size() { return 0; }");
    free(expected);
    free(text);
    text_free(&filler);
}

static void only_code_that_never_runs_loses_its_initializers(void **state) {
    const char *text = "int a{1}; void f(int n = 0) { int b = n; }";
    assert_cuts_in(state, PHASE_BUILD, "initializers", text, "int a; void f(int n) { int b; }");
    assert_leaves(state, "initializers", text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_nothing_refers_to_goes_with_its_users),
        cmocka_unit_test(a_macro_is_not_kept_by_another_units_use),
        cmocka_unit_test(an_alias_template_goes_or_stays_whole),
        cmocka_unit_test(what_one_use_of_a_macro_declares_stays_as_one),
        cmocka_unit_test(a_macro_whose_name_is_pasted_stays_with_what_it_uses),
        cmocka_unit_test(a_friend_stays_with_the_function_that_it_lets_in),
        cmocka_unit_test(operators_that_may_be_called_unseen_go_in_a_pass_of_their_own),
        cmocka_unit_test(an_unused_variable_takes_no_effect_with_it),
        cmocka_unit_test(a_global_that_runs_before_main_stays),
        cmocka_unit_test(a_dependent_name_keeps_members_of_needed_classes_only),
        cmocka_unit_test(an_overload_goes_with_the_class_that_it_takes),
        cmocka_unit_test(a_call_that_is_never_instantiated_keeps_one_callee),
        cmocka_unit_test(a_using_declaration_stays_while_a_name_goes_through_it),
        cmocka_unit_test(a_templates_variable_runs_only_where_it_is_used),
        cmocka_unit_test(a_variables_specialization_keeps_its_template),
        cmocka_unit_test(a_member_template_goes_with_both_its_headers),
        cmocka_unit_test(what_has_very_many_dead_users_goes_too),
        cmocka_unit_test(an_emptied_body_still_returns_a_value),
        cmocka_unit_test(code_that_uses_openmp_is_understood),
        cmocka_unit_test(a_cuda_call_keeps_the_place_for_its_result),
        cmocka_unit_test(things_that_macros_declare_within_each_other_go_together),
        cmocka_unit_test(a_macro_that_is_only_undefined_keeps_nothing),
        cmocka_unit_test(no_number_stands_for_a_texture),
        cmocka_unit_test(branches_that_no_unit_takes_go),
        cmocka_unit_test(the_architecture_settles_a_branch_only_if_there_is_one),
        cmocka_unit_test(what_is_never_instantiated_goes),
        cmocka_unit_test(a_header_that_clang_brings_unasked_stays_for_nvcc),
        cmocka_unit_test(a_header_that_may_bring_the_integers_leaves_theirs),
        cmocka_unit_test(a_library_gives_way_to_the_headers_that_it_brought),
        cmocka_unit_test(a_large_program_keeps_its_accessors),
        cmocka_unit_test(only_code_that_never_runs_loses_its_initializers),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
