#include "passes/frameworks/frameworks.h"

#include "base/pattern.h"

static const TestMacro google_tests[] = {
    {"TEST", .suite = 1, .title = 2},
    {"TEST_F", 1, 1, 2, .repetition = REPEATED_NEVER},
    {"TEST_P", 1, 1, 2, .repetition = REPEATED_FOR_VALUES},
    {"TYPED_TEST TYPED_TEST_P", 1, 1, 2, REPEATED_FOR_SUITE_TYPES, .type_parameter = "TypeParam"},
    {0},
};

static const Registration google_registrations[] = {
    {"INSTANTIATE_TEST_SUITE_P INSTANTIATE_TEST_CASE_P INSTANTIATE_TYPED_TEST_SUITE_P "
     "INSTANTIATE_TYPED_TEST_CASE_P",
     2, 3},
    {"TYPED_TEST_SUITE TYPED_TEST_CASE", 1, 2},
    {"TYPED_TEST_SUITE_P TYPED_TEST_CASE_P REGISTER_TYPED_TEST_SUITE_P REGISTER_TYPED_TEST_CASE_P "
     "ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST FRIEND_TEST",
     0, 0},
    {0},
};

static const Replacement google_replacements[] = {
    {"SCOPED_TRACE SUCCEED RecordProperty FLAG_SET ::SetUp ::TearDown ::InitGoogleTest", "", false},
    {"SKIP", "exit(0)", false},
    {"HasFailure HasFatalFailure HasNonfatalFailure AssertionFailure ::IsSkipped", "false", false},
    {"AssertionSuccess", "true", false},
    {"AssertionResult", "bool", true},
    {"AddGlobalTestEnvironment", "($1)->SetUp()", false},
    {"::TempDir", "std::string(\"./\")", false},
    {"::tuple", "std::tuple", true},
    {"::make_tuple", "std::make_tuple", true},
    {"::get", "std::get", true},
    {0},
};

static const TestMacro catch_tests[] = {
    {"TEST_CASE SCENARIO", .title = 1},
    {"TEST_CASE_METHOD SCENARIO_METHOD TEST_CASE_PERSISTENT_FIXTURE", .fixture = 1, .title = 2},
    {"TEMPLATE_TEST_CASE TEMPLATE_LIST_TEST_CASE", 0, 0, 1, REPEATED_FOR_OWN_TYPES, 3, "TestType"},
    {"TEMPLATE_TEST_CASE_METHOD TEMPLATE_LIST_TEST_CASE_METHOD", 0, 1, 2, REPEATED_FOR_OWN_TYPES, 4,
     "TestType"},
    {"TEMPLATE_TEST_CASE_SIG TEMPLATE_PRODUCT_TEST_CASE TEMPLATE_PRODUCT_TEST_CASE_SIG", .title = 1,
     .repetition = REPEATED_UNKNOWN},
    {"TEMPLATE_TEST_CASE_METHOD_SIG TEMPLATE_PRODUCT_TEST_CASE_METHOD", .title = 2,
     .repetition = REPEATED_UNKNOWN},
    {0},
};

static const Registration catch_registrations[] = {
    {"METHOD_AS_TEST_CASE REGISTER_TEST_CASE REGISTER_LISTENER REGISTER_ENUM REGISTER_TAG_ALIAS", 0, 0},
    {0},
};

static const Replacement catch_replacements[] = {
    {"INFO UNSCOPED_INFO CAPTURE WARN SUCCEED STATIC_REQUIRE_FALSE STATIC_CHECK_FALSE", "", false},
    {"STATIC_REQUIRE STATIC_CHECK", "static_assert", true},
    {"CHECKED_IF", "if", true},
    {"SKIP", "exit(0)", false},
    {0},
};

