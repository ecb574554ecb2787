/* Tests of GoogleTest, Catch2 and doctest become plain programs, which compile without any of them. */
#include "support/rewriting.h"

#include "base/pattern.h"
#include "program/plain_assertion.h"

#define GOOGLE "#include <gtest/gtest.h>\n"
#define CATCH "#include <catch2/catch_test_macros.hpp>\n"
#define DOCTEST "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include \"doctest.h\"\n"

/* The line with this mark is where the failure lies. */
#define HERE "/*here*/"

static Frames frames_at_mark(const Program *program) {
    Frames frames = {0};
    array_each (source, &program->sources) {
        const char *mark = strstr((*source)->text, HERE);
        if (mark) {
            array_push(&frames, (Frame){.file = string_copy((*source)->path),
                                        .line = source_line_at(*source, (uint32_t)(mark - (*source)->text))});
        }
    }
    return frames;
}

static Failure call_failure(const Program *program) {
    return (Failure){
        .error = string_copy("cudaErrorInvalidValue"), .phase = PHASE_HOST, .stack = frames_at_mark(program)};
}

static Failure assertion_failure(const Program *program, const char *values) {
    return (Failure){.error = string_copy("wrong-result"),
                     .reason = string_copy(ASSERTION_REASON),
                     .phase = PHASE_HOST,
                     .reported = frames_at_mark(program),
                     .values = strings_split(values, ";")};
}

/* Takes the Program and the Failure. */
static const Program *pick(const Program *program, Failure failure, size_t index) {
    const Program *picked =
        proposing_pick("test-framework", (PassInput){.program = program, .failure = &failure}, index);
    failure_free(&failure);
    assert_non_null(picked);
    return picked;
}

/* Takes the Program, whose first file must be the expected one but for its standard headers. */
static void assert_becomes(void **state, const Program *program, const char *expected) {
    analysis_delete(rewriting_analyse(state, program));
    char *text = pattern_replace("^#include <\\w+>$", program->sources.items[0]->text, "");
    const Source *source = source_new("a.cpp", SOURCE_CODE, text, strlen(text));
    assert_tokens_equal(source, expected);
    source_release(source);
    free(text);
    program_release(program);
}

static void assert_call_gives(void **state, const char *text, size_t index, const char *expected) {
    const Program *program = testing_program("a.cpp", text, NULL);
    assert_becomes(state, pick(program, call_failure(program), index), expected);
}

static void assert_assertion_gives(void **state, const char *text, const char *values, const char *expected) {
    const Program *program = testing_program("a.cpp", text, NULL);
    assert_becomes(state, pick(program, assertion_failure(program, values), 0), expected);
}

static const Program *run_with(const Program *program, const char *run) {
    Recipe recipe = recipe_copy(&program->recipe);
    string_set(&recipe.run, string_copy(run));
    array_push(&array_last(&recipe.steps)->arguments,
               argument_new(ARGUMENT_LIBRARY, "-l", "gtest_main", false, NULL));
    array_push(&array_last(&recipe.steps)->arguments, argument_input("/usr/lib/libgtest.a"));
    const Program *changed = program_apply(program, &(Edit){.kind = EDIT_SET_RECIPE, .recipe = &recipe}, 1);
    recipe_free(&recipe);
    program_release(program);
    return changed;
}

static void the_failing_test_becomes_main_and_keeps_the_calls_of_its_checks(void **state) {
    assert_call_gives(
        state,
        GOOGLE "using ::testing::Eq;\nint f(int);\n"
               "TEST(A, Other) { f(0); }\n"
               "TEST(A, Bad) {\n"
               "  SCOPED_TRACE(\"x\"); int n = 2; ASSERT_EQ(f(1), n) << \"n \" << n; EXPECT_LT(n, 3);\n"
               "  if (n) EXPECT_NE(f(2), f(3)); else FAIL() << n;\n"
               "  EXPECT_THROW({ EXPECT_TRUE(f(4)); }, int);\n"
               "  ASSERT_EQ(f(5), 0);" HERE "\n}\n",
        0,
        "int f(int); int main() { int n = 2; f(1); if (n) f(2), f(3); else (void)0;"
        "try { { f(4); }; } catch (...) {} if (!(f(5) == 0)) { exit(1); } }");
}

