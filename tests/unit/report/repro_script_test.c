/* repro.sh, run for real. A stand-in for nvcc "compiles" by copying app.txt, a shell script, to the output,
 * so each test says in a line of shell what the program does. */
#include "support/testing.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "program/nvcc/nvcc_flags.h"
#include "report/report.h"
#include "report/script.h"

static const char fake_nvcc[] = "#!/bin/sh\n"
                                "[ -z \"$BROKEN\" ] || { echo 'main.cu(1): error: no'; exit 2; }\n"
                                "for output; do :; done\n"
                                "{ echo \"#!/bin/sh\nflags='$*'\"; cat app.txt; } >\"$output\"\n"
                                "chmod +x \"$output\"\n";

typedef struct Case {
    char *folder;
    Failure failure;
    Goal goal;
    ReproducerOptions options;
    Sources sources;
    Recipe recipe;
    char *script, *output;
} Case;

static char *write_executable(const Case *test, const char *name, const char *text) {
    char *path = path_join(test->folder, name);
    assert_true(file_write(path, text, strlen(text), NULL));
    assert_int_equal(chmod(path, 0755), 0);
    return path;
}

static int set_up(void **state) {
    Case *test = memory_new(sizeof *test);
    test->folder = folder_make_unique("/tmp/cured-test.", NULL);
    test->options = (ReproducerOptions){.failure = &test->failure, .goal = &test->goal, .folded = true};
    test->failure = (Failure){.error = string_copy("cudaErrorInvalidValue"), .phase = PHASE_HOST};
    test->recipe.run = string_copy("./app");
    free(write_executable(test, "my nvcc", fake_nvcc));
    setenv("HOME", "/home/ada", 1);
    *state = test;
    return 0;
}

static int tear_down(void **state) {
    Case *test = *state;
    folder_remove(test->folder);
    array_each (source, &test->sources) {
        source_release(*source);
    }
    array_free(&test->sources);
    recipe_free(&test->recipe);
    failure_free(&test->failure);
    goal_free(&test->goal);
    free(test->folder);
    free(test->script);
    free(test->output);
    free(test);
    return 0;
}

static void add_step(Case *test, const char *line) {
    Strings words = strings_split(line, " ");
    NvccLine parsed = nvcc_parse(&words, NULL);
    Step step = {.kind = parsed.kind, .output = string_copy(parsed.output)};
    array_each (argument, &parsed.arguments) {
        array_push(&step.arguments, argument->role == ARGUMENT_INPUT ? argument_input(argument->value)
                                                                     : argument_copy(argument));
    }
    array_push(&test->recipe.steps, step);
    nvcc_line_free(&parsed);
    strings_free(&words);
}

static void add_program(Case *test, const char *behaviour) {
    array_push(&test->sources, source_new("app.txt", SOURCE_CODE, behaviour, strlen(behaviour)));
    add_step(test, "-c -O3 main.cu -o obj/main.o");
    add_step(test, "obj/main.o -o app");
}

static const Program *make_reproducer(Case *test) {
    Sources sources = {0};
    array_each (source, &test->sources) {
        array_push(&sources, source_retain(*source));
    }
    const Program *program = program_new(sources, recipe_copy(&test->recipe));
    const Program *files = reproducer_new(program, &test->options, NULL);
    program_release(program);
    assert_non_null(files);
    string_set(&test->script, string_copy(program_source(files, "repro.sh")->text));
    return files;
}

static void assert_commands(Case *test, const char *expected) {
    program_release(make_reproducer(test));
    char *commands = script_commands(test->script);
    assert_string_equal(commands, expected);
    free(commands);
}

/* Runs the script from outside its folder, and returns its exit status. `variable` may be NULL. */
static int run_script(Case *test, const char *variable) {
    const Program *files = make_reproducer(test);
    char *folder = path_join(test->folder, "the repro");
    folder_remove(folder);
    assert_true(program_write(files, folder, false, NULL));
    Strings words = strings_split("sh|the repro/repro.sh", "|"), environment = {0};
    strings_take(&environment, string_format("NVCC=%s/my nvcc", test->folder));
    if (variable) {
        strings_add(&environment, variable);
    }
    Outcome outcome =
        process_run(&(Command){.words = &words, .folder = test->folder, .environment = &environment});
    assert_int_equal(outcome.ending, ENDED_BY_EXIT);
    int status = outcome.status;
    string_set(&test->output, text_take(&outcome.output));
    outcome_free(&outcome);
    strings_free(&words);
    strings_free(&environment);
    free(folder);
    program_release(files);
    return status;
}

static void expect_run(Case *test, const char *variable, int status, const char *output) {
    int actual = run_script(test, variable);
    assert_string_equal(test->output, output);
    assert_int_equal(actual, status);
}

