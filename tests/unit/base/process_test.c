/* Commands end as they say, stay within their limits and their folders, and leave nothing behind. */
#include "support/testing.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"

static Strings shell(const char *script) {
    Strings words = strings_split("sh -c", " ");
    strings_add(&words, script);
    return words;
}

static Outcome run(const char *script, Command command) {
    Strings words = shell(script);
    command.words = &words;
    Outcome outcome = process_run(&command);
    strings_free(&words);
    return outcome;
}

static void expect(Outcome outcome, Ending ending, int status, const char *output) {
    assert_int_equal(outcome.ending, ending);
    assert_int_equal(outcome.status, status);
    if (output) {
        assert_string_equal(text_string(&outcome.output), output);
    }
    outcome_free(&outcome);
}

static bool is_alive(const char *id) {
    return kill((pid_t)strtol(id, NULL, 10), 0) == 0;
}

static void tells_how_a_command_ended(void **state) {
    (void)state;
    expect(run("echo out; echo err >&2; exit 3", (Command){0}), ENDED_BY_EXIT, 3, "out\nerr\n");
    expect(run("echo out; echo err >&2", (Command){.separate_errors = true}), ENDED_BY_EXIT, 0, "out\n");
    expect(run("kill -SEGV $$", (Command){0}), ENDED_BY_SIGNAL, SIGSEGV, "");
    expect(run("kill 0", (Command){0}), ENDED_BY_SIGNAL, SIGTERM, "");
    expect(run("true", (Command){.folder = "/no/such"}), ENDED_UNSTARTED, 0,
           "cannot enter /no/such: No such file or directory");
    assert_null(process_output("no-such-program", NULL));
}

static void gives_input_folder_and_environment(void **state) {
    (void)state;
    Strings environment = strings_split("COLOUR=red HOME", " ");
    Command command = {.input = "given\n", .folder = "/", .environment = &environment};
    expect(run("cat; pwd; echo $COLOUR ${HOME-unset}; ulimit -c", command), ENDED_BY_EXIT, 0,
           "given\n/\nred unset\n0\n");
    strings_free(&environment);
}

static void enforces_limits(void **state) {
    (void)state;
    expect(run("sleep 600", (Command){.limits.seconds = 0.1}), ENDED_BY_TIME_LIMIT, 0, "");
    expect(run("while :; do :; done", (Command){.limits.busy_seconds = 0.1}), ENDED_BY_TIME_LIMIT, 0, "");
    expect(run("sleep 0.6", (Command){.limits.busy_seconds = 0.2}), ENDED_BY_EXIT, 0, "");
    expect(run("yes", (Command){.limits.enough = {"y\n", 3}}), ENDED_BY_EXIT, 1, "y\ny\ny\n");
    expect(run("echo y", (Command){.limits.enough = {"y\n", 2}}), ENDED_BY_EXIT, 0, "y\n");
    expect(run("yes", (Command){.limits.output_bytes = 4}), ENDED_BY_OUTPUT_LIMIT, 0, "y\ny\n");
    expect(
        run("{ head -c 60000000 /dev/zero; sleep 600; } | tail", (Command){.limits.memory_bytes = 30 << 20}),
        ENDED_BY_MEMORY_LIMIT, 0, NULL);
}

static void ends_a_daemon_with_its_command(void **state) {
    (void)state;
    Outcome outcome = run("setsid sh -c 'sleep 600 & echo $!'", (Command){0});
    assert_true(outcome_succeeded(&outcome) && outcome.output.size > 1);
    assert_false(is_alive(text_string(&outcome.output)));
    outcome_free(&outcome);
}

static bool waits_until(bool (*holds)(const char *), const char *subject, bool wanted) {
    for (double end = clock_now() + 120; holds(subject) != wanted && clock_now() < end;) {
        clock_sleep(0.01);
    }
    return holds(subject) == wanted;
}