static void a_fixture_is_set_up_and_torn_down_by_main(void **state) {
    assert_call_gives(state,
                      GOOGLE "namespace n { class Base : public ::testing::Test {\n"
                             "  void SetUp() override { Test::SetUp(); size = 1; }\n"
                             " protected: static void SetUpTestSuite() {} ~Base() override {} int size; };\n"
                             "class F : public Base { protected: void TearDown() final {} };\n"
                             "TEST_F(F, Grows) { size++; " HERE " } }\n",
                      0,
                      "namespace n { struct Base { void SetUp() { size = 1; } static void SetUpTestSuite() {}"
                      "~Base() {} int size; }; struct F : public Base { void TearDown() {} };"
                      "struct F_Grows : F { void run() { size++; } }; }"
                      "int main() { using namespace n; F_Grows::SetUpTestSuite(); F_Grows test{};"
                      "test.SetUp(); test.run(); test.TearDown(); }");
}

static void the_filter_picks_a_value_and_leaves_with_the_libraries(void **state) {
    const Program *program = run_with(
        testing_program(
            "a.cpp",
            GOOGLE
            "struct F : testing::TestWithParam<std::tuple<int, bool>> {};\n"
            "TEST_P(F, Reads) { auto both = GetParam(); }\n"
            "INSTANTIATE_TEST_SUITE_P(Few, F, testing::Values(std::make_tuple(0, true)));\n"
            "INSTANTIATE_TEST_SUITE_P(All, F, testing::Combine(testing::Range(3, 5), testing::Bool()));\n",
            "b.cpp", GOOGLE "TEST(Other, Unit) {}\n", "main.cpp",
            GOOGLE "int main() { return RUN_ALL_TESTS(); }\n", "lib/src/gtest-all.cpp", "", NULL),
        "./app --gtest_filter=All/F.Reads/2");
    program = pick(program, call_failure(program), 0);
    assert_string_equal(program->recipe.run, "./app");
    assert_int_equal(program->sources.count, 1);
    assert_int_equal(array_last(&program->recipe.steps)->arguments.count, 1);
    assert_becomes(state, program,
                   "struct F { static inline std::tuple<int, bool> param = std::make_tuple(4, false); };"
                   "struct F_Reads : F { void run() { auto both = param; } };"
                   "int main() { F_Reads test{}; test.run(); }");
}

static void a_value_that_the_fixture_cannot_see_is_set_by_main(void **state) {
    static const char text[] =
        GOOGLE "struct Shape { int rows, columns; };\nusing F = testing::TestWithParam<Shape>;\n"
               "TEST_P(F, Reads) { int rows = GetParam().rows; " HERE " }\n"
               "const int wide = 9; const Shape shapes[] = {{1, 1}, {2, wide}};\n"
               "INSTANTIATE_TEST_SUITE_P(, F, testing::ValuesIn(shapes));\n";
    assert_call_gives(state, text, 1,
                      "struct Shape { int rows, columns; }; struct F { static inline Shape param; };"
                      "struct F_Reads : F { void run() { int rows = param.rows; } };"
                      "const int wide = 9; const Shape shapes[] = {{1, 1}, {2, wide}};"
                      "int main() { F_Reads::param = {2, wide}; F_Reads test{}; test.run(); }");
}

static void the_body_of_a_test_hides_no_method_of_its_fixture(void **state) {
    assert_call_gives(
        state, CATCH "struct F { void run() {} };\nTEST_CASE_METHOD(F, \"goes\") { run(); " HERE " }\n", 0,
        "struct F { void run() {} }; struct test_goes : F { void run_test_body() { run(); } };"
        "int main() { test_goes test{}; test.run_test_body(); }");
}

static void the_class_of_a_test_goes_once_it_is_empty(void **state) {
    static const char overloaded[] = "struct A {}; struct B : A {}; void f(A); void f(B);";
    (void)state;
    assert_pass_leaves("empty-heirs", "struct F {}; struct T : F {}; int main() { T::set_up(); T test{}; }",
                       "struct F {}; int main() { F::set_up(); F test{}; }");
    assert_pass_leaves("empty-heirs", overloaded, overloaded);
}

