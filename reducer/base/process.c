/* Every command runs under a keeper (keeper/keeper.c), in a session of its own so that a terminal's
 * Ctrl-C reaches cured alone. This side starts the keeper, collects the output, and hangs up to stop it. */
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/keeper/protocol.h"
#include "base/path.h"

enum { CANCEL_POLL_MILLISECONDS = 20, READ_BYTES = 1 << 16, KEPT_ERROR_BYTES = 1 << 14 };

/* Descriptors are -1 once closed. */
struct Child {
    pid_t keeper;
    int line, input, output, errors;
    bool reported;
    double start;
    Outcome outcome;
};

struct Sweeper {
    char *folder;
    Child child;
};

static void close_file(int *file) {
    if (*file >= 0) {
        close(*file);
    }
    *file = -1;
}

static Strings keeper_words(const char *mode) {
    Strings words = {0};
    strings_take(&words, path_installed("keeper"));
    strings_add(&words, mode);
    return words;
}

static void add_option(Strings *words, const char *option, char *value) {
    strings_add(words, option);
    strings_take(words, value);
}

/* The environment travels as options, so that LD_PRELOAD and its like do not reach the keeper. */
static Strings orders_for(const Command *command, ChildOptions options) {
    Strings words = keeper_words("run");
    if (command->folder) {
        add_option(&words, KEEPER_FOLDER, string_copy(command->folder));
    }
    for (size_t i = 0; command->environment && i < command->environment->count; i++) {
        add_option(&words, KEEPER_VARIABLE, string_copy(command->environment->items[i]));
    }
    if (command->writable && command->writable->count == 0) {
        add_option(&words, KEEPER_WRITABLE, string_copy("/dev/shm")); /* always open, so this adds nothing */
    }
    for (size_t i = 0; command->writable && i < command->writable->count; i++) {
        add_option(&words, KEEPER_WRITABLE, path_absolute(command->writable->items[i]));
    }
    add_option(&words, KEEPER_SECONDS, string_format("%f", command->limits.seconds));
    add_option(&words, KEEPER_MEMORY, string_format("%zu", command->limits.memory_bytes));
    add_option(&words, KEEPER_GRACE, string_format("%f", options.grace));
    if (options.terminal) {
        add_option(&words, KEEPER_TERMINAL, string_copy("1"));
    }
    strings_add(&words, "--");
    strings_extend(&words, command->words);
    return words;
}

/* `files` become its descriptors 0 to 3, with -1 for /dev/null. Returns 0 or an errno value. */
static int spawn(pid_t *id, const Strings *words, const int files[4], bool terminal) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i <= KEEPER_LINE; i++) {
        if (files[i] < 0) {
            posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
        } else {
            posix_spawn_file_actions_adddup2(&actions, files[i], i);
        }
    }
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                                  (terminal ? 0 : POSIX_SPAWN_SETSID)));
    int failure = posix_spawn(id, words->items[0], &actions, &attributes, words->items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void mark_unstarted(Child *child, const char *what, int reason) {
    child->keeper = 0;
    child->reported = true;
    child->outcome.ending = ENDED_UNSTARTED;
    text_format(&child->outcome.output, "cannot start %s: %s", what, strerror(reason));
}

static Child child_none(void) {
    return (Child){.line = -1, .input = -1, .output = -1, .errors = -1, .start = clock_now()};
}

/* Takes the words, and `input`, which is a descriptor or -1. */
static void launch(Child *child, Strings words, int input, bool separate_errors, bool terminal) {
    int line[2] = {-1, -1}, output[2] = {-1, -1}, errors[2] = {-1, -1};
    bool opened = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) == 0 &&
                  pipe2(output, O_CLOEXEC) == 0 && (!separate_errors || pipe2(errors, O_CLOEXEC) == 0);
    const int files[] = {input, output[1], separate_errors ? errors[1] : output[1], line[1]};
    int failure = opened ? spawn(&child->keeper, &words, files, terminal) : errno;
    if (failure) {
        mark_unstarted(child, words.items[0], failure);
    }
    child->line = line[0];
    child->output = output[0];
    child->errors = errors[0];
    close_file(&input);
    close_file(&line[1]);
    close_file(&output[1]);
    close_file(&errors[1]);
    strings_free(&words);
}

