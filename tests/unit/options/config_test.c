/* cured.toml: what it sets, what wins over it, and what is said of its mistakes. */
#include "support/testing.h"

#include "base/file.h"
#include "base/path.h"
#include "options/config.h"

typedef struct Case {
    char *project;
    Options options;
    Error error;
} Case;

static int set_up(void **state) {
    Case *test = *state = memory_new(sizeof *test);
    char *folder = folder_make_unique("/tmp/cured-test.", NULL);
    test->project = path_absolute(folder);
    free(folder);
    return 0;
}

static int tear_down(void **state) {
    Case *test = *state;
    folder_remove(test->project);
    free(test->project);
    options_free(&test->options);
    error_free(&test->error);
    free(test);
    return 0;
}

/* As `cured TYPED PROJECT` reads it. */
static bool load(Case *test, const char *typed, const char *toml) {
    char *path = path_join(test->project, "cured.toml");
    assert_true(file_write(path, toml, strlen(toml), NULL));
    free(path);
    Strings words = strings_split(typed, " ");
    strings_add(&words, test->project);
    options_free(&test->options);
    assert_true(options_parse(&test->options, (int)words.count, words.items, NULL));
    strings_free(&words);
    return config_apply(&test->options, &test->error);
}

static void the_form_of_the_text_does_not_matter(void **state) {
    static const char *const forms[] = {
        "gpu = \"orin\"\njobs = 16\nrun = \"./app \\\"a b\\\" caf\xc3\xa9\"\n",
        "\xef\xbb\xbfgpu = \"orin\"\r\njobs = 16\r\n\r\nrun = './app \"a b\" caf\xc3\xa9'\r\n",
        "# Gr\xf6\xdf"
        "e\n\tgpu\t=\t'orin'\t# \xe4\xb8\xad\xe6\x96\x87 \xd6\xd0\n\"jobs\" = 0x1_0\nrun = \"./app \\\"a "
        "b\\\" caf\\u00E9\"",
        "nightly.gpu='''orin'''\njobs=+16\nrun = \"\"\"\r\n./app \\\r\n    \"a b\" caf\xc3\xa9\"\"\"",
    };
    Case *test = *state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_true(load(test, "nightly", forms[i]));
        assert_string_equal(test->options.gpu, "orin");
        assert_int_equal(test->options.jobs, 16);
        assert_string_equal(test->options.run, "./app \"a b\" caf\xc3\xa9");
    }
    assert_true(load(test, "nightly", ""));
}

static void every_option_can_be_set(void **state) {
    static const char *const values[] = {[OPTION_FLAG] = "true",
                                         [OPTION_TEXT] = "'x'",
                                         [OPTION_OPTIONAL_TEXT] = "true",
                                         [OPTION_PATH] = "'x'",
                                         [OPTION_PROGRAM] = "'sh'",
                                         [OPTION_SCRIPT] = "'/bin/sh'",
                                         [OPTION_FOLDERS] = "['/usr']",
                                         [OPTION_FILE_TEXT] = "'cured.toml'",
                                         [OPTION_WORDS] = "['-G', '-O0']",
                                         [OPTION_VARIABLE] = "'A=1'",
                                         [OPTION_COUNT] = "3",
                                         [OPTION_DURATION] = "1.5",
                                         [OPTION_BYTES] = "'8G'"};
    Case *test = *state;
    for (const Option *option = option_table; option->name; option++) {
        if (string_among(option->name, (const char *const[]){"config", "help", "version", NULL})) {
            continue;
        }
        char *toml = string_format("%s = %s", option->name, values[option->type]);
        assert_true(load(test,
                         option->verbs & VERB_NIGHTLY ? "nightly"
                         : option->verbs & VERB_CHECK ? "check"
                                                      : "",
                         toml));
        const char *slot = (const char *)&test->options + option->offset;
        assert_memory_not_equal(slot, &(void *){0},
                                option->type == OPTION_FLAG ? sizeof(bool) : sizeof(void *));
        free(toml);
    }
}

static void the_command_line_wins_and_then_the_section(void **state) {
    static const char toml[] =
        "gpu = 'orin'\ndeep = true\ngood-env = ['A=1', 'B=2']\nremote = 'board'\nmax-time = '1m'\n"
        "state = 'nights'\n[nightly]\nmax-time = '2h'\n";
    Case *test = *state;
    const Options *options = &test->options;
    assert_true(load(test, "--gpu=h100 --deep=false --good-env=C=3 --slurm", toml));
    assert_string_equal(options->gpu, "h100");
    assert_false(options->deep);
    assert_int_equal(options->goal.control.environment.count, 1);
    assert_null(options->remote);
    assert_null(options->state);
    assert_int_equal(options->max_time, 60);

    assert_true(load(test, "nightly", toml));
    assert_int_equal(options->max_time, 7200);
    assert_int_equal(options->goal.control.environment.count, 2);
    assert_string_equal(path_below(test->project, options->state), "nights");
    assert_true(strings_have(&options->settings, "gpu=orin"));
}