static const TestMacro doctest_tests[] = {
    {"TEST_CASE SCENARIO", .title = 1},
    {"TEST_CASE_FIXTURE", .fixture = 1, .title = 2},
    {"TEST_CASE_TEMPLATE SCENARIO_TEMPLATE", 0, 0, 1, REPEATED_FOR_OWN_TYPES, .types = 3},
    {"TEST_CASE_TEMPLATE_DEFINE", .title = 1, .repetition = REPEATED_UNKNOWN},
    {0},
};

static const Registration doctest_registrations[] = {
    {"TEST_SUITE_BEGIN TEST_SUITE_END TYPE_TO_STRING TYPE_TO_STRING_AS TEST_CASE_TEMPLATE_INVOKE "
     "TEST_CASE_TEMPLATE_APPLY",
     0, 0},
    {0},
};

static const Replacement doctest_replacements[] = {{"INFO CAPTURE MESSAGE", "", false}, {0}};

static const Framework frameworks[] = {
    {.headers = "(^|/)(gtest|gmock|gtest/gtest-[\\w-]+|gmock/gmock-[\\w-]+)\\.h$",
     .files = "(^|/)(g(test|mock)/(internal/.*|g(test|mock)[\\w-]*\\.h)|g(test|mock)(-[a-z-]+)?\\.(h|cc|cpp)|"
              "src/g(test|mock)_main\\.cc)$",
     .arguments = "^(lib)?g(test|mock)(_main)?d?(\\.a|\\.so[.\\d]*)?$|^G(TEST|MOCK)_",
     .space = "testing",
     .prefix = "GTEST_",
     .tests = google_tests,
     .registrations = google_registrations,
     .replacements = google_replacements,
     .checks = "EXPECT ASSERT",
     .fatal_checks = "ASSERT FAIL",
     .failures = "FAIL ADD_FAILURE",
     .others = "MATCHER MATCHER_P MATCHER_P2 MATCHER_P3 ACTION ACTION_P MOCK_METHOD EXPECT_CALL ON_CALL FLAG",
     .sections = "",
     .generators = "",
     .groups = "",
     .bases = "Test TestWithParam WithParamInterface Environment",
     .has_set_up = true,
     .runs_tests = "RUN_ALL_TESTS"},
    {.headers = "(^|/)(catch2/.*|catch|catch_amalgamated)\\.hpp$",
     .files = "(^|/)(catch2/(.*/)?catch_\\w+|catch|catch_amalgamated)\\.[ch]pp$|/src/catch_with_main\\.cpp$",
     .arguments = "^(lib)?Catch2(Main|WithMain)?d?(\\.a|\\.so[.\\d]*)?$|^CATCH_",
     .space = "Catch",
     .prefix = "CATCH_",
     .tests = catch_tests,
     .registrations = catch_registrations,
     .replacements = catch_replacements,
     .checks = "CHECK REQUIRE",
     .fatal_checks = "REQUIRE FAIL",
     .failures = "FAIL FAIL_CHECK",
     .others = "BENCHMARK BENCHMARK_ADVANCED TRANSLATE_EXCEPTION",
     .sections = "SECTION DYNAMIC_SECTION GIVEN AND_GIVEN WHEN AND_WHEN THEN AND_THEN",
     .generators = "GENERATE GENERATE_COPY GENERATE_REF",
     .groups = "",
     .bases = "",
     .tolerance = "!(fabs((double)$1 - $2) <= fmax($4, $3 * fabs($2)))",
     .runs_tests = "run"},
    {.headers = "(^|/)doctest(_fwd)?\\.h$",
     .files = "(^|/)doctest(_fwd)?\\.(h|cpp)$",
     .arguments = "^(lib)?doctest(_with_main)?(\\.a)?$|^DOCTEST_",
     .space = "doctest",
     .prefix = "DOCTEST_",
     .tests = doctest_tests,
     .registrations = doctest_registrations,
     .replacements = doctest_replacements,
     .checks = "CHECK REQUIRE WARN",
     .fatal_checks = "REQUIRE FAIL",
     .failures = "FAIL FAIL_CHECK",
     .others = "REGISTER_EXCEPTION_TRANSLATOR REGISTER_REPORTER REGISTER_LISTENER",
     .sections = "SUBCASE GIVEN WHEN AND_WHEN THEN AND_THEN",
     .generators = "",
     .groups = "TEST_SUITE",
     .bases = "",
     .tolerance = "!(fabs((double)$1 - $2) < $3 * (1 + fmax(fabs($1), fabs($2))))",
     .runs_tests = "run"},
};