static void leaves_nothing_after_being_killed(void **state) {
    char *scratch = path_join(*state, "scratch"), *note = path_join(scratch, "id");
    assert_true(folder_make(scratch, NULL));
    pid_t cured = fork();
    if (cured == 0) {
        folder_remover_new(scratch);
        run("setsid sleep 600 & echo $! > draft; mv draft id; wait", (Command){.folder = scratch});
        _exit(1);
    }
    Text id = {0};
    assert_true(waits_until(file_exists, note, true) && file_read(note, &id, NULL));
    assert_true(is_alive(text_string(&id)));
    kill(cured, SIGKILL);
    waitpid(cured, NULL, 0);
    assert_true(waits_until(is_alive, text_string(&id), false));
    assert_true(waits_until(file_exists, scratch, false));
    text_free(&id);
    free(note);
    free(scratch);
}

static bool is_confined(const char *folder) {
    Strings writable = {0};
    strings_take(&writable, path_join(folder, "own"));
    folder_make(writable.items[0], NULL);
    Outcome made = run("echo kept > other", (Command){.folder = folder});
    Outcome tried = run("exec 2>/dev/null; rm -f other; echo lost > other; echo new > own/file;"
                        "cat other own/file; kill -ABRT $$",
                        (Command){.folder = folder, .writable = &writable});
    bool confined =
        tried.ending == ENDED_BY_SIGNAL && string_equal(text_string(&tried.output), "kept\nnew\n");
    outcome_free(&made);
    outcome_free(&tried);
    strings_free(&writable);
    return confined;
}

static void writes_only_in_its_own_folder(void **state) {
    assert_true(is_confined(*state));
}

/* Makes this process and its descendants see a kernel from before Landlock. */
static bool hide_landlock(void) {
    enum { CREATE_RULESET = 444 };
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CREATE_RULESET, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(filter), filter}) == 0;
}

static void confines_by_bubblewrap_without_landlock(void **state) {
    enum { UNAVAILABLE = 77 };
    pid_t child = fork();
    if (child == 0) {
        _exit(!hide_landlock() ? UNAVAILABLE : !is_confined(*state));
    }
    int status;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == UNAVAILABLE) {
        skip();
    }
    assert_int_equal(status, 0);
}

static void talks_to_a_child(void **state) {
    (void)state;
    Strings words = shell("echo warning >&2; exec cat");
    Child *child = child_start(&(Command){.words = &words}, (ChildOptions){0});
    /* More than the pipes hold, so writing must not wait for a reader. */
    const size_t size = 3 << 20;
    char *block = memory_new(size);
    Text back = {0};
    assert_true(child_write(child, "one\n", 4, NULL) && child_write(child, block, size, NULL));
    char *line = child_read_line(child, NULL);
    assert_string_equal(line, "one");
    while (back.size < size) {
        assert_true(child_read_more(child, &back, NULL));
    }
    assert_true(child_is_running(child));
    assert_memory_equal(back.bytes, block, size);
    assert_null(child_read_line(child, &(Cancel){.raised = true}));
    Outcome outcome = child_stop(child);
    assert_string_equal(text_string(&outcome.errors), "warning\n");
    outcome_free(&outcome);
    text_free(&back);
    free(line);
    free(block);
    strings_free(&words);
}

static int make_folder(void **state) {
    *state = folder_make_unique("/tmp/process-test-", NULL);
    return !*state;
}

static int remove_folder(void **state) {
    folder_remove(*state);
    free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_how_a_command_ended),
        cmocka_unit_test(gives_input_folder_and_environment),
        cmocka_unit_test(enforces_limits),
        cmocka_unit_test(ends_a_daemon_with_its_command),
        cmocka_unit_test(leaves_nothing_after_being_killed),
        cmocka_unit_test(writes_only_in_its_own_folder),
        cmocka_unit_test(confines_by_bubblewrap_without_landlock),
        cmocka_unit_test(talks_to_a_child),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
