/* The runner builds only what it has not seen, blames the right step, and never passes a trouble
 * of the machine off as a verdict. Units are plain C or C++, which nvcc compiles quickly. */
#include "support/testing.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "runner/build/cache.h"
#include "runner/runner.h"

#define MAIN "#include \"value.h\"\nint other(void);\nint main(void) { return VALUE + other(); }\n"
#define OTHER "int other(void) { return 10; }\n"

typedef struct Fixture {
    char *folder, *scratch;
    Machine machine;
    Stats *stats;
    Runner *runner;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = memory_new(sizeof *fixture);
    fixture->folder = folder_make_unique("/tmp/runner-test-", NULL);
    fixture->scratch = path_join(fixture->folder, "scratch");
    fixture->machine.nvcc = path_find_program("nvcc");
    fixture->stats = stats_new();
    RunnerOptions options = {
        .machine = &fixture->machine, .scratch = fixture->scratch, .jobs = 2, .stats = fixture->stats};
    fixture->runner = runner_new(&options, NULL);
    return !fixture->runner;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    runner_delete(fixture->runner);
    stats_delete(fixture->stats);
    machine_free(&fixture->machine);
    folder_remove(fixture->folder);
    free(fixture->scratch);
    free(fixture->folder);
    free(fixture);
    return 0;
}

/* Releases the request's program. */
static Observation observe(const Fixture *fixture, Request request) {
    Observer observer = runner_observer(fixture->runner);
    Observation observation = observer.observe(observer.context, &request);
    program_release(request.program);
    return observation;
}

static long long count(const Fixture *fixture, const char *name) {
    json_t *stats = stats_json(fixture->stats);
    long long found = json_get_integer(json_object_get(stats, name), "count");
    json_decref(stats);
    return found;
}

static void expect_status(Observation observation, int status) {
    assert_int_equal(observation.reach, REACHED_RUN);
    assert_int_equal(observation.run.ending, ENDED_BY_EXIT);
    assert_int_equal(observation.run.status, status);
    observation_free(&observation);
}

static const Program *sum(const char *header) {
    return testing_program("main.c", MAIN, "other.c", OTHER, "value.h", header, NULL);
}

static void rebuilds_only_what_a_change_reaches(void **state) {
    expect_status(observe(*state, (Request){.program = sum("#define VALUE 1\n")}), 11);
    expect_status(observe(*state, (Request){.program = sum("#define VALUE 2\n")}), 12);
    expect_status(observe(*state, (Request){.program = sum("#define VALUE 1\n")}), 11);
    assert_int_equal(count(*state, "compile"), 3);
    assert_int_equal(count(*state, "link"), 2);

    Strings flags = strings_split("-DVALUE=5", " ");
    expect_status(observe(*state, (Request){.program = sum(""), .flags = &flags}), 15);
    strings_free(&flags);
}

static void expect_with_flags(void *fixture, const char *flags, const Program *program, int status) {
    Strings words = strings_split(flags, " ");
    expect_status(observe(fixture, (Request){.program = program, .flags = &words}), status);
    strings_free(&words);
}

static void keys_cover_what_the_compiler_read_and_no_more(void **state) {
    const char *text = "#define TEXT(x) #x\n#define PART(x) TEXT(x##_part.h)\n#include PART(my)\n"
                       "#if 0\n#include \"unread.h\"\n#endif\nint main(void) { return V; }\n";
    const char *flags = "-isystem a#b";
    expect_with_flags(*state, flags,
                      testing_program("main.c", text, "a#b/my_part.h", "#define V 1\n", "unread.h", "", NULL),
                      1);
    expect_with_flags(*state, flags,
                      testing_program("main.c", text, "a#b/my_part.h", "#define V 2\n", "unread.h", "", NULL),
                      2);
    expect_with_flags(
        *state, flags,
        testing_program("main.c", text, "a#b/my_part.h", "#define V 2\n", "unread.h", "?", NULL), 2);
    expect_with_flags(*state, flags, testing_program("main.c", text, "a#b/my_part.h", "#define V 1\n", NULL),
                      1);
    assert_int_equal(count(*state, "compile"), 2);
}

static void a_header_that_comes_or_goes_changes_the_key(void **state) {
    const char *text = "#include <stdio.h>\n#ifndef V\n#define V 0\n#endif\n"
                       "#if __has_include(\"asked.h\")\nint asked = 10;\n#else\nint asked;\n#endif\n"
                       "int main(void) { return V + asked; }\n";
    const char *shadow = "#define V 3\n#include_next <features.h>\n";
    expect_with_flags(*state, "-I.", testing_program("main.c", text, "asked.h", "", NULL), 10);
    expect_with_flags(*state, "-I.", testing_program("main.c", text, NULL), 0);
    expect_with_flags(*state, "-I.", testing_program("main.c", text, "features.h", shadow, NULL), 3);
    expect_with_flags(*state, "-I.", testing_program("main.c", text, "asked.h", "", NULL), 10);
    assert_int_equal(count(*state, "compile"), 3);
}