bool framework_is_included_by(const Framework *framework, const Source *source, const Include *include) {
    char *name = source_slice(source, include->name);
    bool is_included = pattern_search(framework->headers, name, NULL);
    free(name);
    return is_included;
}

const Framework *framework_of(const Program *program) {
    array_each (source, &program->sources) {
        for (size_t i = 0; (*source)->kind == SOURCE_CODE && i < COUNT_OF(frameworks); i++) {
            array_each (include, includes_of(*source)) {
                if (framework_is_included_by(&frameworks[i], *source, include)) {
                    return &frameworks[i];
                }
            }
        }
    }
    return NULL;
}

#define NOT_NEAR "!(fabs((double)$1 - $2) <= $3)"
#define NOT_WITHIN(share) "!(fabs((double)$1 - $2) <= " share " * fabs($2))"

const Check framework_checks[] = {
    {". _MESSAGE", CHECK_EXPRESSION, 1, "!$1"},
    {"_TRUE _UNARY", CHECK_OPERANDS, 1, "!$1"},
    {"_FALSE _UNARY_FALSE _FALSE_MESSAGE", CHECK_OPERANDS, 1, "$1"},
    {"_EQ", CHECK_OPERANDS, 2, "!($1 == $2)"},
    {"_NE", CHECK_OPERANDS, 2, "!($1 != $2)"},
    {"_LT", CHECK_OPERANDS, 2, "!($1 < $2)"},
    {"_LE", CHECK_OPERANDS, 2, "!($1 <= $2)"},
    {"_GT", CHECK_OPERANDS, 2, "!($1 > $2)"},
    {"_GE", CHECK_OPERANDS, 2, "!($1 >= $2)"},
    {"_NEAR", CHECK_OPERANDS, 3, NOT_NEAR},
    {"_FLOAT_EQ", CHECK_OPERANDS, 2, NOT_WITHIN("4 * FLT_EPSILON")},
    {"_DOUBLE_EQ", CHECK_OPERANDS, 2, NOT_WITHIN("4 * DBL_EPSILON")},
    {"_STREQ", CHECK_OPERANDS, 2, "strcmp($1, $2) != 0"},
    {"_STRNE", CHECK_OPERANDS, 2, "strcmp($1, $2) == 0"},
    {"_STRCASEEQ", CHECK_OPERANDS, 2, "strcasecmp($1, $2) != 0"},
    {"_STRCASENE", CHECK_OPERANDS, 2, "strcasecmp($1, $2) == 0"},
    {"_PRED1", CHECK_OPERANDS, 2, "!$1($2)"},
    {"_PRED2", CHECK_OPERANDS, 3, "!$1($2, $3)"},
    {"_PRED3", CHECK_OPERANDS, 4, "!$1($2, $3, $4)"},
    {"_PRED_FORMAT1 _PRED_FORMAT2 _PRED_FORMAT3 _PRED4 _PRED5", CHECK_OPERANDS, 6, NULL},
    {"_THAT", CHECK_MATCHER, 1, NULL},
    {"_THROW _THROWS_AS _ANY_THROW _THROWS _THROWS_WITH _THROWS_WITH_AS _THROWS_MATCHES", CHECK_THROWS, 1,
     NULL},
    {"_NO_THROW _NOTHROW _NO_FATAL_FAILURE", CHECK_RUNS, 1, NULL},
    {"_DEATH _DEATH_IF_SUPPORTED _DEBUG_DEATH _EXIT _NOFAIL", CHECK_SKIPPED, 0, NULL},
    {0},
};

