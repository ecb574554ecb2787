/* Programs that share a process go as they would alone, and the others get one of their own. The driver is a
 * stand-in, whose only error a program sets by hand. */
#include "support/building.h"

#include "base/file.h"
#include "base/path.h"
#include "program/variables.h"
#include "runner/runner.h"

static const char driver[] =
    "int spoilt;\n"
    "int cuInit(void) { return 0; } int cuDevicePrimaryCtxRetain(void) { return 0; }\n"
    "int cuCtxSetCurrent(void) { return 0; } int cuCtxSynchronize(void) { return spoilt; }\n"
    "int cuStreamQuery(void) { return spoilt; } int cuMemGetInfo_v2(void) { return 0; }\n"
    "int cuMemFree_v2(void) { return 0; } int cuMemFreeHost(void) { return 0; }\n";

/* Each prints its process first. */
static const char program_form[] =
    "#include <cstdio>\n#include <cstdlib>\n#include <dlfcn.h>\n#include <unistd.h>\n"
    "%s\nint main(int count, char **words) {\n"
    "printf(\"%%d \", getpid()); fflush(stdout);\n%s\n}\n";

typedef struct Fixture {
    char *folder, *scratch, *search_path;
    Machine machine;
    Runner *runner;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = memory_new(sizeof *fixture);
    fixture->folder = folder_make_unique("/tmp/warm-test-", NULL);
    fixture->scratch = path_join(fixture->folder, "scratch");
    fixture->search_path = string_format("LD_LIBRARY_PATH=%s", fixture->folder);
    Strings words = strings_split("cc -shared -fPIC -x c - -o libcuda.so.1", " ");
    Outcome built = process_run(&(Command){.words = &words, .folder = fixture->folder, .input = driver});
    fixture->machine = (Machine){.nvcc = path_find_program("nvcc"),
                                 .gpu = {.kind = GPU_REAL, .devices = strings_split("901", " ")}};
    fixture->runner =
        runner_new(&(RunnerOptions){.machine = &fixture->machine, .scratch = fixture->scratch}, NULL);
    bool is_ready = outcome_succeeded(&built) && fixture->runner;
    outcome_free(&built);
    strings_free(&words);
    return !is_ready;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    runner_delete(fixture->runner);
    machine_free(&fixture->machine);
    folder_remove(fixture->folder);
    free(fixture->search_path);
    free(fixture->scratch);
    free(fixture->folder);
    free(fixture);
    return 0;
}

typedef struct Expected {
    const char *globals, *body, *output;
    bool is_warm;
    Ending ending;
    int status;
    double time_limit;
} Expected;

/* Returns the process. */
static long expect(const Fixture *fixture, Expected expected) {
    char *text = string_format(program_form, expected.globals ? expected.globals : "", expected.body);
    const Program *built = building_program(testing_program("a.cpp", text, "note.txt", "noted", NULL),
                                            "a.cpp -o app", "./app 'two words' ''");
    Recipe recipe = recipe_copy(&built->recipe);
    recipe.is_sealed = true;
    strings_add(&recipe.environment, fixture->search_path);
    Request request = {.program = program_with_recipe(built, recipe),
                       .probe = true,
                       .may_be_warm = true,
                       .time_limit = expected.time_limit};
    Observer observer = runner_observer(fixture->runner);
    Observation seen = observer.observe(observer.context, &request);
    assert_int_equal(seen.reach, REACHED_RUN);
    char *rest = NULL;
    long process = strtol(text_string(&seen.run.output), &rest, 10);
    assert_string_equal(rest + 1, expected.output ? expected.output : "");
    assert_int_equal(seen.was_warm, expected.is_warm);
    assert_int_equal(seen.run.ending, expected.ending);
    if (expected.ending != ENDED_BY_TIME_LIMIT) {
        assert_int_equal(seen.run.status, expected.status);
    }
    observation_free(&seen);
    program_release(request.program);
    program_release(built);
    free(text);
    return process;
}

static void each_starts_afresh_in_the_same_process(void **state) {
    Expected counting = {
        .globals = "#include <iostream>\nint runs; thread_local int own;\n"
                   "struct Last { ~Last() { fputs(\"!\", stderr); } } last;",
        .body = "char note[9]; fscanf(fopen(\"note.txt\", \"r\"), \"%8s\", note);\n"
                "std::cout << ++runs << ++own << rand() % 10 << count << words[1] << note << std::flush;\n"
                "exit(7);",
        .output = "1133two wordsnoted!",
        .is_warm = true,
        .status = 7};
    long first = expect(*state, counting);
    assert_int_equal(expect(*state, counting), first);
    assert_int_equal(expect(*state, (Expected){.body = "return 259;", .is_warm = true, .status = 3}), first);
}

static const Expected sound = {.body = "", .is_warm = true};

static void a_fault_or_a_hang_spoils_the_process(void **state) {
    Expected faulting = {.body = "*(int *)dlsym(dlopen(\"libcuda.so.1\", RTLD_NOW), \"spoilt\") = 700;",
                         .is_warm = true};
    long first = expect(*state, faulting), second = expect(*state, sound);
    assert_int_not_equal(first, second);
    Expected hanging = {.body = "pause();", .is_warm = true, .ending = ENDED_BY_TIME_LIMIT, .time_limit = 1};
    assert_int_equal(expect(*state, hanging), second);
    assert_int_not_equal(expect(*state, sound), second);
}

static void a_crash_is_not_blamed_on_one_that_came_later(void **state) {
    long shared = expect(*state, sound);
    Expected crashing = {
        .body = "if (!fopen(\"marker\", \"wx\")) return 1; abort();", .ending = ENDED_BY_SIGNAL, .status = 6};
    assert_int_not_equal(expect(*state, crashing), shared);
}

static void what_would_notice_gets_its_own_process(void **state) {
    expect(*state, (Expected){.body = "getopt(count, words, \"a\"); printf(\"%d\", optind);", .output = "1"});
    expect(*state, (Expected){.globals = "thread_local int five = 5;", .body = "return five;", .status = 5});
}

static void files_of_others_are_out_of_reach(void **state) {
    char *folder = folder_make_unique("/dev/shm/warm-test-", NULL), *path = path_join(folder, "weights");
    char *body = string_format("fopen(\"%s\", \"w\");", path);
    Text left = {0};
    assert_true(file_write(path, "mine", strlen("mine"), NULL));
    expect(*state, (Expected){.body = body, .is_warm = true});
    assert_true(file_read(path, &left, NULL));
    folder_remove(folder);
    assert_string_equal(text_string(&left), "mine");
    text_free(&left);
    free(body);
    free(path);
    free(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_starts_afresh_in_the_same_process),
        cmocka_unit_test(a_fault_or_a_hang_spoils_the_process),
        cmocka_unit_test(a_crash_is_not_blamed_on_one_that_came_later),
        cmocka_unit_test(files_of_others_are_out_of_reach),
        cmocka_unit_test(what_would_notice_gets_its_own_process),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
