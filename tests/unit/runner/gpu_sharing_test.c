/* Runs are spread over GPUs, can have one alone, and are no verdict if the GPU fails them. The GPUs here
 * are names that no machine has, and the runs are scripts that say which they were given. */
#include "support/testing.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/parallel.h"
#include "program/variables.h"
#include "runner/discover.h"
#include "runner/local/turnstile.h"
#include "runner/runner.h"
#include "runner/slots.h"

typedef struct Fixture {
    char *scratch;
    Machine machine;
    Runner *runner;
    char *outputs[2];
    bool needs_all;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = memory_new(sizeof *fixture);
    fixture->scratch = folder_make_unique("/tmp/gpu-sharing-test-", NULL);
    fixture->machine.gpu = (Gpu){.kind = GPU_REAL, .devices = strings_split("901 902", " ")};
    fixture->runner =
        runner_new(&(RunnerOptions){.machine = &fixture->machine, .scratch = fixture->scratch}, NULL);
    return !fixture->runner;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    runner_delete(fixture->runner);
    machine_free(&fixture->machine);
    folder_remove(fixture->scratch);
    free(fixture->outputs[0]);
    free(fixture->outputs[1]);
    free(fixture->scratch);
    free(fixture);
    return 0;
}

static Observation run_script(const Fixture *fixture, const char *script) {
    const Program *files = testing_program("a.h", "", NULL);
    Recipe recipe = {.is_sealed = true, .fits_one_gpu = !fixture->needs_all};
    Request request = {
        .trial = TRIAL_SCRIPT, .program = program_with_recipe(files, recipe), .script = script};
    program_release(files);
    Observer observer = runner_observer(fixture->runner);
    Observation observation = observer.observe(observer.context, &request);
    program_release(request.program);
    return observation;
}

/* Each waits until both have started. On its way, it makes its TMPDIR from the root down, as
 * compute-sanitizer does, which must cost no turn. */
static void meet(void *context, size_t index) {
    Fixture *fixture = context;
    Observation observation = run_script(
        fixture, "mkdir /tmp 2>/dev/null; cd ../../shared; touch run$$; printf $CUDA_VISIBLE_DEVICES;"
                 "until [ $(ls run* | wc -l) = 2 ]; do sleep 0.05; done");
    fixture->outputs[index] = text_take(&observation.run.output);
    observation_free(&observation);
}

static void runs_at_one_time_get_different_gpus(void **state) {
    Fixture *fixture = *state;
    parallel_for(2, 2, meet, fixture);
    assert_true(strings_have(&fixture->machine.gpu.devices, fixture->outputs[0]));
    assert_true(strings_have(&fixture->machine.gpu.devices, fixture->outputs[1]));
    assert_string_not_equal(fixture->outputs[0], fixture->outputs[1]);
}

static void a_run_that_needs_all_gpus_gets_the_allotted_ones(void **state) {
    Fixture *fixture = *state;
    fixture->needs_all = true;
    setenv("CUDA_VISIBLE_DEVICES", "901,902", 1);
    parallel_for(2, 2, meet, fixture);
    assert_string_equal(fixture->outputs[0], "901,902");
    assert_string_equal(fixture->outputs[1], "901,902");
}

static void a_run_that_found_the_gpu_full_is_repeated(void **state) {
    Observation observation =
        run_script(*state, "mkdir ../../shared/once 2>/dev/null && echo out of memory || echo passed");
    assert_string_equal(text_string(&observation.run.output), "passed\n");
    observation_free(&observation);
}

static void a_lost_gpu_is_no_verdict(void **state) {
    Observation observation = run_script(*state, "echo no CUDA-capable device is detected; exit 1");
    assert_int_equal(observation.reach, REACHED_NOTHING);
    assert_string_equal(observation.trouble, "the GPU is gone");
    observation_free(&observation);
}

