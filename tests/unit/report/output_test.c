/* The output folder: what is in it, what stays out of it, and what it survives. */
#include "support/testing.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "report/report.h"

typedef struct Case {
    Arena arena;
    const char *root, *out;
    Frame site;
    Failure failure;
    Goal goal;
    Machine machine;
    json_t *judge;
    Result result;
    Error error;
} Case;

static const char *keep(Case *test, char *string) {
    assert_non_null(string);
    const char *kept = arena_string(&test->arena, string);
    free(string);
    return kept;
}

static const char *in_out(Case *test, const char *name) {
    return keep(test, path_join(test->out, name));
}

static const char *read_out(Case *test, const char *name) {
    Text text = {0};
    assert_true(file_read(in_out(test, name), &text, NULL));
    return keep(test, text_take(&text));
}

static void use_source(Case *test, const char *path, const char *text) {
    const Program *program = testing_program(path, text, NULL);
    ReproducerOptions options = {.failure = &test->failure, .goal = &test->goal, .folded = true};
    program_release(test->result.reproducer);
    test->result.reproducer = reproducer_new(program, &options, NULL);
    test->result.archive.files = test->result.reproducer;
    test->result.after = program_size(program);
    program_release(program);
}

static int set_up(void **state) {
    setenv("HOME", "/home/ada", 1);
    setenv("USER", "ada", 1);
    Case *test = memory_new(sizeof *test);
    test->root = keep(test, folder_make_unique("/tmp/cured-test.", NULL));
    test->out = keep(test, path_join(test->root, "deep/out"));
    test->site =
        (Frame){.function = "lidar::Pool::run", .file = "plugins/pool.cu", .line = 41, .module = "infer"};
    test->failure =
        (Failure){.error = "cudaErrorNoKernelImageForDevice",
                  .call = "cudaLaunchKernel",
                  .kernel = "pool_kernel",
                  .phase = PHASE_HOST,
                  .stack = {&test->site, 1, 1},
                  .cause = "libpool.a holds only sm_87 code for __global__ pool_kernel<<<1,1>>>."};
    test->machine = (Machine){.gpu = {.kind = GPU_MODEL, .architecture = "sm_90", .name = "H100"},
                              .toolkit_version = "13.0.88",
                              .host_compiler = "g++ 12.2.0",
                              .system = "Debian 12"};
    test->judge = json_pack("{ss}", "good_nvcc", "/home/ada/cuda/nvcc");
    test->result =
        (Result){.minimal = true,
                 .failure = &test->failure,
                 .goal = &test->goal,
                 .machine = &test->machine,
                 .project = "/home/ada/lidar",
                 .scratch = "/tmp/cured.x1",
                 .before = {.files = 21, .lines = 870, .tokens = 7400},
                 .counts = {.proposed = 160, .gated = 30, .built = 50, .broken = 2, .accepted = 19},
                 .seconds = 58.25,
                 .output = "cudaErrorNoKernelImageForDevice\n",
                 .judge = test->judge};
    use_source(test, "main.cu", "int main() {}\n");
    *state = test;
    return 0;
}

static int tear_down(void **state) {
    Case *test = *state;
    folder_remove(test->root);
    program_release(test->result.reproducer);
    json_decref(test->judge);
    error_free(&test->error);
    arena_free(&test->arena);
    free(test);
    return 0;
}

static void publish(Case *test) {
    Output *output = output_open(test->out, file_exists(test->out), &test->error);
    assert_non_null(output);
    assert_true(output_publish(output, &test->result, &test->error));
    output_close(output, true);
}

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part)) {
        fail_msg("no \"%s\" in:\n%s", part, text);
    }
}

static void assert_lacks(const char *text, const char *part) {
    if (strstr(text, part)) {
        fail_msg("\"%s\" in:\n%s", part, text);
    }
}

static const char *list(Case *test, const char *folder) {
    Strings names = folder_list(in_out(test, folder));
    const char *joined = keep(test, strings_join(&names, " "));
    strings_free(&names);
    return joined;
}