static void collect(int *file, Text *into) {
    char bytes[READ_BYTES];
    ssize_t size = read(*file, bytes, sizeof bytes);
    if (size > 0) {
        text_append(into, bytes, (size_t)size);
    } else if (size == 0 || errno != EINTR) {
        close_file(file);
    }
}

static void receive_report(Child *child) {
    Report report;
    if (recv(child->line, &report, sizeof report, MSG_WAITALL) != (ssize_t)sizeof report) {
        report = (Report){ENDED_BY_SIGNAL, SIGKILL}; /* the command dies with its keeper */
    }
    child->outcome.ending = report.ending;
    child->outcome.status = report.status;
    child->outcome.seconds = clock_now() - child->start;
    child->reported = true;
}

/* Takes in what arrives within a short while. Returns false once the command has ended and all that it
 * printed is in; the pipes may stay open beyond that, if it handed them to a server. */
static bool pump(Child *child, int milliseconds, bool to_write) {
    struct pollfd sources[] = {{.fd = child->output, .events = POLLIN},
                               {.fd = child->errors, .events = POLLIN},
                               {.fd = child->reported ? -1 : child->line, .events = POLLIN},
                               {.fd = to_write && !child->reported ? child->input : -1, .events = POLLOUT}};
    if (poll(sources, COUNT_OF(sources), child->reported ? 0 : milliseconds) == 0 && child->reported) {
        return false;
    }
    if (sources[0].revents) {
        collect(&child->output, &child->outcome.output);
    }
    if (sources[1].revents) {
        collect(&child->errors, &child->outcome.errors);
    }
    if (sources[2].revents) {
        receive_report(child);
    }
    return true;
}

static Outcome finish(Child *child) {
    close_file(&child->input);
    if (!child->reported) {
        shutdown(child->line, SHUT_WR);
    }
    while (pump(child, -1, false)) {
    }
    close_file(&child->line);
    close_file(&child->output);
    close_file(&child->errors);
    while (child->keeper > 0 && waitpid(child->keeper, NULL, 0) < 0 && errno == EINTR) {
    }
    return child->outcome;
}

static int file_holding(const char *text) {
    int file = memfd_create("input", MFD_CLOEXEC);
    size_t size = strlen(text);
    if (file >= 0 && pwrite(file, text, size, 0) != (ssize_t)size) {
        close_file(&file);
    }
    return file;
}

static void keep_start(Text *text, size_t size) {
    if (text->size > size) {
        text->size = size;
        text->bytes[size] = '\0';
    }
}

static void drop_start(Text *text, size_t size) {
    if (size > 0) {
        text->size -= size;
        memmove(text->bytes, text->bytes + size, text->size + 1);
    }
}

static bool prints_too_much(const Outcome *outcome, size_t limit) {
    return limit && outcome->output.size + outcome->errors.size > limit;
}

Outcome process_run(const Command *command) {
    if (cancel_is_raised(command->cancel)) {
        return (Outcome){.ending = ENDED_BY_CANCEL};
    }
    Child child = child_none();
    int input = command->input ? file_holding(command->input) : -1;
    if (command->input && input < 0) {
        mark_unstarted(&child, command->words->items[0], errno);
        return child.outcome;
    }
    launch(&child, orders_for(command, (ChildOptions){0}), input, command->separate_errors, false);
    size_t limit = command->limits.output_bytes;
    while (!cancel_is_raised(command->cancel) && !prints_too_much(&child.outcome, limit) &&
           pump(&child, command->cancel ? CANCEL_POLL_MILLISECONDS : -1, false)) {
    }
    Outcome outcome = finish(&child);
    if (prints_too_much(&outcome, limit)) {
        outcome.ending = ENDED_BY_OUTPUT_LIMIT;
        keep_start(&outcome.output, limit);
        keep_start(&outcome.errors, limit);
    }
    return outcome;
}

