/* What is read out of each tool's errors, and which of several errors counts. */
#include "support/scenes.h"

static const char source[] = "template <class T> void ns::inner(T t) { t.go(); }\n"
                             "template <class T> void outer(T t) { inner(t); }\n"
                             "int main() {\n"
                             "    DISPATCH(kind, [&] {\n"
                             "        note(1);\n"
                             "        outer(x * 2);\n"
                             "    });\n"
                             "}\n"
                             "template <int N> __global__ void tile(float *p) {\n"
                             "    asm(\"setmaxnreg.inc.sync 96;\");\n"
                             "}\n"
                             "void run() { tile<64><<<1, 1>>>(0); }\n";

static Theatre refused(const char *tool, const char *output) {
    return (Theatre){.goal = {.error = "build-error", .valid_under = "none"},
                     .plain = {.status = 1, .tool = tool, .output = output}};
}

static void assert_cause(const char *tool, const char *output, const char *cause) {
    Theatre theatre = refused(tool, output);
    theatre_adopt(&theatre, source);
    assert_contains(theatre.failure.cause, cause);
    theatre_close(&theatre);
}

#define CHAIN ", instantiated at main.cu:2 in outer, and that at main.cu:6."

static void each_compiler_gives_the_same_chain(void **state) {
    (void)state;
    assert_cause(
        "cudafe++",
        "main.cu(9): warning #177-D: unused\n"
        "          detected during instantiation of \"void tile<N>(float *) [with N=64]\" at line 12\n"
        "main.cu(1): error: expression must have class type\n"
        "          detected during:\n"
        "            instantiation of \"void ns::inner(T) [with T=int]\" at line 2 of main.cu\n"
        "            instantiation of \"void outer(T) [with T=int]\" at line 4\n"
        "main.cu(9): warning #177-D: unused\n"
        "          detected during instantiation of \"void tile<N>(float *) [with N=64]\" at line 12\n",
        "at main.cu:1 in ns::inner [with T=int]" CHAIN);
    assert_cause("cudafe++",
                 "main.cu(1): error: expression must have class type\n"
                 "          detected during:\n"
                 "            instantiation of \"void ns::inner(T) [with T=int]\" \n(2): here\n"
                 "            instantiation of \"void outer(T) [with T=int]\" \nmain.cu(4): here\n",
                 "at main.cu:1 in ns::inner [with T=int]" CHAIN);
    assert_cause("gcc",
                 "main.cu: In instantiation of 'void ns::inner(T) [with T = int]':\n"
                 "main.cu:2:43:   required from 'void outer(T) [with T = int]'\n"
                 "main.cu:6:9:   required from here\n"
                 "main.cu:1:44: error: request for member 'go' in 't'\n",
                 "at main.cu:1 in ns::inner [with T = int]" CHAIN);
    assert_cause("clang++",
                 "main.cu:1:43: error: member reference base type 'int' is not a structure\n"
                 "main.cu:2:38: note: in instantiation of function template specialization 'ns::inner<int>' "
                 "requested here\n"
                 "main.cu:6:9: note: in instantiation of function template specialization 'outer<int>' "
                 "requested here\n",
                 "at main.cu:1 in ns::inner" CHAIN);
}

static void an_error_in_a_system_header_has_its_site_in_the_project(void **state) {
    Theatre theatre =
        refused("gcc", "/usr/include/algo.h: In instantiation of 'void std::sort(I, I) [with I = K*]':\n"
                       "main.cu:2:43:   required from here\n"
                       "/usr/include/algo.h:45:23: error: no match for 'operator<'\n");
    (void)state;
    theatre_adopt(&theatre, source);
    assert_int_equal(failure_site(&theatre.failure)->line, 2);
    assert_contains(theatre.failure.cause, "at /usr/include/algo.h:45 in std::sort");
    theatre_close(&theatre);
}