static void tests_are_listed_in_either_form(void **state) {
    Case *test = *state;
    const RunChoices *tests = &test->options.tests;
    assert_true(load(test, "check", "tests = [\n  './a', # first\n  {run = './b', env = {N = 2}},\n]"));
    assert_int_equal(tests->count, 2);
    assert_string_equal(tests->items[0].name, "./a");
    assert_string_equal(tests->items[1].environment.items[0], "N=2");
    assert_true(
        load(test, "nightly",
             "[[tests]]\nrun = './a'\n[[tests]]\nname = 'b'\nrun = './b'\nfolder = 'out'\nenv = ['N=2']"));
    assert_int_equal(tests->count, 2);
    assert_string_equal(tests->items[1].name, "b");
    assert_string_equal(tests->items[1].folder, "out");
    assert_string_equal(tests->items[1].environment.items[0], "N=2");
}

static void a_mistake_is_named_with_its_line(void **state) {
    static const char *const mistakes[][2] = {
        {"# one\r\n\r\nmax_time = 5", ":3: unknown key 'max_time'\n  the nearest known key is 'max-time'"},
        {"[nightyl]\n", ":1: unknown key 'nightyl'\n  the nearest known key is 'nightly'"},
        {"[check]\njsno = true", ":2: unknown key 'jsno'\n  the nearest known key is 'json'"},
        {"[[tests]]\nrun = 'a'\nnmae = 'b'", ":3: unknown key 'nmae'\n  the nearest known key is 'name'"},
        {"[[tests]]\nrun = 'a'\ngpu = 'orin'", ":3: gpu is no key of a test"},
        {"[[test]]\nrun = 'a'", "the list of tests is called [[tests]]"},
        {"[[tests]]\nname = 'a'", ":1: this test has no command"},
        {"tests = ['a',\n'a']", ":2: two tests are called 'a'"},
        {"[[tests]]\nrun = 'a'\nfolder = '../b'", ":3: a test's folder is relative"},
        {"jobs = 1\njobs = 2", ":2: jobs is set twice"},
        {"jobs = 1\njobs.more = 2", ":2: there is a value already"},
        {"\njobs = 0", ":2: jobs cannot be '0'"},
        {"deep = 'yes'", ":1: deep is true or false"},
        {"run = ['a', 'b']", ":1: run takes one value"},
        {"[check]\nstate = 'x'", ":2: state is no option"},
        {"config = 'x'", ":1: config belongs on the command line"},
        {"run = \"\\u0000\"", ":1: an escape"},
        {"jobs = 1\n# note\ngpu = orin\ndeep = true\n", ":3: this is not TOML: gpu = orin"},
        {"jobs = 1\nmatch = \"\\d+\"\n", ":2: this is not TOML"},
        {"jobs = 1\nrun = \"./app\ndeep = true\n", ":2: this is not TOML"},
        {"jobs = 1\n\nmax-time = 2h\n", ":3: this is not TOML"},
        {"[nightly]\njobs = 1\ngpu =\n", ":3: this is not TOML"},
        {"deep = true\njobs = 1 gpu = 'x'\n", ":2: this is not TOML"},
        {"run = [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]", "cured's limit"},
    };
    Case *test = *state;
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_false(load(test, "nightly", mistakes[i][0]));
        if (!strstr(test->error.message, mistakes[i][1])) {
            fail_msg("%s\nlacks: %s", test->error.message, mistakes[i][1]);
        }
    }
}

static void a_damaged_file_is_read_or_refused_by_line(void **state) {
    static const char sound[] =
        "gpu = \"o\\u00e9\\n\"\njobs = 0x2 # c\nrun = \"\"\"a\\\n b\"\"\"\nnightly.deep = true\n"
        "[[tests]]\nrun = '''x'''\nenv = {A = 1}\n[[tests]]\n'run' = 'y'\nenv = ['B=1']\n";
    static const char alphabet[] = "\"'\\[]{}=.,#\n\r u1\xff";
    Case *test = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        char *text = string_copy(sound);
        for (int change = 0; change <= round % 3; change++) {
            text[testing_random(&seed, sizeof sound - 1)] =
                alphabet[testing_random(&seed, sizeof alphabet - 1)];
        }
        text[round % 5 ? sizeof sound - 1 : testing_random(&seed, sizeof sound)] = '\0';
        error_free(&test->error);
        assert_true(load(test, "nightly", text) || strstr(test->error.message, "cured.toml:"));
        free(text);
    }
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_form_of_the_text_does_not_matter),       CASE(every_option_can_be_set),
        CASE(the_command_line_wins_and_then_the_section), CASE(tests_are_listed_in_either_form),
        CASE(a_mistake_is_named_with_its_line),           CASE(a_damaged_file_is_read_or_refused_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