static void assert_refused(Case *test, bool resuming, const char *message) {
    assert_null(output_open(test->out, resuming, &test->error));
    assert_has(test->error.message, message);
}

static void the_report_answers_what_will_be_asked(void **state) {
    Case *test = *state;
    publish(test);
    const char *report = read_out(test, "report.md");
    assert_has(report, "# cudaErrorNoKernelImageForDevice from `cudaLaunchKernel` of `pool_kernel` on a "
                       "modelled sm_90\n");
    assert_has(report, "`cured verify`");
    assert_has(report, "`main.cu`\n```cpp\nint main() {}\n```\n");
    assert_has(report, "```sh\nnvcc main.cu -o app\n./app\n```\n");
    assert_has(report, "sm_87 code for `__global__` `pool_kernel<<<1,1>>>`.\n");
    assert_has(report, "`plugins/pool.cu:41` in `lidar::Pool::run`");
    assert_has(report, "- Toolkit: nvcc 13.0.88\n- Host compiler: g++ 12.2.0\n- OS: Debian 12\n");
    assert_lacks(report, "stopped");
}

static void a_diagnosis_says_which_program_it_is_of(void **state) {
    Case *test = *state;
    publish(test);
    assert_has(read_out(test, "report.md"), "**Diagnosis, in the original project:** ");
    Failure own = {.error = test->failure.error, .cause = "It is too small."};
    test->result.final_failure = &own;
    publish(test);
    assert_has(read_out(test, "report.md"), "**Diagnosis:** It is too small. In the original project: ");
}

static void the_report_tells_of_limits_and_survives_backticks(void **state) {
    Case *test = *state;
    char *matter = "passes without `-gencode a=b_`, or with *b.cu first";
    Strings matters = {&matter, 1, 1};
    test->machine.gpu.kind = GPU_REAL;
    test->failure.guard = GUARD_KERNEL;
    test->failure.rate = 0.25;
    test->failure.rate_runs = 40;
    test->result.final_rate = 0.5;
    test->result.minimal = false;
    test->result.matters = &matters;
    use_source(test, "main.cu", "/*\n````\n\xe9*/");
    publish(test);
    const char *report = read_out(test, "report.md");
    assert_has(report, "`````cpp\n/*\n````\n\xef\xbf\xbd*/\n`````\n");
    assert_has(report, "stopped early");
    assert_has(report, "\n- passes without `-gencode a=b_`, or with `*b.cu` first\n");
    assert_has(report, "25% of 40 runs, and this reproducer in 50%");
    assert_has(report, "**Kept whole:** the kernel");
    assert_lacks(report, "modelled");
}

static void folders_and_names_of_the_machine_stay_out(void **state) {
    Case *test = *state;
    struct utsname system;
    assert_int_equal(uname(&system), 0);
    test->result.output = arena_format(&test->arena,
                                       "\x1b[31m/tmp/cured.x1/c/17/main.cu:3: /tmp/cured.x1/c/17/app\n"
                                       "/home/ada/lidar/a.cfg -I/home/ada/x ada@%s adapter\n",
                                       system.nodename);
    publish(test);
    assert_has(read_out(test, "report.md"),
               "```text\nmain.cu:3: app\na.cfg -I<home>/x <name>@<name> adapter\n```");
    assert_lacks(read_out(test, "result.json"), "ada");
}

static void an_anonymized_report_has_no_original_name(void **state) {
    Case *test = *state;
    Failure renamed = test->failure;
    renamed.kernel = "k1";
    renamed.cause = "k1 is launched from Pool at plugins/pool.cu:41 in lidar";
    test->result.anonymized = true;
    test->result.final_failure = &renamed;
    use_source(test, "a.cu", "__global__ void k1() {}\n");
    for (int with_final = 1; with_final >= 0; with_final--) {
        test->result.final_failure = with_final ? &renamed : NULL;
        publish(test);
        const char *report = read_out(test, "report.md");
        assert_has(report, with_final ? "of `k1` on" : "`cudaLaunchKernel` on");
        assert_null(strcasestr(report, "pool"));
        assert_lacks(report, "lidar");
    }
}

