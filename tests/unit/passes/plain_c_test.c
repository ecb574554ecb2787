/* The passes on plain C, and on files that share #includes. What is proposed must compile all together. */
#include "support/rewriting.h"

static void c_gets_no_header_of_cpp(void **state) {
    const char *text = "#include <math.h>\ndouble root(double x) { return sqrt(x); }\n";
    const Program *result = rewriting_exhaust(state, "unused-includes", testing_program("a.c", text, NULL));
    assert_string_equal(program_source(result, "a.c")->text, text);
    program_release(result);
}

static void a_header_keeps_what_its_readers_rely_on(void **state) {
    const Program *result =
        rewriting_exhaust(state, "unused-includes",
                          testing_program("a.c", "#include \"all.h\"\nFILE *log_file;\n", "all.h",
                                          "#include <stdio.h>\n#include <ctype.h>\nint all;\n", "b.c",
                                          "#include <stdio.h>\nint b;\n", NULL));
    assert_string_equal(program_source(result, "all.h")->text, "#include <stdio.h>\nint all;\n");
    assert_string_equal(program_source(result, "b.c")->text, "int b;\n");
    program_release(result);
}

static void c_gets_its_own_defaults(void **state) {
    static const Failure failure = {.phase = PHASE_HOST};
    const Program *program = testing_program("a.c",
                                             "typedef struct { int w; } image; enum mode { ON = 1 };\n"
                                             "image make(void) { image i = {3}; return i; }\n"
                                             "enum mode choose(void) { return ON; }\n",
                                             NULL);
    Analysis *analysis = rewriting_analyse(state, program);
    const Program *result =
        proposing_round("bodies", (PassInput){.program = program, .analysis = analysis, .failure = &failure});
    assert_tokens_equal(program_source(result, "a.c"),
                        "typedef struct { int w; } image; enum mode { ON = 1 };"
                        "image make(void) { return (image){0}; } enum mode choose(void) { return 0; }");
    analysis_delete(analysis);
    program_release(result);
    program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_gets_no_header_of_cpp),
        cmocka_unit_test(a_header_keeps_what_its_readers_rely_on),
        cmocka_unit_test(c_gets_its_own_defaults),
    };
    return cmocka_run_group_tests(tests, analyzing_set_up, analyzing_tear_down);
}
