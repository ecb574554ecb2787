/* Each run reads cured's standard input from its start, whatever kind of file that is. */
#include "support/testing.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process/process.h"
#include "runner/local/input.h"

static int set_up(void **state) {
    char *folder = folder_make_unique("/tmp/input-test-", NULL);
    *state = folder;
    return chdir(folder);
}

static int tear_down(void **state) {
    folder_remove(*state);
    free(*state);
    return chdir("/");
}

static void expect_run(Input *input, const char *command, const char *output) {
    Strings words = strings_split("sh -c", " ");
    strings_add(&words, command);
    Feed *feed = feed_start(input);
    Outcome outcome = process_run(&(Command){.words = &words, .input_file = feed_file(feed)});
    feed_finish(feed);
    assert_string_equal(text_string(&outcome.output), output);
    outcome_free(&outcome);
    strings_free(&words);
}

/* `text` is NULL for no file. */
static void expect_file(Input *input, const char *text) {
    const Program *bare = testing_program("a.h", "", NULL), *fed = input_add(input, bare);
    assert_true(string_equal(fed ? program_source(fed, RECIPE_INPUT)->text : NULL, text));
    program_release(fed);
    program_release(bare);
}

static void check_stream(const int ends[2]) {
    Input *input = input_new(ends[0], "spool");
    expect_run(input, "echo idle", "idle\n");
    assert_int_equal(write(ends[1], "one\ntwo\n", 8), 8);
    expect_run(input, "echo idle", "idle\n");
    expect_file(input, NULL);
    expect_run(input, "read a; echo $a", "one\n");
    expect_file(input, "one\n");
    close(ends[1]);
    expect_run(input, "cat", "one\ntwo\n");
    expect_run(input, "cat /dev/stdin", "one\ntwo\n");
    expect_file(input, "one\ntwo\n");
    input_delete(input);
    close(ends[0]);
}

static void only_what_runs_read_is_taken_from_a_pipe_or_a_socket(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    check_stream(ends);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    check_stream(ends);
}

static void a_stream_without_end_is_passed_on_as_far_as_it_is_read(void **state) {
    (void)state;
    FILE *stream = popen("yes", "re"); /* NOLINT(cert-env33-c) */
    Input *input = input_new(fileno(stream), "spool");
    expect_run(input, "head -c 1000000 | wc -l", "500000\n");
    expect_run(input, "head -c 1200000 | wc -l", "600000\n");
    input_delete(input);
    pclose(stream);
}

static void a_file_is_read_from_where_it_stood(void **state) {
    (void)state;
    assert_true(file_write("file", "one\ntwo\n", 8, NULL));
    int file = open("file", O_RDONLY | O_CLOEXEC);
    lseek(file, 4, SEEK_SET);
    Input *input = input_new(file, "spool");
    expect_run(input, "cat", "two\n");
    expect_run(input, "cat", "two\n");
    expect_file(input, "two\n");
    input_delete(input);
    close(file);
}

static void a_terminal_is_no_input(void **state) {
    (void)state;
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(isatty(terminal));
    assert_null(input_new(terminal, "spool"));
    close(terminal);
}

static void for_another_machine_a_pipe_that_has_begun_is_read_to_its_end(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    Input *input = input_new(ends[0], "spool");
    assert_false(input_take_all(input, NULL));
    assert_int_equal(write(ends[1], "one\n", 4), 4);
    pid_t writer = fork();
    if (writer == 0) {
        usleep(1500000);
        _exit(write(ends[1], "two\n", 4) != 4);
    }
    close(ends[1]);
    assert_true(input_take_all(input, NULL));
    expect_file(input, "one\ntwo\n");
    assert_false(input_take_all(input, NULL));
    waitpid(writer, NULL, 0);
    input_delete(input);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_runs_read_is_taken_from_a_pipe_or_a_socket),
        cmocka_unit_test(a_stream_without_end_is_passed_on_as_far_as_it_is_read),
        cmocka_unit_test(a_file_is_read_from_where_it_stood),
        cmocka_unit_test(for_another_machine_a_pipe_that_has_begun_is_read_to_its_end),
        cmocka_unit_test(a_terminal_is_no_input),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