static void an_error_within_a_macros_argument_has_its_own_line(void **state) {
    Theatre theatre = refused("cudafe++", "main.cu(4): error: no operator \"*\" matches these operands\n"
                                          "  { using T = half; [&] { note(1); outer(x * 2); }(); }\n"
                                          "                                           ^\n");
    (void)state;
    theatre_adopt(&theatre, source);
    assert_int_equal(failure_site(&theatre.failure)->line, 6);
    assert_string_equal(theatre.failure.excerpt, "outer(x * 2);");
    theatre_close(&theatre);
}

#define TOO_MUCH(size)                                                                    \
    "ptxas error   : Entry function '_Z4tileILi64EEvPf' uses too much shared data (" size \
    " bytes, 0xc000 max)\n"

static void symbols_are_demangled_and_found_in_the_source(void **state) {
    (void)state;
    assert_cause("ptxas", TOO_MUCH("0x10000"),
                 "'tile<64>' uses too much shared data (0x10000 bytes, 0xc000 max). That is at main.cu:9 in "
                 "tile<64>, launched at main.cu:12. It needs 65536 bytes, and the limit is 49152.");
    assert_cause(
        "ptxas",
        "ptxas /tmp/tmpxft_1_main.ptx, line 24; error   : Instruction 'setmaxnreg.inc' not supported\n",
        "That is at main.cu:10.");
    assert_cause("nvlink", "nvlink error   : Undefined reference to '_ZN2ns4missEi' in 'main.o'\n",
                 "'ns::miss'");
    assert_cause("g++",
                 "/usr/bin/ld: main.o: in function `void outer<int>(int)':\n"
                 "/tmp/x/main.cu:2: undefined reference to `inner(int)'\n",
                 "That is at main.cu:2 in outer.");
}

static void a_size_over_a_limit_stays_what_it_is(void **state) {
    Theatre theatre = refused("ptxas", TOO_MUCH("0x10000"));
    (void)state;
    theatre_adopt(&theatre, source);
    assert_ruling(&theatre, "note(1);", "", RULED_SAME, NULL);
    theatre.plain.output = TOO_MUCH("0xc004");
    assert_ruling(&theatre, "note(1);", "", RULED_DIFFERENT, "another size");
    theatre_close(&theatre);
}

#define FIRST "main.cu(1): error: class \"K\" has no member \"go\"\n"
#define SECOND "main.cu(12): error: too few arguments\n"
#define OTHER "main.cu(12): error: expected a \";\"\n"

static void the_first_error_counts_and_only_the_originals_may_follow(void **state) {
    static const struct {
        const char *output;
        Ruling candidate, reproducer;
    } cases[] = {
        {FIRST, RULED_SAME, RULED_SAME},
        {FIRST SECOND, RULED_SAME, RULED_SAME},
        {FIRST OTHER, RULED_DIFFERENT, RULED_SAME},
        {SECOND FIRST, RULED_DIFFERENT, RULED_DIFFERENT},
        {SECOND, RULED_DIFFERENT, RULED_DIFFERENT},
    };
    Theatre theatre = refused("cudafe++", FIRST SECOND);
    (void)state;
    theatre_adopt(&theatre, source);
    theatre.plain.tool = "cicc";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        theatre.plain.output = cases[i].output;
        assert_ruling(&theatre, "note(1);", "", cases[i].candidate, NULL);
        theatre.script = (Scene){.status = 1, .output = cases[i].output};
        Verdict verdict = judge_reproducer(theatre.judge, theatre.program, NULL);
        assert_int_equal(verdict.ruling, cases[i].reproducer);
        verdict_free(&verdict);
    }
    theatre_close(&theatre);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_compiler_gives_the_same_chain),
        cmocka_unit_test(an_error_in_a_system_header_has_its_site_in_the_project),
        cmocka_unit_test(an_error_within_a_macros_argument_has_its_own_line),
        cmocka_unit_test(symbols_are_demangled_and_found_in_the_source),
        cmocka_unit_test(a_size_over_a_limit_stays_what_it_is),
        cmocka_unit_test(the_first_error_counts_and_only_the_originals_may_follow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