const Check framework_matchers[] = {
    {"Eq Equals StrEq ContainerEq", CHECK_OPERANDS, 2, "!($1 == $2)"},
    {"Ne", CHECK_OPERANDS, 2, "!($1 != $2)"},
    {"Lt", CHECK_OPERANDS, 2, "!($1 < $2)"},
    {"Le", CHECK_OPERANDS, 2, "!($1 <= $2)"},
    {"Gt", CHECK_OPERANDS, 2, "!($1 > $2)"},
    {"Ge", CHECK_OPERANDS, 2, "!($1 >= $2)"},
    {"FloatEq", CHECK_OPERANDS, 2, NOT_WITHIN("4 * FLT_EPSILON")},
    {"DoubleEq", CHECK_OPERANDS, 2, NOT_WITHIN("4 * DBL_EPSILON")},
    {"FloatNear DoubleNear WithinAbs", CHECK_OPERANDS, 3, NOT_NEAR},
    {"WithinRel", CHECK_OPERANDS, 3, NOT_WITHIN("$3")},
    {"WithinRel", CHECK_OPERANDS, 2, NOT_WITHIN("100 * FLT_EPSILON")},
    {"ElementsAreArray", CHECK_OPERANDS, 2,
     "!std::equal(std::begin($1), std::end($1), std::begin($2), std::end($2))"},
    {0},
};

const StandardHeader framework_standard_headers[] = {
    {"algorithm",
     "sort stable_sort fill fill_n copy copy_n equal find find_if count count_if min max min_element "
     "max_element all_of any_of none_of transform generate reverse is_sorted for_each shuffle"},
    {"array", "array"},
    {"atomic", "atomic"},
    {"cassert", "assert"},
    {"cfloat", "FLT_EPSILON DBL_EPSILON FLT_MAX DBL_MAX FLT_MIN DBL_MIN"},
    {"chrono", "chrono"},
    {"climits", "INT_MAX INT_MIN UINT_MAX LONG_MAX CHAR_BIT"},
    {"cmath",
     "fabs fabsf fmax abs sqrt sqrtf pow exp log sin cos floor ceil isnan isinf isfinite NAN INFINITY"},
    {"cstddef", "size_t ptrdiff_t nullptr_t byte"},
    {"cstdint", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t SIZE_MAX"},
    {"cstdio", "printf fprintf snprintf puts fopen FILE"},
    {"cstdlib", "exit abort malloc calloc free rand srand getenv atoi"},
    {"cstring", "memcpy memset memcmp strcmp strcasecmp strlen strcpy"},
    {"functional", "function plus minus multiplies less greater ref"},
    {"initializer_list", "for initializer_list"},
    {"iomanip", "setw setprecision setfill"},
    {"iostream", "cout cerr ostream endl"},
    {"iterator", "begin back_inserter distance"},
    {"limits", "numeric_limits"},
    {"map", "map"},
    {"memory", "unique_ptr shared_ptr make_unique make_shared"},
    {"optional", "optional"},
    {"random", "mt19937 mt19937_64 default_random_engine uniform_int_distribution uniform_real_distribution"},
    {"set", "set"},
    {"sstream", "stringstream ostringstream istringstream"},
    {"stdexcept", "exception runtime_error logic_error invalid_argument out_of_range length_error"},
    {"string", "string to_string string_view"},
    {"tuple", "tuple make_tuple tie"},
    {"type_traits",
     "is_same is_same_v enable_if enable_if_t conditional_t decay_t is_integral is_floating_point"},
    {"unistd.h", "sleep usleep getpid"},
    {"utility", "pair make_pair move swap forward"},
    {"vector", "vector"},
    {0},
};