#define UNUSED "a.cu(3): warning #177-D: variable \"n\" was declared but never referenced\n"
#define QUOTE                                                                                    \
    "      int n;\n          ^\n\nRemark: The warnings can be suppressed with \"-diag-suppress " \
    "<warning-number>\"\n\n"
#define FORMAT "b.cpp:2:5: warning: too many arguments for format [-Wformat-extra-args]\n"

static void warnings_stand_once_and_apart_from_the_output(void **state) {
    Case *test = *state;
    test->result.output = UNUSED QUOTE UNUSED QUOTE
        "b.cpp: In function 'int main()':\n" FORMAT
        "    2 |   printf(\"\", 1);\n      |          ^~\n  step 1\nwarning: low memory\n";
    publish(test);
    assert_has(read_out(test, "report.md"), "warns:**\n```text\n" UNUSED FORMAT "```\n");
    assert_has(read_out(test, "report.md"), "output:**\n```text\n  step 1\nwarning: low memory\n```\n");
    test->failure.phase = PHASE_BUILD;
    publish(test);
    assert_lacks(read_out(test, "report.md"), "The compiler warns");
}

static void advice_is_given_once(void **state) {
    Case *test = *state;
    Failure reduced = test->failure;
    test->failure.cause = "libpool.a is old; it has no PTX; the GPU is new; add a target.";
    reduced.cause = "a.cu is old; the GPU is new; add a target.";
    test->result.final_failure = &reduced;
    publish(test);
    assert_has(read_out(test, "report.md"), "a.cu is old; the GPU is new; add a target. "
                                            "In the original project: libpool.a is old; it has no PTX.\n");
}

static void the_archive_has_no_owner_and_no_time(void **state) {
    Case *test = *state;
    publish(test);
    const char *path = in_out(test, "repro.tar.gz");
    assert_string_equal(keep(test, process_output("tar", "-tzf", path, NULL)),
                        "report.md\nrepro/main.cu\nrepro/repro.sh\n");
    assert_string_equal(keep(test, process_output("tar", "-xzOf", path, "report.md", NULL)),
                        read_out(test, "report.md"));
    const char *listing = keep(test, process_output("tar", "--utc", "-tvzf", path, "repro/repro.sh", NULL));
    assert_has(listing, "-rwxr-xr-x 0/0 ");
    assert_has(listing, " 2000-01-01 00:00 ");
    assert_memory_equal(read_out(test, "repro.tar.gz"), "\x1f\x8b\x08", 3);
    Text bytes = {0};
    assert_true(file_read(path, &bytes, NULL));
    assert_memory_equal(bytes.bytes + 3, "\0\0\0\0\0", 5);
    text_free(&bytes);
}

static void result_json_has_all_that_schema_1_had(void **state) {
    Case *test = *state;
    publish(test);
    json_t *written = json_read_file(in_out(test, "result.json"), NULL);
    json_t *sample = json_read_file(CURED_ROOT "/tests/unit/samples/output-1/result.json", NULL);
    assert_int_equal(json_object_del(sample, "version"), 0);
    for (void *member = json_object_iter(sample); member; member = json_object_iter_next(sample, member)) {
        const char *key = json_object_iter_key(member);
        if (!json_equal(json_object_iter_value(member), json_object_get(written, key))) {
            fail_msg("\"%s\" has changed:\n%s", key, read_out(test, "result.json"));
        }
    }
    json_decref(sample);
    json_decref(written);
}

static void a_copied_folder_of_schema_1_is_read_for_another_user(void **state) {
    Case *test = *state;
    const Program *files = NULL;
    json_t *judge = NULL;
    setenv("HOME", "/home/bob", 1);
    assert_true(output_read(CURED_ROOT "/tests/unit/samples/output-1", &files, &judge, &test->error));
    assert_int_equal(files->sources.count, 2);
    assert_int_equal(program_source(files, "main.cu")->kind, SOURCE_CODE);
    assert_string_equal(json_get_string(judge, "good_nvcc"), "/home/bob/cuda/nvcc");
    program_release(files);
    json_decref(judge);

    assert_false(output_read(test->out, &files, &judge, &test->error));
    assert_has(test->error.message, "holds no result.json");
    assert_true(file_write(in_out(test, "result.json"), "{\"schema\": 2}", 13, NULL));
    assert_false(output_read(test->out, &files, &judge, &test->error));
    assert_has(test->error.message, "use a newer cured");
}

