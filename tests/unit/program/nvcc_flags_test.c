/* nvcc's command line, and host commands said in its words. */
#include "base/pattern.h"
#include "base/process/process.h"
#include "base/shell.h"
#include "intake/project/steps/translate.h"
#include "support/testing.h"

static Strings words_of(const char *command) {
    Strings words = {0};
    assert_true(shell_split(command, &words));
    return words;
}

/* Words are joined without quotes, so that the expected text shows them as nvcc gets them. */
static void assert_arguments(const Arguments *arguments, const char *expected) {
    Strings words = {0};
    array_each (argument, arguments) {
        argument_words(argument, &words);
    }
    char *text = strings_join(&words, " ");
    assert_string_equal(text, expected);
    free(text);
    strings_free(&words);
}

static NvccLine parse(const char *command, const Map *files) {
    Strings words = words_of(command);
    NvccLine line = nvcc_parse(&words, files);
    strings_free(&words);
    return line;
}

static void assert_reads_as(const char *command, const char *expected) {
    NvccLine line = parse(command, NULL);
    assert_arguments(&line.arguments, expected);
    nvcc_line_free(&line);
}

static void every_spelling_gives_one_form(void **state) {
    (void)state;
    assert_reads_as("--gpu-architecture sm_90 -arch=sm_90 -arch sm_90",
                    "-arch=sm_90 -arch=sm_90 -arch=sm_90");
    assert_reads_as("-I a,b --include-path=c -Id -isystem=e", "-Ia -Ib -Ic -Id -isystem e");
    assert_reads_as("-dc --optimize 2 -use_fast_math -lm -lib -lineinfo",
                    "-rdc=true -O2 --use_fast_math -lm -lineinfo");
    assert_reads_as("'--generate-code=arch=compute_87,code=[compute_87,sm_87]'",
                    "-gencode arch=compute_87,code=compute_87 -gencode arch=compute_87,code=sm_87");
    assert_reads_as("-Xcompiler=-fPIC,-Wall --compiler-options '-g3 --param x=1'",
                    "-Xcompiler -fPIC -Xcompiler -Wall -Xcompiler -g3 -Xcompiler --param,x=1");
    assert_reads_as("-Xlinker -rpath -Xlinker lib -Xlinker -z,defs", "-Xlinker -rpath=lib -Xlinker -z,defs");
    assert_reads_as("-MD -MT a.o -MF a.d -t4 -m64 a.cu", "a.cu");
}

static void unknown_flags_are_forwarded_only_on_request(void **state) {
    (void)state;
    assert_reads_as("-fPIC -Wl,-z,now -forward-unknown-to-host-compiler", "-Xcompiler -fPIC -Xlinker -z,now");
    assert_reads_as("--from-a-later-toolkit=1", "--from-a-later-toolkit=1");
}

static void the_mode_and_the_output_are_no_arguments(void **state) {
    (void)state;
    static const struct {
        const char *command;
        bool builds;
        StepKind kind;
    } cases[] = {{"a.o -o x", true, STEP_LINK},
                 {"-dlink -shared a.o -o x", true, STEP_DEVICE_LINK},
                 {"-shared -c a.o --output-file=x", true, STEP_COMPILE},
                 {"-dlink -cubin a.o -o x", false, STEP_CUBIN},
                 {"-M a.o -o x", false, STEP_LINK}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NvccLine line = parse(cases[i].command, NULL);
        assert_int_equal(line.builds, cases[i].builds);
        assert_int_equal(line.kind, cases[i].kind);
        assert_string_equal(line.output, "x");
        assert_arguments(&line.arguments, "a.o");
        nvcc_line_free(&line);
    }
}

static void options_files_are_read_in_place(void **state) {
    (void)state;
    Map files = {0};
    map_put(&files, "one", "-I\"a b\"\r\n-DQ=\\\"it's\\\" @two");
    map_put(&files, "two", "'x y.o'");
    map_put(&files, "loop", "@loop @loop");
    NvccLine line = parse("-g --options-file one -G @loop", &files);
    assert_arguments(&line.arguments, "-g -Ia b -DQ=\"it's\" x y.o -G");
    assert_int_equal(line.arguments.count, 5);
    nvcc_line_free(&line);
    map_free(&files, NULL);
}

static void added_arguments_replace_what_they_contradict(void **state) {
    (void)state;
    Strings old =
        words_of("-O3 -gencode arch=compute_80,code=sm_80 -DN=1 -DNN -Xptxas -O3 -Xptxas -v -Ia a.cu");
    Strings words = words_of("-O0 -arch=sm_90 -UN -Xptxas -O0 -Ib");
    Step step = {.arguments = nvcc_arguments(&old)};
    Arguments more = nvcc_arguments(&words);
    step_add_arguments(&step, &more);
    assert_arguments(&step.arguments, "-DNN -Xptxas -v -Ia a.cu -O0 -arch=sm_90 -UN -Xptxas -O0 -Ib");
    step_free(&step);
    nvcc_arguments_free(&more);
    strings_free(&words);
    strings_free(&old);
}

static char *random_text(uint64_t *seed, const char *const *pieces, uint32_t count) {
    Text text = {0};
    for (uint32_t left = 1 + testing_random(seed, 6); left > 0; left--) {
        text_add(&text, pieces[testing_random(seed, count)]);
    }
    return text_take(&text);
}

