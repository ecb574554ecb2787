/* The first cut for a build error, and the text that stays as its cause. */
#include "analysis/guard/build_cause.h"
#include "support/analyzing.h"
#include "support/proposing.h"

/* Takes over the Program. */
static void assert_first_cut(void **state, const Program *program, const Failure *failure, const char *path,
                             const char *expected) {
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    const Program *cut = proposing_pick(
        "diagnosed-slice", (PassInput){.program = program, .analysis = analysis, .failure = failure}, 0);
    assert_non_null(cut);
    assert_tokens_equal(program_source(cut, path), expected);
    assert_null(program_source(cut, "idle.cpp"));
    program_release(cut);
    analysis_delete(analysis);
}

static const char sizes[] = "int idle() { return 1; }\n"
                            "int helper(int n) { return n + idle(); }\n"
                            "template <int N, int Unused> void check(int n) {\n"
                            "    int before = helper(n);\n"
                            "    constexpr int twice = 2 * N;\n"
                            "    auto each = [&] {\n"
                            "        helper(before);\n"
                            "        static_assert(twice < 100);\n"
                            "    };\n"
                            "    each();\n"
                            "}\n"
                            "void run(int n) {\n"
                            "    const int tile = 64, other = 1;\n"
                            "    int count = helper(n);\n"
                            "    check<tile, other>(count);\n"
                            "}\n"
                            "int main() { run(1); }\n";

static Frame chain[] = {{"check", "a.cpp", 8, NULL}, {NULL, "a.cpp", 15, NULL}};
static const Failure too_large = {
    .error = "build-error", .step = "a.cpp.o", .guard = GUARD_CAUSE, .stack = {chain, COUNT_OF(chain), 0}};

static void only_the_chain_and_what_it_names_stay(void **state) {
    assert_first_cut(state, testing_program("a.cpp", sizes, NULL), &too_large, "a.cpp",
                     "template <int N, int Unused> void check(int n) { constexpr int twice = 2 * N;"
                     "    auto each = [&] { static_assert(twice < 100); }; }"
                     "void run(int n) { const int tile = 64, other = 1; check<tile, other>(0); }"
                     "int main() {}");
}

static void the_cause_reaches_through_template_arguments(void **state) {
    static const struct {
        const char *text;
        bool is_cause;
    } parts[] = {{"twice < 100", true}, {"2 * N", true},      {"int N", true},     {"64", true},
                 {"int Unused", false}, {"other = 1", false}, {"before = ", false}};
    const Program *program = testing_program("a.cpp", sizes, NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        uint32_t start = (uint32_t)(strstr(sizes, parts[i].text) - sizes);
        Span span = {start, start + (uint32_t)strlen(parts[i].text)};
        assert_int_equal(analysis_is_guarded(analysis, &too_large, program_source(program, "a.cpp"), span),
                         parts[i].is_cause);
    }
    analysis_delete(analysis);
    program_release(program);
}

static void a_long_chain_becomes_a_request_for_its_innermost_template(void **state) {
    static Frame frames[] = {
        {"ns::Box::get", "a.cpp", 2, NULL}, {"pass", "a.cpp", 4, NULL}, {NULL, "a.cpp", 5, NULL}};
    static char *const lists[] = {"T=Key *, N=3, F=lambda []()->void",
                                  "F = run()::<lambda()>; T = Key*; int N = 3"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        Failure failure = {.error = "build-error",
                           .step = "a.cpp.o",
                           .guard = GUARD_CAUSE,
                           .stack = {frames, COUNT_OF(frames), 0},
                           .template_arguments = lists[i]};
        assert_first_cut(
            state,
            testing_program("a.cpp",
                            "struct Key {}; namespace ns { template <class T, int N> struct Box {\n"
                            "    template <class F> void get(F) { int n = T(); }\n"
                            "}; } struct Other {}; ns::Box<Key *, 3> *make();\n"
                            "template <class B, class F> void pass(B *box, F f) { box->get(f); }\n"
                            "void run() { pass(make(), [] {}); }\n",
                            NULL),
            &failure, "a.cpp",
            "struct Key {}; namespace ns { template <class T, int N> struct Box {"
            "    template <class F> void get(F) { int n = T(); } }; }"
            "auto instance = &ns::Box<Key *, 3>::get<int>;");
    }
}

