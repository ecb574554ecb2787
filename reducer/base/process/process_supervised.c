/* Every command runs under a supervisor (supervisor/supervisor.c), in a session of its own so that a
 * terminal's Ctrl-C reaches cured alone. This side starts the supervisor, collects the output, and hangs up
 * to stop it. */
#include "base/process/process_supervised.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/process/protocol.h"

enum { READ_BYTES = 1 << 16 };

static void close_file(int *file) {
    if (*file >= 0) {
        close(*file);
    }
    *file = -1;
}

Strings supervisor_words(const char *mode) {
    Strings words = {0};
    strings_take(&words, path_installed("supervisor"));
    strings_add(&words, mode);
    return words;
}

static void add_option(Strings *words, const char *option, char *value) {
    strings_add(words, option);
    strings_take(words, value);
}

static void add_confinement(Strings *words, const Command *command) {
    if (command->writable->count == 0) {
        add_option(words, SUPERVISOR_WRITABLE, string_copy("/proc")); /* always open, so this adds nothing */
    }
    array_each (folder, command->writable) {
        add_option(words, SUPERVISOR_WRITABLE, path_absolute(*folder));
    }
    for (size_t i = 0; command->kept && i < command->kept->count; i++) {
        add_option(words, SUPERVISOR_KEPT, path_absolute(command->kept->items[i]));
    }
    add_option(words, SUPERVISOR_OUTSIDE, string_format("%d", (int)command->outside));
    if (command->turns) {
        add_option(words, SUPERVISOR_TURNS, string_copy(command->turns));
    }
    if (command->has_links) {
        add_option(words, SUPERVISOR_LINKS, string_copy("1"));
    }
}

/* The environment travels as options, so that LD_PRELOAD and its like do not reach the supervisor. */
Strings supervisor_orders(const Command *command, ChildOptions options) {
    Strings words = supervisor_words("run");
    if (command->folder) {
        add_option(&words, SUPERVISOR_FOLDER, string_copy(command->folder));
    }
    for (size_t i = 0; command->environment && i < command->environment->count; i++) {
        add_option(&words, SUPERVISOR_VARIABLE, string_copy(command->environment->items[i]));
    }
    if (command->writable) {
        add_confinement(&words, command);
    }
    add_option(&words, SUPERVISOR_SECONDS, string_format("%f", command->limits.seconds));
    add_option(&words, SUPERVISOR_BUSY_SECONDS, string_format("%f", command->limits.busy_seconds));
    add_option(&words, SUPERVISOR_MEMORY, string_format("%zu", command->limits.memory_bytes));
    add_option(&words, SUPERVISOR_GRACE, string_format("%f", options.grace));
    if (options.terminal) {
        add_option(&words, SUPERVISOR_TERMINAL, string_copy("1"));
    }
    strings_add(&words, "--");
    strings_extend(&words, command->words);
    return words;
}

/* `files` become its descriptors 0 to 3, with -1 for /dev/null. Returns 0 or an errno value. */
static int spawn(pid_t *id, const Strings *words, const int files[4], bool terminal) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i <= SUPERVISOR_LINE; i++) {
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

void kept_refuse(Child *child, const char *what, int reason) {
    child->supervisor = 0;
    child->reported = true;
    child->outcome.ending = ENDED_UNSTARTED;
    text_format(&child->outcome.output, "cannot start %s: %s", what, strerror(reason));
}

Child kept_none(void) {
    return (Child){.line = -1, .input = -1, .output = -1, .errors = -1, .start = clock_now()};
}

void kept_launch(Child *child, Strings words, int input, bool separate_errors, bool terminal) {
    int line[2] = {-1, -1}, output[2] = {-1, -1}, errors[2] = {-1, -1};
    bool opened = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) == 0 &&
                  pipe2(output, O_CLOEXEC) == 0 && (!separate_errors || pipe2(errors, O_CLOEXEC) == 0);
    const int files[] = {input, output[1], separate_errors ? errors[1] : output[1], line[1]};
    int failure = opened ? spawn(&child->supervisor, &words, files, terminal) : errno;
    if (failure) {
        kept_refuse(child, words.items[0], failure);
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
    SupervisorReport report;
    if (recv(child->line, &report, sizeof report, MSG_WAITALL) != (ssize_t)sizeof report) {
        report = (SupervisorReport){.ending = ENDED_BY_SIGNAL,
                                    .status = SIGKILL}; /* the command dies with its supervisor */
    }
    child->outcome.ending = report.ending;
    child->outcome.status = report.status;
    child->outcome.seconds = clock_now() - child->start - report.held_seconds;
    child->outcome.refused = report.refused[0] ? string_copy(report.refused) : NULL;
    child->is_blind = report.is_blind;
    child->reported = true;
}

bool kept_pump(Child *child, int milliseconds, bool to_write) {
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

Outcome kept_finish(Child *child) {
    close_file(&child->input);
    if (!child->reported) {
        shutdown(child->line, SHUT_WR);
    }
    while (kept_pump(child, -1, false)) {
    }
    close_file(&child->line);
    close_file(&child->output);
    close_file(&child->errors);
    while (child->supervisor > 0 && waitpid(child->supervisor, NULL, 0) < 0 && errno == EINTR) {
    }
    return child->outcome;
}