static void what_only_serves_the_framework_goes_with_it(void **state) {
    assert_call_gives(state,
                      GOOGLE "std::string name(const testing::TestParamInfo<int> &info) { return \"x\"; }\n"
                             "MATCHER_P(Divides, n, \"\") { return n % arg == 0; }\n"
                             "class Quiet : public ::testing::EmptyTestEventListener {};\nint f();\n"
                             "TEST(A, B) { testing::internal::CaptureStdout();\n"
                             "  for (int i = 0; i < 2; i++) EXPECT_THAT(f(), testing::AnyOf(1, 2)); " HERE
                             " }\n",
                      0, "int f(); int main() { for (int i = 0; i < 2; i++) f(); }");
}

static void each_type_is_tried_alone(void **state) {
    assert_call_gives(
        state,
        GOOGLE "template <class T> class F : public testing::Test {};\n"
               "typedef ::testing::Types<int, F<int>> Kinds;\nTYPED_TEST_SUITE(F, Kinds);\n"
               "TYPED_TEST(F, Makes) { TypeParam made; " HERE " }\n",
        1,
        "template <class T> struct F {};"
        "template <class TypeParam> struct F_Makes : F<TypeParam> { void run() { TypeParam made; } };"
        "int main() { F_Makes<F<int>> test{}; test.run(); }");
    assert_call_gives(state, DOCTEST "TEST_CASE_TEMPLATE(\"makes\", T, int, char) { T made; " HERE " }\n", 1,
                      "template <class T> void test_makes() { T made; } int main() { test_makes<char>(); }");
}

static void only_the_section_and_the_value_that_fail_stay(void **state) {
    static const char text[] =
        CATCH "void f(int);\nTEST_CASE(\"sizes\", \"[tag]\") {\n"
              "  int n = GENERATE(1, range(5, 7)); CAPTURE(n);\n"
              "  SECTION(\"a\") { f(0); }\n"
              "  SECTION(\"b\") {\n SECTION(\"c\") { f(1); }\n SECTION(\"d\") { f(n); " HERE " }\n}\n}\n";
    assert_call_gives(state, text, 2, "void f(int); int main() { int n = 6; { { f(n); } } }");
    assert_call_gives(
        state, text, 3,
        "void f(int); int main() { for (int n : {1, 5, 6}) { { f(0); } { { f(1); } { f(n); } } } }");
}

static void what_main_and_earlier_tests_prepare_is_tried_too(void **state) {
    static const char text[] =
        DOCTEST "int ready;\nTEST_CASE(\"first\") { ready++; }\n"
                "TEST_CASE(\"second\") { ready--; " HERE " }\nTEST_CASE(\"third\") {}\n"
                "int main() { doctest::Context context; context.setOption(\"x\", 1);\n"
                "  ready = 1; int failed = context.run(); return failed; }\n";
    assert_call_gives(
        state, text, 1,
        "int ready; void test_second() { ready--; }"
        "int main() { ready = 1; void run_tests(); run_tests(); } void run_tests() { test_second(); }");
    assert_call_gives(state, text, 2,
                      "int ready; void test_first() { ready++; } void test_second() { ready--; }"
                      "int main() { test_first(); test_second(); }");
}

static void a_failed_assertion_compares_and_prints_the_same_two_things(void **state) {
    assert_assertion_gives(
        state, GOOGLE "int f();\nTEST(A, B) {\nASSERT_EQ(f(), 1);\nEXPECT_LT(f(), 1 + 1) << 3;" HERE "\n}\n",
        "left=5;right=2",
        "int f(); int main() { f(); const auto &left = f(); if (!(left < (1 + 1))) {"
        "printf(\"check failed: %.9g vs %.9g\\n\", (double)left, (double)(1 + 1)); exit(1); } }");
    assert_assertion_gives(
        state, CATCH "TEST_CASE(\"x\") { float y = 1; CHECK(y == Catch::Approx(2).margin(0.5)); " HERE " }\n",
        "left=1;right=2",
        "int main() { float y = 1;"
        "if (!(fabs((double)y - 2) <= fmax(0.5, 100 * FLT_EPSILON * fabs(2)))) {"
        "printf(\"check failed: %.9g vs %.9g\\n\", (double)y, (double)2); exit(1); } }");
    assert_assertion_gives(
        state,
        GOOGLE "#define EXPECT_ZERO(x) EXPECT_FALSE(x)\nTEST(A, B) { EXPECT_ZERO(1) << 2; " HERE " }\n", "",
        "#define EXPECT_ZERO(x) do { if ((x)) { printf(\"check failed\\n\"); exit(1); } } while (0)\n"
        "int main() { EXPECT_ZERO(1); }");
}