static void a_lane_that_is_had_alone_takes_no_other(void **state) {
    (void)state;
    const Cancel impatient = {.raised = true};
    Lanes *lanes = lanes_new(1);
    size_t lane;
    assert_true(lanes_enter(lanes, false, &impatient, &lane));
    assert_false(lanes_enter(lanes, true, &impatient, &lane));
    assert_true(lanes_enter(lanes, false, &impatient, &lane));
    lanes_leave(lanes, lane, false);
    lanes_leave(lanes, lane, false);
    assert_true(lanes_enter(lanes, true, &impatient, &lane));
    assert_false(lanes_enter(lanes, false, &impatient, &lane));
    lanes_delete(lanes);
}

/* A driver with two GPUs of one type around one of another. */
static const char driver_source[] =
    "#include <string.h>\n"
    "int cuInit(unsigned flags) { return 0; }\n"
    "int cuDriverGetVersion(int *version) { *version = 12020; return 0; }\n"
    "int cuDeviceGetCount(int *count) { *count = 3; return 0; }\n"
    "int cuDeviceGet(int *device, int index) { *device = index; return 0; }\n"
    "int cuDeviceGetName(char *name, int size, int d) { strcpy(name, d == 1 ? \"Old\" : \"New\"); return 0; "
    "}\n"
    "int cuDeviceGetAttribute(int *v, int a, int d) { *v = a == 76 ? 6 : d == 1 ? 7 : 8; return 0; }\n"
    "int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }\n";

static void expect_gpu(const char *wanted, GpuKind kind, const char *architecture, const char *devices) {
    Machine machine = {0};
    assert_true(discover_gpu(&machine.gpu, wanted, NULL));
    char *found = strings_join(&machine.gpu.devices, " ");
    assert_int_equal(machine.gpu.kind, kind);
    assert_string_equal(machine.gpu.architecture, architecture);
    assert_string_equal(found, devices);
    free(found);
    machine_free(&machine);
}

static void finds_the_gpus_that_the_user_means(void **state) {
    const Fixture *fixture = *state;
    Strings words = strings_split("cc -shared -fPIC -x c - -o libcuda.so.1", " ");
    Outcome built =
        process_run(&(Command){.words = &words, .folder = fixture->scratch, .input = driver_source});
    assert_true(outcome_succeeded(&built));
    setenv("LD_LIBRARY_PATH", fixture->scratch, 1);
    setenv("CUDA_VISIBLE_DEVICES", "4,5,6", 1);
    expect_gpu("auto", GPU_REAL, "sm_86", "4 6");
    expect_gpu("1", GPU_REAL, "sm_76", "5");
    expect_gpu("orin", GPU_MODEL, "sm_87", "");

    Gpu gpu = {0};
    Error error = {0};
    assert_false(discover_gpu(&gpu, "3", &error));
    assert_true(string_starts(error.message, "there is no GPU 3\n  0 is New\n  1 is Old\n"));
    error_free(&error);
    outcome_free(&built);
    strings_free(&words);
}

static void a_turnstile_admits_another_when_one_leaves_or_has_run_for_long(void **state) {
    (void)state;
    Turnstile *strict = turnstile_new(2, 3600), *lenient = turnstile_new(1, 0.01);
    assert_true(turnstile_enter(strict, 1, NULL) && turnstile_enter(strict, 2, NULL));
    assert_false(turnstile_enter(strict, 0, &(Cancel){.deadline = clock_now() + 0.1}));
    turnstile_leave(strict, 1);
    assert_true(turnstile_enter(strict, 3, NULL));
    assert_true(turnstile_enter(lenient, 1, NULL) && turnstile_enter(lenient, 2, NULL));
    turnstile_delete(strict);
    turnstile_delete(lenient);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(runs_at_one_time_get_different_gpus),
        TEST(a_run_that_needs_all_gpus_gets_the_allotted_ones),
        TEST(a_run_that_found_the_gpu_full_is_repeated),
        TEST(a_lost_gpu_is_no_verdict),
        cmocka_unit_test(a_turnstile_admits_another_when_one_leaves_or_has_run_for_long),
        cmocka_unit_test(a_lane_that_is_had_alone_takes_no_other),
        TEST(finds_the_gpus_that_the_user_means),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