static void set_error(Case *test, const char *error) {
    string_set(&test->failure.error, string_copy(error));
}

static void folding_keeps_link_order_and_needed_objects(void **state) {
    Case *test = *state;
    add_step(test, "-c -arch=sm_87 -Ia a.cu -o a.o");
    add_step(test, "-c -arch=sm_87 -DOTHER b.cu -o obj/b.o");
    add_step(test, "-c -Ic c.cpp -o c.o");
    add_step(test, "-arch=sm_90 c.o a.o obj/b.o -lcuda -o app");
    assert_commands(test, "mkdir -p obj\n"
                          "nvcc -c -arch=sm_87 -DOTHER b.cu -o obj/b.o\n"
                          "nvcc -arch=sm_87 -Ia -Ic c.cpp a.cu obj/b.o -lcuda -o app\n"
                          "./app\n");
}

static void a_shared_library_folds_and_is_found(void **state) {
    Case *test = *state;
    add_step(test, "-c -Xcompiler -fPIC a.cu -o a.o");
    add_step(test, "-shared a.o -o lib/liba.so");
    add_step(test, "-c main.cpp -o main.o");
    add_step(test, "main.o -Llib -la -o app");
    test->recipe.run_folder = string_copy("work");
    string_set(&test->recipe.run, string_copy("../app"));
    assert_commands(test,
                    "mkdir -p lib work\n"
                    "nvcc -shared -Xcompiler -fPIC a.cu -o lib/liba.so\n"
                    "nvcc main.cpp -Llib -la -o app\n"
                    "(cd ./work && LD_LIBRARY_PATH=../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ../app)\n");
}

static void objects_that_two_steps_read_or_that_need_their_language_do_not_fold(void **state) {
    Case *test = *state;
    add_step(test, "-c -rdc=true a.cu -o a.o");
    add_step(test, "-c -x cu b.cpp -o b.o");
    add_step(test, "-dlink a.o -o link.o");
    add_step(test, "a.o b.o link.o -o app");
    assert_commands(test, "nvcc -c -rdc=true a.cu -o a.o\n"
                          "nvcc -c -x cu b.cpp -o b.o\n"
                          "nvcc -dlink a.o -o link.o\n"
                          "nvcc a.o b.o link.o -o app\n"
                          "./app\n");
}

static void a_cuda_error_is_told_by_the_output_and_not_the_status(void **state) {
    Case *test = *state;
    add_program(test, "echo \"$SAYS\" >&2; exit 3");
    expect_run(test, "SAYS=cudaErrorInvalidValue", 1, "cudaErrorInvalidValue\n");
    expect_run(test, "SAYS=at 7: invalid argument", 1, "at 7: invalid argument\n");
    expect_run(test, "SAYS=no error", 0, "no error\n");
    test->options.folded = false;
    set_error(test, "CUDA_ERROR_INVALID_PTX");
    expect_run(test, "SAYS=cudaErrorInvalidPtx", 1, "cudaErrorInvalidPtx\n");
    expect_run(test, "SAYS=cudaErrorInvalidValue", 0, "cudaErrorInvalidValue\n");
}

static void without_a_driver_it_cannot_tell(void **state) {
    Case *test = *state;
    add_program(test, "echo \"$SAYS\"");
    const char *const sayings[] = {"SAYS=CUDA driver version is insufficient for CUDA runtime version",
                                   "SAYS=cudaErrorNoDevice", "SAYS=CUDA_ERROR_NOT_INITIALIZED",
                                   "SAYS=./app: error while loading shared libraries: libcuda.so.1"};
    for (size_t i = 0; i < COUNT_OF(sayings); i++) {
        assert_int_equal(run_script(test, sayings[i]), 125);
        assert_non_null(strstr(test->output, "\ncannot tell: "));
    }
    set_error(test, "race");
    strings_add(&test->failure.wrapper, "compute-sanitizer");
    assert_int_equal(run_script(test, "COMPUTE_SANITIZER=/missing"), 125);
}

static void a_crash_of_cuda_code_tells_nothing_without_a_driver(void **state) {
    Case *test = *state;
    if (file_exists("/dev/nvidiactl") || file_exists("/dev/dxg") || file_exists("/dev/nvgpu")) {
        skip();
    }
    add_program(test, "kill -s SEGV $$");
    set_error(test, "signal");
    assert_int_equal(run_script(test, "UNUSED=1"), 139);
    const char code[] = "void start() { cudaFree(0); }\n";
    array_push(&test->sources, source_new("start.h", SOURCE_CODE, code, strlen(code)));
    assert_int_equal(run_script(test, "UNUSED=1"), 125);
    assert_int_equal(run_script(test, "CURED_MODEL_GPU=sm_90"), 139);
    set_error(test, "wrong-result");
    assert_int_equal(run_script(test, "UNUSED=1"), 125);
}

