/* The supervisor starts one command and outlives it, and cured too if need be. It adopts the command's
 * orphans, enforces its limits, and ends them all when the command ends or the line to cured does. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/process/protocol.h"
#include "confine.h"
#include "descendants.h"
#include "intercept.h"
#include "questions.h"
#include "writes.h"

typedef struct Orders {
    char **words, **writable, **kept, **variables; /* each ends with NULL */
    char **opened; /* to Landlock or bubblewrap: `writable`, and perhaps /tmp */
    const char *folder, *turns, *refusals;
    Outside outside;
    double seconds, busy_seconds, grace;
    size_t memory_bytes;
    bool terminal, has_links, in_bubblewrap;
} Orders;

typedef struct CommandWatch {
    pid_t command;
    int signals;
    int listener, questions; /* at most one is open: of intercept.h, or of questions.h */
    Preload preload;
    Writes writes;
    double held_seconds;
    bool ended;
    int status;
} CommandWatch;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool read_orders(int count, char **arguments, Orders *orders) {
    char **writable = orders->writable = calloc((size_t)count + 1, sizeof(char *));
    char **variables = orders->variables = calloc((size_t)count + 1, sizeof(char *));
    char **kept = orders->kept = calloc((size_t)count + 1, sizeof(char *));
    char **opened = orders->opened = calloc((size_t)count + 1, sizeof(char *));
    for (; writable && variables && kept && opened && arguments[0] && arguments[1]; arguments += 2) {
        const char *option = arguments[0];
        char *value = arguments[1];
        if (strcmp(option, "--") == 0) {
            orders->words = arguments + 1;
            *opened = orders->outside == OUTSIDE_NOTHING ? NULL : "/tmp";
            return true;
        }
        if (strcmp(option, SUPERVISOR_FOLDER) == 0) {
            orders->folder = value;
        } else if (strcmp(option, SUPERVISOR_VARIABLE) == 0) {
            *variables++ = value;
        } else if (strcmp(option, SUPERVISOR_WRITABLE) == 0) {
            *writable++ = *opened++ = value;
        } else if (strcmp(option, SUPERVISOR_KEPT) == 0) {
            *kept++ = value;
        } else if (strcmp(option, SUPERVISOR_OUTSIDE) == 0) {
            orders->outside = (Outside)strtol(value, NULL, 10);
        } else if (strcmp(option, SUPERVISOR_TURNS) == 0) {
            orders->turns = value;
        } else if (strcmp(option, SUPERVISOR_REFUSALS) == 0) {
            orders->refusals = value;
        } else if (strcmp(option, SUPERVISOR_LINKS) == 0) {
            orders->has_links = true;
        } else if (strcmp(option, SUPERVISOR_SECONDS) == 0) {
            orders->seconds = strtod(value, NULL);
        } else if (strcmp(option, SUPERVISOR_BUSY_SECONDS) == 0) {
            orders->busy_seconds = strtod(value, NULL);
        } else if (strcmp(option, SUPERVISOR_MEMORY) == 0) {
            orders->memory_bytes = strtoull(value, NULL, 10);
        } else if (strcmp(option, SUPERVISOR_GRACE) == 0) {
            orders->grace = strtod(value, NULL);
        } else if (strcmp(option, SUPERVISOR_TERMINAL) == 0) {
            orders->terminal = true;
        }
    }
    return false;
}

_Noreturn static void give_up(int unstarted, const char *action, const char *object) {
    dprintf(STDOUT_FILENO, "cannot %s %s: %s", action, object, strerror(errno));
    _exit(write(unstarted, "", 1) == 1 ? 126 : 127);
}

static bool is_confined(const Orders *orders) {
    return orders->writable[0] && orders->outside != OUTSIDE_ANYTHING;
}

static bool wants_landlock(const Orders *orders) {
    return is_confined(orders) && !orders->in_bubblewrap && landlock_is_offered();
}

/* `preload` may be NULL. */
_Noreturn static void become_command(const Orders *orders, bool intercepts, const Preload *preload,
                                     int unstarted) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (orders->terminal) {
        signal(SIGINT, SIG_IGN);
    } else {
        setpgid(0, 0); /* so that its own `kill 0` spares the supervisor */
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    bool has_entered = !orders->folder || chdir(orders->folder) == 0;
    int reason = errno;
    if (intercepts && !intercept_start(unstarted)) {
        give_up(unstarted, "confine", orders->words[0]);
    }
    if (!has_entered) {
        errno = reason;
        give_up(unstarted, "enter", orders->folder);
    }
    for (char **variable = orders->variables; *variable; variable++) {
        if (strchr(*variable, '=') ? putenv(*variable) : unsetenv(*variable)) {
            give_up(unstarted, "set", *variable);
        }
    }
    if ((preload && !questions_start(preload)) ||
        (wants_landlock(orders) && !landlock_confine(orders->opened))) {
        give_up(unstarted, "confine", orders->words[0]);
    }
    execvp(orders->words[0], orders->words);
    give_up(unstarted, "run", orders->words[0]);
}