static void a_header_that_appears_reaches_the_toolkits_prelude(void **state) {
    const char *text = "#ifndef V\n#define V 0\n#endif\nint main() { return V; }\n";
    const char *shadow = "#define V 3\n#include_next <limits.h>\n";
    expect_with_flags(*state, "-I.", testing_program("main.cu", text, NULL), 0);
    assert_int_equal(count(*state, "pruned compile"), 1);
    expect_with_flags(*state, "-I.", testing_program("main.cu", text, "limits.h", shadow, NULL), 3);
}

static void keys_cover_the_device_view(void **state) {
    const char *text = "#ifdef __CUDA_ARCH__\n#include \"device.h\"\n#endif\nint main() {}\n";
    Observation sound =
        observe(*state, (Request){.trial = TRIAL_BUILD,
                                  .program = testing_program("a.cu", text, "device.h", "", NULL)});
    Observation broken =
        observe(*state, (Request){.trial = TRIAL_BUILD,
                                  .program = testing_program("a.cu", text, "device.h", "#error\n", NULL)});
    assert_int_equal(sound.reach, REACHED_BUILD);
    assert_int_equal(broken.reach, REACHED_FAILED_BUILD);
    observation_free(&sound);
    observation_free(&broken);
}

static void observe_sum(void *fixture, size_t index) {
    (void)index;
    Observation observation = observe(fixture, (Request){.program = sum("#define VALUE 1\n")});
    observation_free(&observation);
}

static void threads_never_build_a_step_twice(void **state) {
    parallel_for(4, 4, observe_sum, *state);
    assert_int_equal(count(*state, "compile"), 2);
    assert_int_equal(count(*state, "run"), 4);
}

static void blames_the_first_broken_step_and_remembers_it(void **state) {
    for (int round = 0; round < 2; round++) {
        const Program *program = testing_program("a.c", "#error \"out of memory\"\n", "b.c", "?", NULL);
        Observation observation = observe(*state, (Request){.program = program});
        assert_int_equal(observation.reach, REACHED_FAILED_BUILD);
        assert_string_equal(observation.failed_step, "a.c.o");
        assert_string_equal(observation.failed_tool, "gcc");
        assert_true(string_starts(text_string(&observation.build.output), "a.c:1:2: error"));
        observation_free(&observation);
    }
    assert_true(count(*state, "cache hit") >= 1);
}

/* An nvcc whose host compiler first runs `prelude`, whenever it is given main.c. */
static void sabotage(Fixture *fixture, const char *prelude) {
    char *host = path_join(fixture->folder, "host-gcc"), *nvcc = path_join(fixture->folder, "nvcc");
    char *host_text =
        string_format("#!/bin/sh\ncase \"$*\" in *' main.c '*) %s;; esac\nexec gcc \"$@\"\n", prelude);
    char *nvcc_text = string_format("#!/bin/sh\nexec %s -ccbin %s \"$@\"\n", fixture->machine.nvcc, host);
    assert_true(file_write(host, host_text, strlen(host_text), NULL) && chmod(host, S_IRWXU) == 0);
    assert_true(file_write(nvcc, nvcc_text, strlen(nvcc_text), NULL) && chmod(nvcc, S_IRWXU) == 0);
    string_set(&fixture->machine.nvcc, nvcc);
    free(nvcc_text);
    free(host_text);
    free(host);
}

static void names_the_stage_that_crashed(void **state) {
    sabotage(*state, "kill -SEGV $$");
    Observation observation = observe(*state, (Request){.program = sum("#define VALUE 1\n")});
    assert_int_equal(observation.reach, REACHED_FAILED_BUILD);
    assert_string_equal(observation.failed_tool, "host-gcc");
    assert_int_equal(observation.build.ending, ENDED_BY_SIGNAL);
    assert_int_equal(observation.build.status, SIGSEGV);
    observation_free(&observation);
}

static void retries_a_compiler_that_was_killed(void **state) {
    sabotage(*state, "mkdir ../../shared/once 2>/dev/null && kill -9 $$");
    expect_status(observe(*state, (Request){.program = sum("#define VALUE 1\n")}), 11);
    assert_int_equal(count(*state, "retry"), 1);
}