static void only_numbers_settings_and_own_paths_are_written_out(void **state) {
    Case *test = *state;
    add_program(test, "echo \"$NVIDIA_API_KEY\"; cat");
    array_push(&test->sources, source_new(RECIPE_INPUT, SOURCE_DATA, "cudaErrorInvalidValue\n", 22));
    test->recipe.environment =
        strings_split("RATE=1e-3 CUDA_MODULE_LOADING=EAGER FILE=./app.txt NVIDIA_API_KEY=hunter2", " ");
    assert_int_not_equal(run_script(test, "NVIDIA_API_KEY"), 0);
    assert_non_null(strstr(test->output, "NVIDIA_API_KEY"));
    expect_run(test, "NVIDIA_API_KEY=mine", 1, "mine\ncudaErrorInvalidValue\n");
    assert_non_null(strstr(test->script, "RATE=1e-3 CUDA_MODULE_LOADING=EAGER FILE=./app.txt ./app <"));
    assert_null(strstr(test->script, "hunter2"));
}

static void a_build_failure_ends_once_it_builds(void **state) {
    Case *test = *state;
    add_program(test, "echo ran; exit 1");
    set_error(test, "build-error");
    test->failure.phase = PHASE_BUILD;
    expect_run(test, "BROKEN=1", 2, "main.cu(1): error: no\n");
    expect_run(test, NULL, 0, "");
}

static void a_hang_is_stopped_and_named(void **state) {
    Case *test = *state;
    add_program(test, "exec sleep 600");
    set_error(test, "hang");
    test->failure.time_limit = 0.2;
    expect_run(test, NULL, 124, "hang\n");
    test->failure.time_limit = 300;
    string_set(&test->recipe.run, string_copy("false"));
    expect_run(test, NULL, 0, "");
}

static void a_signal_is_named_and_an_exit_is_none(void **state) {
    Case *test = *state;
    add_program(test, "ulimit -c 0; [ -n \"$FIXED\" ] || kill -SEGV $$; exit 255");
    set_error(test, "signal");
    assert_int_equal(run_script(test, NULL), 139);
    assert_true(string_ends(test->output, "signal SIGSEGV\n"));
    expect_run(test, "FIXED=1", 0, "");
}

static void the_sanitizer_is_called_without_its_path(void **state) {
    Case *test = *state;
    add_program(test, "true");
    set_error(test, "race");
    test->failure.wrapper = strings_split("/home/ada/cuda/bin/compute-sanitizer --tool racecheck", " ");
    char *tool = write_executable(test, "tool", "echo \"RACECHECK SUMMARY: ${HAZARDS:-0} hazards: $*\"\n");
    setenv("COMPUTE_SANITIZER", tool, 1);
    expect_run(test, "HAZARDS=20", 1, "RACECHECK SUMMARY: 20 hazards: --tool racecheck ./app\n");
    assert_int_equal(run_script(test, NULL), 0);
    assert_null(strstr(test->script, "ada"));
    free(tool);
}

static void a_match_keeps_its_meaning(void **state) {
    Case *test = *state;
    add_program(test, "echo start; echo \"$SAYS\"; echo end");
    set_error(test, "wrong-result");
    const char *const expressions[] = {"^it's -?[0-9]+$", "^it's \\d+$", "it's \\d+\\nend"};
    for (size_t i = 0; i < COUNT_OF(expressions); i++) {
        string_set(&test->goal.match, string_copy(expressions[i]));
        assert_int_equal(run_script(test, "SAYS=it's 12"), 1);
        assert_int_equal(run_script(test, "SAYS=it's d"), 0);
    }
}

static void a_flaky_failure_is_tried_again(void **state) {
    Case *test = *state;
    add_program(test, "echo x >>runs; [ $(wc -l <runs) -ne 3 ] || echo cudaErrorInvalidValue");
    test->failure.repeats = 5;
    expect_run(test, NULL, 1, "cudaErrorInvalidValue\n");
    test->failure.repeats = 2;
    expect_run(test, NULL, 0, "");
}

static void control_flags_replace_those_they_contradict(void **state) {
    Case *test = *state;
    add_program(test, "case $flags in *-O3*) exit 1 ;; esac");
    set_error(test, "wrong-result");
    strings_add(&test->goal.control.flags, "-O0");
    expect_run(test, NULL, 1, "the control passes\nwrong-result\n");
}