/* The command's folder may itself lie behind a link. */
static bool prepare_folder(Writes *writes, const char *folder) {
    Access access = {.effect = EFFECT_ENTER, .follows = true};
    snprintf(access.path, sizeof access.path, "%s", folder && folder[0] == '/' ? folder : "/");
    errno = writes_decide(writes, getpid(), &access);
    return errno == 0;
}

/* Returns the command's id, or -1 after printing why there is none. */
static pid_t start(const Orders *orders, CommandWatch *watch) {
    bool intercepts = orders->has_links || (orders->writable[0] && intercept_works());
    bool preloads = !intercepts && is_confined(orders);
    if (preloads && (watch->questions = questions_listen(&watch->preload)) < 0) {
        dprintf(STDOUT_FILENO,
                "cannot confine %s by " PRELOAD_LIBRARY ": %s\n  install cured again, or give --no-confine",
                orders->words[0], strerror(errno));
        return -1;
    }
    int unstarted[2];
    bool is_ready = (!intercepts || prepare_folder(&watch->writes, orders->folder)) &&
                    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, unstarted) == 0;
    pid_t command = is_ready ? fork() : -1;
    if (command < 0) {
        dprintf(STDOUT_FILENO, "cannot start %s: %s", orders->words[0], strerror(errno));
        return -1;
    }
    if (command == 0) {
        become_command(orders, intercepts, preloads ? &watch->preload : NULL, unstarted[1]);
    }
    close(unstarted[1]);
    watch->listener = intercepts ? intercept_receive_listener(unstarted[0]) : -1;
    char mark;
    bool failed = read(unstarted[0], &mark, 1) == 1;
    close(unstarted[0]);
    return failed ? -1 : command;
}

/* Only long waits stop the command's clock, or one that writes for ever would outstay its limit. */
static int decide(CommandWatch *watch, pid_t process, const Access *access) {
    const double long_wait = 0.05;
    double begun = now();
    int refusal = writes_decide(&watch->writes, process, access);
    double waited = now() - begun;
    watch->held_seconds += waited > long_wait ? waited : 0;
    return refusal;
}

static void answer_call(CommandWatch *watch) {
    SystemCall call;
    if (intercept_next(watch->listener, &call)) {
        int refusal = 0;
        for (size_t i = 0; !refusal && i < call.count; i++) {
            refusal = decide(watch, call.process, &call.accesses[i]);
        }
        intercept_answer(watch->listener, &call, refusal);
    }
}

static void answer_question(CommandWatch *watch) {
    WriteQuestion question;
    int connection = questions_next(watch->questions, &question);
    if (connection >= 0) {
        questions_answer(connection, decide(watch, question.process, &question.access));
    }
}

/* Sleeps until something happens, and reaps what has ended. Returns whether to stop the command. */
static bool await(CommandWatch *watch, int line, double seconds) {
    struct pollfd sources[] = {{.fd = watch->signals, .events = POLLIN},
                               {.fd = line, .events = POLLIN},
                               {.fd = watch->listener, .events = POLLIN},
                               {.fd = watch->questions, .events = POLLIN}};
    poll(sources, COUNT_OF(sources), (int)(seconds * 1000) + 1);
    if (sources[2].revents & POLLIN) {
        answer_call(watch);
    }
    if (sources[3].revents & POLLIN) {
        answer_question(watch);
    }
    bool stop = sources[1].revents != 0;
    for (struct signalfd_siginfo signal; read(watch->signals, &signal, sizeof signal) > 0;) {
        stop = stop || signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGHUP;
    }
    int status;
    for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (reaped == watch->command) {
            watch->ended = true;
            watch->status = status;
        }
    }
    return stop;
}

static double least(double left, double right) {
    return left < right ? left : right;
}