static void gives_no_verdict_while_the_trouble_lasts(void **state) {
    sabotage(*state, "echo 'cc1: out of memory allocating 64 bytes' >&2; exit 1");
    Observation observation = observe(*state, (Request){.program = sum("#define VALUE 1\n")});
    assert_int_equal(observation.reach, REACHED_NOTHING);
    assert_string_equal(observation.trouble, "a compiler ran out of memory");
    observation_free(&observation);
}

static void seeds_only_objects_that_cannot_reach_the_captured_copy(void **state) {
    const Fixture *fixture = *state;
    char *captured = path_join(fixture->folder, "captured");
    const char *main_text = "#ifndef DATA\n#define DATA \"data\"\n#endif\n"
                            "const char *volatile data = DATA;\nint main(void) { return *data == '/'; }\n";
    const Program *program = testing_program("main.c", main_text, "name.c", "char *name = __FILE__;\n", NULL);
    assert_true(program_write(program, captured, false, NULL));
    char *built = process_output("sh", "-c",
                                 "cd $0 && gcc -c -DDATA=\\\"$0/data\\\" main.c -o main.c.o &&"
                                 "gcc -c $0/name.c -o name.c.o",
                                 captured, NULL);
    assert_non_null(built);
    runner_seed(fixture->runner, program, captured);
    expect_status(observe(fixture, (Request){.program = program}), 0);
    assert_int_equal(count(fixture, "compile"), 1);
    free(built);
    free(captured);
}

static void forgets_an_output_that_a_run_changed(void **state) {
    const char *text = "#include <sys/stat.h>\nint main(void) { return chmod(\"app\", 0); }\n";
    expect_status(observe(*state, (Request){.program = testing_program("main.c", text, NULL)}), 0);
    expect_status(observe(*state, (Request){.program = testing_program("main.c", text, NULL)}), 0);
    assert_int_equal(count(*state, "link"), 2);
}

static void runs_a_script_beside_the_files_alone(void **state) {
    Strings environment = strings_split("COLOUR=a $b", ",");
    Request request = {.trial = TRIAL_SCRIPT,
                       .program = sum(""),
                       .script = "ls . \"$TMPDIR\" | grep -v :; echo \"$# $COLOUR\"; sleep 600",
                       .environment = &environment,
                       .time_limit = 3};
    Observation observation = observe(*state, request);
    assert_int_equal(observation.run.ending, ENDED_BY_TIME_LIMIT);
    assert_string_equal(text_string(&observation.run.output), "main.c\nother.c\nvalue.h\n\n0 a $b\n");
    observation_free(&observation);
    strings_free(&environment);
}

static void runs_a_bare_command_in_place_without_nvcc(void **state) {
    Fixture *fixture = *state;
    string_set(&fixture->machine.nvcc, NULL);
    char *here = path_absolute("."), *mark = path_join(fixture->folder, "mark");
    Recipe recipe = {.run = string_format("touch %s && printf %%s \"$(pwd -P)\"", mark)};
    Observation observation = observe(fixture, (Request){.program = program_new((Sources){0}, recipe)});
    assert_string_equal(text_string(&observation.run.output), here);
    assert_true(file_exists(mark));
    observation_free(&observation);
    free(mark);
    free(here);
}

static void cache_forgets_what_was_used_longest_ago(void **state) {
    const Fixture *fixture = *state;
    char *folder = path_join(fixture->folder, "cache"), *file = path_join(fixture->folder, "file");
    Cache *cache = cache_new(folder, 10);
    StepResult result = {0};
    for (uint64_t key = 1; key <= 3; key++) {
        assert_true(file_replace(file, "four", 4, NULL));
        cache_store(cache, (Hash){.low = key}, file, &result);
        assert_true(cache_peek(cache, (Hash){.low = 1}, file, &result));
        step_result_free(&result);
    }
    assert_false(cache_peek(cache, (Hash){.low = 2}, file, &result));
    Strings kept = folder_list(folder);
    assert_int_equal(kept.count, 2);
    strings_free(&kept);
    cache_delete(cache);
    free(file);
    free(folder);
}

static void a_cancelled_build_leaves_its_steps_to_the_next(void **state) {
    const Cancel cancel = {.raised = true};
    Observation observation =
        observe(*state, (Request){.program = sum("#define VALUE 1\n"), .cancel = &cancel});
    assert_int_equal(observation.reach, REACHED_NOTHING);
    observation_free(&observation);
    expect_status(observe(*state, (Request){.program = sum("#define VALUE 1\n")}), 11);
}

static void expect_frame(const json_t *frame, const char *function, const char *file, int line) {
    assert_string_equal(json_get_string(frame, "function"), function);
    assert_string_equal(json_get_string(frame, "file"), file);
    assert_int_equal(json_get_integer(frame, "line"), line);
}