static void a_folder_with_other_files_is_left_alone(void **state) {
    Case *test = *state;
    assert_true(file_write(in_out(test, "report.md"), "mine", 4, NULL));
    assert_refused(test, false, "is not empty");
    assert_refused(test, true, "no reduction to resume");
    assert_string_equal(list(test, "."), "report.md");
    test->out = in_out(test, "report.md");
    assert_refused(test, false, "is a file");
}

static void a_folder_serves_one_run(void **state) {
    Case *test = *state;
    Output *output = output_open(test->out, false, NULL);
    assert_refused(test, false, "another cured is using");
    assert_refused(test, true, "another cured is using");
    output_close(output, true);
    assert_false(file_exists(keep(test, path_join(test->root, "deep"))));

    output = output_open(test->out, false, NULL);
    assert_true(file_write(keep(test, path_join(output_state_folder(output), "journal")), "1", 1, NULL));
    output_close(output, false);
    assert_refused(test, false, "cured resume");
    publish(test);
    assert_refused(test, false, "result of an earlier run");
    assert_string_equal(list(test, "."), ".cured report.md repro repro.tar.gz result.json");
}

static void a_full_disk_leaves_the_last_result(void **state) {
    Case *test = *state;
    publish(test);
    const char *report = read_out(test, "report.md");
    use_source(test, "other.cu", "int main() {}\n");
    Output *output = output_open(test->out, true, NULL);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t room = 0; room < strlen(report); room += 100) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
        bool published = output_publish(output, &test->result, &test->error);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_false(published);
        assert_string_equal(list(test, "repro"), "main.cu repro.sh");
        assert_string_equal(read_out(test, "report.md"), report);
    }
    assert_true(output_publish(output, &test->result, NULL));
    assert_string_equal(list(test, "repro"), "other.cu repro.sh");
    output_close(output, false);
}

static void publish_until_killed(Case *test) {
    Output *output = output_open(test->out, true, NULL);
    for (unsigned round = 0; output; round++) {
        use_source(test, round % 2 ? "main.cu" : "other.cu", "int main() {}\n");
        if (!output_publish(output, &test->result, NULL)) {
            break;
        }
    }
    _exit(1);
}

static void a_kill_leaves_a_whole_reproducer(void **state) {
    Case *test = *state;
    publish(test);
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++) {
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0) {
            publish_until_killed(test);
        }
        clock_sleep(testing_random(&seed, 300) / 1e4);
        kill(child, SIGKILL);
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status));

        const Program *files = NULL;
        json_t *judge = NULL;
        assert_true(output_read(test->out, &files, &judge, NULL));
        assert_int_equal(files->sources.count, 2);
        assert_string_equal(files->sources.items[0]->text, "int main() {}\n");
        assert_has(program_source(files, "repro.sh")->text, files->sources.items[0]->path);
        program_release(files);
        json_decref(judge);
    }
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_report_answers_what_will_be_asked),
        CASE(a_diagnosis_says_which_program_it_is_of),
        CASE(the_report_tells_of_limits_and_survives_backticks),
        CASE(folders_and_names_of_the_machine_stay_out),
        CASE(an_anonymized_report_has_no_original_name),
        CASE(advice_is_given_once),
        CASE(warnings_stand_once_and_apart_from_the_output),
        CASE(the_archive_has_no_owner_and_no_time),
        CASE(result_json_has_all_that_schema_1_had),
        CASE(a_copied_folder_of_schema_1_is_read_for_another_user),
        CASE(a_folder_with_other_files_is_left_alone),
        CASE(a_folder_serves_one_run),
        CASE(a_full_disk_leaves_the_last_result),
        CASE(a_kill_leaves_a_whole_reproducer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