static SupervisorReport supervise(CommandWatch *watch, const Orders *orders) {
    const double never = 1e18, longest_sleep = 3600, shortest_interval = 0.1, longest_interval = 2;
    double deadline = orders->seconds > 0 ? now() + orders->seconds : never;
    double busy_deadline = orders->busy_seconds > 0 ? now() + orders->busy_seconds : never;
    double weighing = orders->memory_bytes ? now() + shortest_interval : busy_deadline;
    for (;;) {
        double sleep = least(least(deadline + watch->held_seconds, weighing) - now(), longest_sleep);
        bool stop = await(watch, SUPERVISOR_LINE, sleep > 0 ? sleep : 0);
        if (watch->ended) {
            return WIFSIGNALED(watch->status)
                       ? (SupervisorReport){.ending = ENDED_BY_SIGNAL, .status = WTERMSIG(watch->status)}
                       : (SupervisorReport){.ending = ENDED_BY_EXIT, .status = WEXITSTATUS(watch->status)};
        }
        double time = now();
        if (stop || time >= deadline + watch->held_seconds) {
            return (SupervisorReport){.ending = stop ? ENDED_BY_CANCEL : ENDED_BY_TIME_LIMIT};
        }
        if (time >= weighing) {
            DescendantsUse use = descendants_use();
            if (orders->memory_bytes && use.resident_bytes > orders->memory_bytes) {
                return (SupervisorReport){.ending = ENDED_BY_MEMORY_LIMIT};
            }
            if (time >= busy_deadline && use.user_seconds >= orders->busy_seconds) {
                return (SupervisorReport){.ending = ENDED_BY_TIME_LIMIT};
            }
            /* On a machine with many processes, weighing must stay a small share of the time. */
            weighing = now() + least(shortest_interval + 100 * (now() - time), longest_interval);
        }
    }
}

static void linger(CommandWatch *watch, double seconds) {
    for (double end = now() + seconds; !watch->ended && now() < end;) {
        await(watch, -1, 0.1);
    }
}

static void stop_command(CommandWatch *watch, const Orders *orders) {
    linger(watch, orders->grace);
    if (!watch->ended && orders->grace > 0) {
        kill(watch->command, SIGTERM);
        linger(watch, orders->grace);
    }
    if (!watch->ended) {
        kill(orders->terminal ? watch->command : -watch->command, SIGKILL);
    }
}

static int catch_signals(void) {
    sigset_t caught;
    sigemptyset(&caught);
    const int signals[] = {SIGCHLD, SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGXFSZ, SIGIO};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaddset(&caught, signals[i]);
    }
    sigprocmask(SIG_BLOCK, &caught, NULL);
    return signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void keep(const Orders *orders) {
    fcntl(SUPERVISOR_LINE, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    CommandWatch watch = {.signals = catch_signals(),
                          .listener = -1,
                          .questions = -1,
                          .writes = {.own = orders->writable,
                                     .kept = orders->kept,
                                     .outside = orders->outside,
                                     .turns = orders->turns,
                                     .refusals = orders->refusals,
                                     .stop = SUPERVISOR_LINE}};
    watch.command = start(orders, &watch);
    SupervisorReport report = {.ending = ENDED_UNSTARTED};
    if (watch.command > 0) {
        report = supervise(&watch, orders);
        stop_command(&watch, orders);
    }
    descendants_end();
    writes_finish(&watch.writes);
    report.held_seconds = watch.held_seconds;
    report.is_blind = watch.listener < 0 && (wants_landlock(orders) || orders->in_bubblewrap);
    memcpy(report.refused, watch.writes.refused, sizeof report.refused);
    send(SUPERVISOR_LINE, &report, sizeof report, MSG_NOSIGNAL);
}

/* bubblewrap turns a signal into an exit status, so the supervisor itself moves inside. */
static void enter_bubblewrap(const Orders *orders, char **arguments) {
    if (is_confined(orders) && !landlock_is_offered() && bubblewrap_works()) {
        arguments[1] = "run-inside";
        bubblewrap_execute(orders->opened, arguments);
    }
}

/* Other supervisors are still ending commands that write here, so one attempt may not do. */
static int remove_at_end(char *folder) {
    close(catch_signals());
    char nothing;
    while (read(SUPERVISOR_LINE, &nothing, 1) > 0) {
    }
    for (int attempt = 0; attempt < 20; attempt++) {
        if (run_quietly((char *[]){"rm", "-rf", "--", folder, NULL})) {
            return 0;
        }
        run_quietly((char *[]){"find", folder, "-type", "d", "-exec", "chmod", "u+rwx", "{}", ";", NULL});
        poll(NULL, 0, 100);
    }
    return 1;
}

int main(int count, char **arguments) {
    const char *mode = count > 1 ? arguments[1] : "";
    if (strcmp(mode, "can-intercept") == 0) {
        return intercept_works() ? 0 : 1;
    }
    if (strcmp(mode, "remove") == 0 && count == 3) {
        return remove_at_end(arguments[2]);
    }
    Orders orders = {.in_bubblewrap = strcmp(mode, "run-inside") == 0};
    bool understood = count > 2 && read_orders(count, arguments + 2, &orders);
    if (!understood) {
        fputs("supervisor: this is a part of cured, and not meant to be run by hand\n", stderr);
    } else {
        if (strcmp(mode, "run") == 0) {
            enter_bubblewrap(&orders, arguments);
        }
        keep(&orders);
    }
    free((void *)orders.writable);
    free((void *)orders.opened);
    free((void *)orders.kept);
    free((void *)orders.variables);
    return understood ? 0 : 2;
}