static void an_escaped_value_keeps_its_meaning(void **state) {
    (void)state;
    static const char *const pieces[] = {"a", " ", ",", "\"", "'", "\\", "$", "`", "é", "(", "="};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        ArgumentRole role = round % 2 ? ARGUMENT_DEFINE : ARGUMENT_HOST_COMPILER;
        char *meaning = random_text(&seed, pieces, COUNT_OF(pieces));
        Strings words = words_of(role == ARGUMENT_DEFINE ? "-D" : "-Xcompiler");
        strings_take(&words, nvcc_escape(role, meaning));
        Arguments arguments = nvcc_arguments(&words);
        assert_int_equal(arguments.count, 1);
        char *read = argument_meaning(arguments.items);
        assert_string_equal(read, meaning);
        free(read);
        nvcc_arguments_free(&arguments);
        strings_free(&words);
        free(meaning);
    }
}

static void assert_translates(Tool tool, const char *name, const char *command, const char *expected) {
    Invocation invocation = {.tool = tool,
                             .name = string_copy(name),
                             .program = string_copy("/opt/cc"),
                             .folder = string_copy("/"),
                             .words = words_of(command)};
    NvccLine line = translate_invocation(&invocation);
    if (tool == TOOL_CLANG) {
        translate_for_clang(&line.arguments);
    }
    assert_int_equal(line.builds, expected != NULL);
    if (expected) {
        assert_arguments(&line.arguments, expected);
    }
    nvcc_line_free(&line);
    invocation_free(&invocation);
}

static void host_commands_become_nvcc_commands(void **state) {
    (void)state;
    assert_translates(TOOL_GCC, "gcc", "-std=c11 -Os -MMD -MF a.d -DP=1,2 -c a.c",
                      "-ccbin /opt/cc -Xcompiler -std=c11 -Xcompiler -Os -DP=1\\,2 a.c -nodlink");
    assert_translates(TOOL_GCC, "g++", "-std=gnu++17 -c a.c",
                      "-ccbin /opt/cc -std=c++17 -Xcompiler -std=gnu++17 -x c++ a.c -x none -nodlink");
    assert_translates(
        TOOL_GCC, "g++",
        "a.o -Wl,--start-group,--whole-archive b.a -Wl,--no-whole-archive c.a "
        "-Wl,--end-group -Wl,-Bstatic -lz -Wl,-Bdynamic -lm",
        "-ccbin /opt/cc a.o -Xlinker --whole-archive,b.a,--no-whole-archive c.a -l:libz.a -lm -nodlink");
    assert_translates(TOOL_CLANG, "clang++", "-x cuda --cuda-gpu-arch=sm_80 -Xclang -a -DP=1,2 -c a.cpp",
                      "-x cuda --cuda-gpu-arch=sm_80 -Xclang -a -DP=1,2 a.cpp -nodlink");
    assert_translates(TOOL_GCC, "g++", "-x c++-header -c a.h", NULL);
    assert_translates(TOOL_AR, "ar", "--plugin p.so qc x.a a.o b.o", "a.o b.o");
    assert_translates(TOOL_AR, "ar", "t x.a", NULL);
}

static void assert_only_input_is_the_source(const char *before, const char *flag) {
    char *command = string_format("%s %s value -c a.cu", before, flag);
    NvccLine line = parse(command, NULL);
    size_t inputs = 0;
    array_each (argument, &line.arguments) {
        inputs += argument->role == ARGUMENT_INPUT;
    }
    if (inputs != 1) {
        fail_msg("%s has %zu inputs", command, inputs);
    }
    nvcc_line_free(&line);
    free(command);
}

static void the_value_of_a_flag_is_no_input(void **state) {
    (void)state;
    assert_reads_as("--later value --other a.cu --third b.so.1", "--later value --other a.cu --third b.so.1");
    assert_reads_as("-forward-unknown-opts -Wall a.tpp --later=1",
                    "-Xcompiler -Wall a.tpp -forward-unknown-opts --later=1");
    char *help = process_output("nvcc", "--help", NULL);
    assert_non_null(help);
    Strings lines = strings_split(help, "\n");
    size_t found = 0;
    array_each (line, &lines) {
        Strings names = {0};
        found += pattern_search("^(--\\S+) [<{[].*\\((-\\S+)\\)", *line, &names);
        for (size_t index = 1; index < names.count; index++) {
            assert_only_input_is_the_source("", names.items[index]);
            assert_only_input_is_the_source("-forward-unknown-to-host-compiler", names.items[index]);
        }
        strings_free(&names);
    }
    assert_true(found > 40);
    strings_free(&lines);
    free(help);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_one_form),
        cmocka_unit_test(unknown_flags_are_forwarded_only_on_request),
        cmocka_unit_test(the_mode_and_the_output_are_no_arguments),
        cmocka_unit_test(options_files_are_read_in_place),
        cmocka_unit_test(added_arguments_replace_what_they_contradict),
        cmocka_unit_test(an_escaped_value_keeps_its_meaning),
        cmocka_unit_test(host_commands_become_nvcc_commands),
        cmocka_unit_test(the_value_of_a_flag_is_no_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