bool outcome_succeeded(const Outcome *outcome) {
    return outcome->ending == ENDED_BY_EXIT && outcome->status == 0;
}

void outcome_free(Outcome *outcome) {
    text_free(&outcome->output);
    text_free(&outcome->errors);
}

char *process_output(const char *program, ...) {
    Strings words = {0};
    va_list arguments;
    va_start(arguments, program);
    for (const char *word = program; word; word = va_arg(arguments, const char *)) {
        strings_add(&words, word);
    }
    va_end(arguments);
    Outcome outcome =
        process_run(&(Command){.words = &words, .separate_errors = true, .limits.seconds = 120});
    char *output = outcome_succeeded(&outcome) ? text_take(&outcome.output) : NULL;
    outcome_free(&outcome);
    strings_free(&words);
    return output;
}

bool process_can_confine(void) {
    char *keeper = path_installed("keeper");
    char *output = process_output(keeper, "can-confine", NULL);
    bool can = output != NULL;
    free(output);
    free(keeper);
    return can;
}

/* Its input is a socket, because writing to a closed pipe would raise SIGPIPE. */
Child *child_start(const Command *command, ChildOptions options) {
    Child *child = memory_new(sizeof *child);
    *child = child_none();
    int input[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) != 0) {
        mark_unstarted(child, command->words->items[0], errno);
        return child;
    }
    child->input = input[0];
    launch(child, orders_for(command, options), input[1], true, options.terminal);
    return child;
}

static bool attend(Child *child, bool to_write, const Cancel *cancel) {
    Text *errors = &child->outcome.errors;
    drop_start(errors, errors->size > KEPT_ERROR_BYTES ? errors->size - KEPT_ERROR_BYTES : 0);
    return !cancel_is_raised(cancel) && pump(child, cancel ? CANCEL_POLL_MILLISECONDS : -1, to_write);
}

bool child_write(Child *child, const char *bytes, size_t size, const Cancel *cancel) {
    while (size > 0) {
        ssize_t sent = send(child->input, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0) {
            bytes += sent;
            size -= (size_t)sent;
        } else if ((errno != EAGAIN && errno != EINTR) || !attend(child, true, cancel)) {
            return false;
        }
    }
    return true;
}

bool child_read(Child *child, size_t size, Text *out, const Cancel *cancel) {
    Text *output = &child->outcome.output;
    while (output->size < size) {
        if (!attend(child, false, cancel)) {
            return false;
        }
    }
    text_append(out, text_string(output), size);
    drop_start(output, size);
    return true;
}

char *child_read_line(Child *child, const Cancel *cancel) {
    Text *output = &child->outcome.output;
    size_t searched = 0;
    const char *end;
    while (!(end = memchr(text_string(output) + searched, '\n', output->size - searched))) {
        searched = output->size;
        if (!attend(child, false, cancel)) {
            return NULL;
        }
    }
    size_t size = (size_t)(end - output->bytes);
    char *line = string_slice(output->bytes, size);
    drop_start(output, size + 1);
    return line;
}

bool child_is_running(Child *child) {
    pump(child, 0, false);
    return !child->reported;
}

Outcome child_stop(Child *child) {
    Outcome outcome = finish(child);
    free(child);
    return outcome;
}

Sweeper *sweeper_new(const char *folder) {
    Sweeper *sweeper = memory_new(sizeof *sweeper);
    *sweeper = (Sweeper){.folder = string_copy(folder), .child = child_none()};
    Strings words = keeper_words("sweep");
    strings_add(&words, folder);
    launch(&sweeper->child, words, -1, false, false);
    return sweeper;
}

void sweeper_delete(Sweeper *sweeper) {
    if (!sweeper) {
        return;
    }
    folder_remove(sweeper->folder);
    Outcome outcome = finish(&sweeper->child);
    outcome_free(&outcome);
    free(sweeper->folder);
    free(sweeper);
}