static void output_is_compared_with_that_of_the_control(void **state) {
    Case *test = *state;
    add_program(test, "echo \"sum ${SUM:-5}\"");
    set_error(test, "wrong-result");
    test->failure.call = string_copy("control");
    strings_add(&test->goal.control.environment, "SUM=7");
    assert_int_equal(run_script(test, NULL), 1);
    assert_non_null(strstr(test->output, "< sum 7\n---\n> sum 5\nwrong-result"));
    assert_int_equal(run_script(test, "SUM=7"), 0);
}

static void the_patch_is_applied_to_a_copy(void **state) {
    Case *test = *state;
    add_program(test, "echo cudaErrorInvalidValue\n");
    test->goal.control.patch = string_copy("against the project");
    test->options.control_patch =
        "--- a/app.txt\n+++ b/app.txt\n@@ -1 +1 @@\n-echo cudaErrorInvalidValue\n+echo ok\n";
    expect_run(test, NULL, 1, "ok\nthe control passes\ncudaErrorInvalidValue\n");
}

static void the_good_compiler_comes_from_the_environment(void **state) {
    Case *test = *state;
    add_program(test, "true");
    set_error(test, "compiler-crash");
    test->failure.phase = PHASE_BUILD;
    test->goal.control.nvcc = string_copy("/opt/secret/nvcc");
    assert_int_equal(run_script(test, "BROKEN=1"), 2);
    assert_non_null(strstr(test->output, "set GOOD_NVCC"));
    assert_null(strstr(test->script, "secret"));
    expect_run(test, "GOOD_NVCC=true", 0, "the control passes\n");
}

static void a_test_script_is_copied_in_and_inverted(void **state) {
    Case *test = *state;
    array_push(&test->sources, source_new("interesting.sh", SOURCE_DATA, "bug", 3));
    test->goal.test = write_executable(test, "secret.sh", "grep -q \"${WORD:-bug}\" interesting.sh\n");
    expect_run(test, NULL, 1, "interesting: the test script finds the failure\n");
    expect_run(test, "WORD=other", 0, "");
    assert_null(strstr(test->script, "secret"));
}

static void odd_words_stay_text_and_the_home_folder_stays_out(void **state) {
    Case *test = *state;
    add_program(test, "echo \"$NCCL_ALGO|$PYTHONPATH|$1\"");
    strings_add(&test->recipe.environment, "NCCL_ALGO=a 'b' $c `d` é");
    strings_add(&test->recipe.environment, "PYTHONPATH=/home/ada/x:/home/adam");
    string_set(&test->recipe.run, string_copy("./app '$1 \"q\"' | cat"));
    expect_run(test, NULL, 0, "a 'b' $c `d` é|/home/ada/x:/home/adam|$1 \"q\"\n");
    assert_non_null(strstr(test->script, "PYTHONPATH=\"$HOME\"/x:/home/adam "));
}

static void sources_keep_their_origins_when_scrubbed(void **state) {
    Case *test = *state;
    add_program(test, "one\nopen(\"/home/ada/work/data\");\nthree\n");
    test->options.project = "/home/ada/work";
    const Program *plain = make_reproducer(test);
    assert_ptr_equal(program_source(plain, "app.txt"), test->sources.items[0]);
    test->options.scrubbed = true;
    const Program *scrubbed = make_reproducer(test);
    const Source *source = program_source(scrubbed, "app.txt");
    assert_string_equal(source->text, "one\nopen(\"./data\");\nthree\n");
    assert_int_equal(source_origin(source, source_line(source, 3)).line, 3);
    program_release(plain);
    program_release(scrubbed);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(folding_keeps_link_order_and_needed_objects),
        CASE(a_shared_library_folds_and_is_found),
        CASE(objects_that_two_steps_read_or_that_need_their_language_do_not_fold),
        CASE(a_cuda_error_is_told_by_the_output_and_not_the_status),
        CASE(without_a_driver_it_cannot_tell),
        CASE(a_crash_of_cuda_code_tells_nothing_without_a_driver),
        CASE(only_numbers_settings_and_own_paths_are_written_out),
        CASE(a_build_failure_ends_once_it_builds),
        CASE(a_hang_is_stopped_and_named),
        CASE(a_signal_is_named_and_an_exit_is_none),
        CASE(the_sanitizer_is_called_without_its_path),
        CASE(a_match_keeps_its_meaning),
        CASE(a_flaky_failure_is_tried_again),
        CASE(control_flags_replace_those_they_contradict),
        CASE(output_is_compared_with_that_of_the_control),
        CASE(the_patch_is_applied_to_a_copy),
        CASE(the_good_compiler_comes_from_the_environment),
        CASE(a_test_script_is_copied_in_and_inverted),
        CASE(odd_words_stay_text_and_the_home_folder_stays_out),
        CASE(sources_keep_their_origins_when_scrubbed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
