#include "reduction/test_preamble.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"

TestPreamble preamble_new(const RunChoice *test) {
    return (TestPreamble){.environment = strings_copy(&test->environment)};
}

/* The name of a variable that the one test sets or unsets otherwise than the other, or NULL. */
static char *differing_name(const char *variable, const RunChoice *other) {
    bool differs = !strings_have(&other->environment, variable) &&
                   pattern_search("\\A[A-Za-z_]\\w*(=|\\z)", variable, NULL);
    return differs ? string_slice(variable, strcspn(variable, "=")) : NULL;
}

/* Search paths hold folders of the machine and of the runner, which must stay. */
static void hide_variables(TestPreamble *preamble, const RunChoice *test, const RunChoice *earlier) {
    array_each (variable, &test->environment) {
        char *name = differing_name(*variable, earlier);
        if (name && !string_ends(name, "PATH") && !string_starts(name, "LD_")) {
            text_format(&preamble->text, "unset %s; ", name);
        }
        free(name);
    }
}

/* A value travels in the run's environment, where it is reduced and kept private like any other. */
static void set_variables(TestPreamble *preamble, const RunChoice *test, const RunChoice *earlier) {
    array_each (variable, &earlier->environment) {
        char *name = differing_name(*variable, test);
        if (name && strchr(*variable, '=')) {
            strings_take(&preamble->environment, string_format("SETUP%u_%s", preamble->count, *variable));
            text_format(&preamble->text, "export %s=\"$SETUP%u_%s%s\"; ", name, preamble->count, name,
                        string_equal(name, "LD_LIBRARY_PATH") ? ":$LD_LIBRARY_PATH" : "");
        } else if (name) {
            text_format(&preamble->text, "unset %s; ", name);
        }
        free(name);
    }
}

void preamble_add(TestPreamble *preamble, const RunChoice *test, const RunChoice *earlier) {
    preamble->count++;
    text_char(&preamble->text, '(');
    hide_variables(preamble, test, earlier);
    set_variables(preamble, test, earlier);
    if (!string_equal(earlier->folder, test->folder)) {
        char *way = path_relative(test->folder ? test->folder : ".", earlier->folder ? earlier->folder : ".");
        string_set(&way, shell_format("mkdir -p ./%s && cd ./%s && ", way, way));
        text_add(&preamble->text, way);
        free(way);
    }
    text_format(&preamble->text, "%s) </dev/null >/dev/null 2>&1; ", earlier->command);
}

/* With exec, a signal shows as one and not as the shell's status. */
char *preamble_command(const TestPreamble *preamble, const RunChoice *test) {
    Strings words = {0};
    bool needs_exec = preamble->count && shell_split(test->command, &words);
    strings_free(&words);
    return string_format("%s%s%s", text_string(&preamble->text), needs_exec ? "exec " : "", test->command);
}

void preamble_free(TestPreamble *preamble) {
    text_free(&preamble->text);
    strings_free(&preamble->environment);
}