static void resolves_stacks_through_inlining_and_the_cache(void **state) {
    const char *header =
        "namespace box {\ntemplate <class T> void poke(T *at) {\n*(volatile T *)at = 1;\n}\n}\n";
    const char *text =
        "#include \"../poke.h\"\nint *volatile nowhere;\nint main() {\nbox::poke(nowhere);\n}\n";
    Strings flags = strings_split("-O2", " ");
    for (int round = 0; round < 2; round++) {
        const Program *program = testing_program("src/main.cpp", text, "poke.h", header, NULL);
        Observation observation =
            observe(*state, (Request){.program = program, .flags = &flags, .probe = true});
        assert_int_equal(observation.run.ending, ENDED_BY_SIGNAL);
        const json_t *stack = json_object_get(json_array_get(observation.events, 0), "stack");
        assert_true(json_array_size(stack) > 2);
        expect_frame(json_array_get(stack, 0), "box::poke", "poke.h", 3);
        expect_frame(json_array_get(stack, 1), "main", "src/main.cpp", 4);
        assert_null(json_get_string(json_array_get(stack, 2), "file"));
        observation_free(&observation);
    }
    strings_free(&flags);
}

/* Only the assembler rejects it. */
static void stops_after_the_tool_that_is_meant_to_fail(void **state) {
    const char *tools[] = {"cudafe++", NULL, "cudafe++"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const Program *program = testing_program("a.cu", "int main() { asm(\"no_such_thing\"); }\n", NULL);
        Observation observation =
            observe(*state, (Request){.trial = TRIAL_BUILD, .program = program, .failing_tool = tools[i]});
        assert_int_equal(observation.reach, tools[i] ? REACHED_BUILD : REACHED_FAILED_BUILD);
        observation_free(&observation);
    }
    assert_int_equal(count(*state, "compile"), 2);
    assert_int_equal(count(*state, "link"), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* This ssh stays on this machine. */
static void a_snapshot_comes_home_from_a_board(void **state) {
    static const char ssh[] = "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done\nexec sh -c \"$3\"\n";
    Fixture *fixture = *state, remote = *fixture;
    char *path = path_join(fixture->folder, "ssh"), *old_path = string_copy(getenv("PATH")),
         *new_path = string_format("%s:%s", fixture->folder, old_path),
         *scratch = path_join(fixture->folder, "remote"), *snapshot = path_join(fixture->folder, "snapshot"),
         *taken = path_join(snapshot, "taken");
    assert_true(file_write(path, ssh, strlen(ssh), NULL) && chmod(path, 0700) == 0 &&
                folder_make(snapshot, NULL));
    setenv("PATH", new_path, 1);
    remote.runner = runner_new(&(RunnerOptions){.machine = &fixture->machine,
                                                .scratch = scratch,
                                                .jobs = 1,
                                                .remote = "board",
                                                .stats = fixture->stats},
                               NULL);
    assert_non_null(remote.runner);
    Recipe recipe = {.run = string_copy("echo \"$CURED_SNAPSHOT\" >\"$CURED_SNAPSHOT/taken\"")};
    expect_status(
        observe(&remote,
                (Request){.program = program_new((Sources){0}, recipe), .probe = true, .snapshot = snapshot}),
        0);
    runner_delete(remote.runner);
    setenv("PATH", old_path, 1);
    Text there = {0};
    assert_true(file_read(taken, &there, NULL));
    assert_false(string_starts(text_string(&there), fixture->folder));
    text_free(&there);
    free(taken);
    free(snapshot);
    free(scratch);
    free(new_path);
    free(old_path);
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(rebuilds_only_what_a_change_reaches),
        TEST(keys_cover_what_the_compiler_read_and_no_more),
        TEST(a_header_that_comes_or_goes_changes_the_key),
        TEST(a_header_that_appears_reaches_the_toolkits_prelude),
        TEST(keys_cover_the_device_view),
        TEST(threads_never_build_a_step_twice),
        TEST(blames_the_first_broken_step_and_remembers_it),
        TEST(names_the_stage_that_crashed),
        TEST(stops_after_the_tool_that_is_meant_to_fail),
        TEST(retries_a_compiler_that_was_killed),
        TEST(gives_no_verdict_while_the_trouble_lasts),
        TEST(seeds_only_objects_that_cannot_reach_the_captured_copy),
        TEST(forgets_an_output_that_a_run_changed),
        TEST(runs_a_script_beside_the_files_alone),
        TEST(runs_a_bare_command_in_place_without_nvcc),
        TEST(cache_forgets_what_was_used_longest_ago),
        TEST(a_cancelled_build_leaves_its_steps_to_the_next),
        TEST(resolves_stacks_through_inlining_and_the_cache),
        TEST(a_snapshot_comes_home_from_a_board),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