static void a_test_that_a_macro_writes_is_spelt_out_first(void **state) {
    (void)state;
    const Program *program = testing_program(
        "a.cpp",
        GOOGLE "#define SIZE_TEST(n) TEST(Size, Of##n) { f(n); }\nSIZE_TEST(1)\nSIZE_TEST(2) " HERE "\n",
        NULL);
    program = pick(program, call_failure(program), 0);
    assert_tokens_equal(program->sources.items[0],
                        GOOGLE "#define SIZE_TEST(n) TEST(Size, Of##n) { f(n); }\nTEST(Size, Of2) { f(2); }");
    program_release(program);
}

static void a_check_without_a_plain_form_keeps_its_framework(void **state) {
    (void)state;
    const Program *program = testing_program(
        "a.cpp", GOOGLE "TEST(A, B) {}\nTEST(A, C) { EXPECT_THAT(1, AnyOf(2, 3)); " HERE " }\n", NULL);
    program = pick(program, assertion_failure(program, "left=1"), 0);
    assert_tokens_equal(program->sources.items[0], GOOGLE "TEST(A, C) { EXPECT_THAT(1, AnyOf(2, 3)); }");
    program_release(program);
}

/* Half-reduced text has open brackets and missing arguments. */
static void broken_text_is_survived(void **state) {
    (void)state;
    static const char *const headers[] = {GOOGLE, CATCH, DOCTEST};
    Strings words = strings_split(
        "TEST(A,B){ TEST_P(F,B){ TYPED_TEST(F,B){ TEST_CASE(\"x\"){ TEST_CASE_TEMPLATE( TEST_F( } } ( ) ) , "
        "; ; { "
        "EXPECT_EQ( CHECK( CHECK_THAT( EXPECT_THROW( == Approx( << SECTION(\"s\"){ GENERATE( = class F : "
        "testing:: TestWithParam< > using typedef namespace int_main(){ INSTANTIATE_TEST_SUITE_P(P,F, "
        "TYPED_TEST_SUITE(F, Types< Values( Combine( Range( GetParam( f(1) \n#define \n " HERE,
        " ");
    for (uint64_t seed = 1; seed <= 400; seed++) {
        uint64_t random = seed;
        Text text = {0};
        text_add(&text, headers[seed % COUNT_OF(headers)]);
        for (uint32_t left = testing_random(&random, 40); left > 0; left--) {
            const char *word = words.items[testing_random(&random, (uint32_t)words.count)];
            text_format(&text, "%s ", string_equal(word, "int_main(){") ? "int main(){" : word);
        }
        const Program *program = testing_program("a.cpp", text.bytes, NULL);
        Failure failure = seed % 2 ? call_failure(program) : assertion_failure(program, "left=1;right=2");
        Proposals proposals = {0};
        proposing_pass("test-framework")
            ->propose(&(PassInput){.program = program, .failure = &failure}, &proposals);
        array_each (proposal, &proposals.list) {
            const Program *result = program_apply(program, proposal->edits.items, proposal->edits.count);
            assert_non_null(result);
            program_release(result);
        }
        proposals_free(&proposals);
        failure_free(&failure);
        program_release(program);
        text_free(&text);
    }
    strings_free(&words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_failing_test_becomes_main_and_keeps_the_calls_of_its_checks),
        cmocka_unit_test(a_fixture_is_set_up_and_torn_down_by_main),
        cmocka_unit_test(the_filter_picks_a_value_and_leaves_with_the_libraries),
        cmocka_unit_test(a_value_that_the_fixture_cannot_see_is_set_by_main),
        cmocka_unit_test(the_body_of_a_test_hides_no_method_of_its_fixture),
        cmocka_unit_test(the_class_of_a_test_goes_once_it_is_empty),
        cmocka_unit_test(what_only_serves_the_framework_goes_with_it),
        cmocka_unit_test(each_type_is_tried_alone),
        cmocka_unit_test(only_the_section_and_the_value_that_fail_stay),
        cmocka_unit_test(what_main_and_earlier_tests_prepare_is_tried_too),
        cmocka_unit_test(a_failed_assertion_compares_and_prints_the_same_two_things),
        cmocka_unit_test(a_test_that_a_macro_writes_is_spelt_out_first),
        cmocka_unit_test(a_check_without_a_plain_form_keeps_its_framework),
        cmocka_unit_test(broken_text_is_survived),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