static void a_named_kernel_stays_whole_with_one_launch(void **state) {
    static const Failure failure = {.error = "build-error", .step = "a.cu.o", .kernel = "tile"};
    assert_first_cut(
        state,
        testing_program("a.cu",
                        "__device__ int at() { return threadIdx.x; }\n"
                        "template <int N> __global__ void tile(int *p) { p[at()] = N; }\n"
                        "__global__ void other() {}\n"
                        "template <int N> void launch(int *p) { other<<<1, 1>>>(); tile<N><<<4, 8>>>(p); }\n"
                        "void run(int *p) { int *q = p + 1; launch<3>(q); }\n"
                        "void all() { run(0); }\n",
                        NULL),
        &failure, "a.cu",
        "__device__ int at() { return threadIdx.x; }"
        "template <int N> __global__ void tile(int *p) { p[at()] = N; }"
        "template <int N> void launch(int *p) { tile<N><<<1, 1>>>(0); }"
        "void run(int *p) { launch<3>(0); }");
}

static void a_kernel_with_too_much_shared_data_only_touches_it(void **state) {
    static const Failure failure = {
        .error = "build-error", .step = "a.cu.o", .kernel = "tile", .message = "uses too much shared data"};
    assert_first_cut(state,
                     testing_program("a.cu",
                                     "__global__ void tile(int *p) { constexpr int n = 9000; int i = *p;\n"
                                     "    __shared__ int a[n], b[n]; a[i] = b[i]; *p = a[0]; }\n",
                                     NULL),
                     &failure, "a.cu",
                     "__global__ void tile(int *p) { constexpr int n = 9000; __shared__ int a[n], b[n];"
                     "    *(volatile char *)&a = 0; *(volatile char *)&b = 0; }");
}

static void a_missing_name_keeps_a_way_from_main_and_its_definition(void **state) {
    static const Failure failure = {
        .error = "build-error", .step = "app", .message = "Undefined reference to '_Z3sumi' in 'a.o'"};
    assert_first_cut(
        state,
        testing_program("a.cpp",
                        "int sum(int); void idle(); int sum(long) { idle(); return 2; }\n"
                        "void step() { idle(); sum(1); }\n"
                        "int main() { idle(); step(); }\n",
                        "idle.cpp", "void idle() {}", NULL),
        &failure, "a.cpp",
        "int sum(int); int sum(long) { return 0; } void step() { sum(1); } int main() { step(); }");
}

static void a_missing_name_keeps_its_linkage_and_parameters(void **state) {
    static const Failure failure = {.error = "build-error",
                                    .step = "app",
                                    .guard = GUARD_CAUSE,
                                    .message = "undefined reference to `sum(int)'"};
    static const char text[] = "extern \"C\" {\nint sum(int n) { return n; }\n}\n";
    static const struct {
        const char *text;
        bool alters;
    } cuts[] = {{"extern \"C\" {", true}, {"int n", true}, {"return n;", false}};
    const Program *program =
        testing_program("a.cpp", text, "b.cpp", "int sum(int); int main() { sum(1); }", NULL);
    Analysis *analysis = analysis_new(analyzing_analyzer(state), program);
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        uint32_t start = (uint32_t)(strstr(text, cuts[i].text) - text);
        Edit edit = {.kind = EDIT_REPLACE, .span = {start, start + (uint32_t)strlen(cuts[i].text)}};
        assert_int_equal(cause_is_altered(analysis, &failure, program_source(program, "a.cpp"), &edit),
                         cuts[i].alters);
    }
    analysis_delete(analysis);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_chain_and_what_it_names_stay),
        cmocka_unit_test(the_cause_reaches_through_template_arguments),
        cmocka_unit_test(a_long_chain_becomes_a_request_for_its_innermost_template),
        cmocka_unit_test(a_named_kernel_stays_whole_with_one_launch),
        cmocka_unit_test(a_kernel_with_too_much_shared_data_only_touches_it),
        cmocka_unit_test(a_missing_name_keeps_its_linkage_and_parameters),
        cmocka_unit_test(a_missing_name_keeps_a_way_from_main_and_its_definition),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
