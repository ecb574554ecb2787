/* Which #includes go, where several files share them. What is proposed must compile all together. */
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_gets_no_header_of_cpp),
        cmocka_unit_test(a_header_keeps_what_its_readers_rely_on),
    };
    return cmocka_run_group_tests(tests, rewriting_start, rewriting_stop);
}
