/* The probe ends a process whose launch does not return, and no other. */
#include "support/testing.h"

#include <sys/wait.h>

#include "oracles/injected/probe/watchdog.c" // NOLINT(bugprone-suspicious-include): the probe is not part of cured's library

static int told[2];

Event event_begin(const char *kind) {
    return (Event){.length = (size_t)write(told[1], kind, strlen(kind))};
}

off_t event_end(Event *event) {
    return (off_t)event->length;
}

/* The exit status of a process that makes one launch, and then idles for far longer than the patience. */
static int status_after(bool returns, char event[8]) {
    assert_int_equal(pipe(told), 0);
    pid_t child = fork();
    if (!child) {
        setenv(EVENTS_PATIENCE_VARIABLE, "100", 1);
        watchdog_begin_launch();
        if (returns) {
            watchdog_end_launch();
        }
        usleep(returns ? 300000 : 60000000);
        _exit(0);
    }
    int status = 0;
    close(told[1]);
    assert_true(read(told[0], event, 7) >= 0);
    close(told[0]);
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

static void only_a_launch_that_does_not_return_ends_the_process(void **state) {
    char event[8] = "";
    (void)state;
    assert_int_equal(status_after(true, event), 0);
    assert_string_equal(event, "");
    assert_int_equal(status_after(false, event), 1);
    assert_string_equal(event, "stuck");
}

static void one_launch_too_many_ends_the_process(void **state) {
    char told_of[16] = "";
    (void)state;
    assert_int_equal(pipe(told), 0);
    pid_t child = fork();
    if (!child) {
        setenv(EVENTS_MOST_LAUNCHES_VARIABLE, "3", 1);
        for (uint64_t number = 1; number < 9; number++) {
            watchdog_count_launch();
            event_begin("+");
        }
        _exit(0);
    }
    close(told[1]);
    waitpid(child, NULL, 0);
    assert_true(read(told[0], told_of, sizeof told_of - 1) >= 0);
    close(told[0]);
    assert_string_equal(told_of, "+++stuck");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_launch_too_many_ends_the_process),
                                       cmocka_unit_test(only_a_launch_that_does_not_return_ends_the_process)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
