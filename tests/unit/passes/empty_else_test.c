/* The example of docs/passes.md. */
#include "support/proposing.h"

static void only_an_empty_else_goes(void **state) {
    (void)state;
    assert_pass_leaves("empty-else", "#if A\nint a;\n#else\n#endif\n", "#if A\nint a;\n#endif\n");
    assert_pass_leaves("empty-else", "#if A\n#else\nint b;\n#endif\n", "#if A\n#else\nint b;\n#endif\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_an_empty_else_goes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
