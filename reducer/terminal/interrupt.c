#include "terminal/interrupt.h"

#include <signal.h>

#include "base/array.h"

/* Global, as a signal handler can reach nothing else. */
static Cancel first, second;
static _Atomic double first_time;

/* `timeout` and some shells deliver one request twice, to the process and to its group. */
static const double echo_seconds = 0.5;

static void on_interrupt(int signal) {
    (void)signal;
    if (!atomic_exchange(&first.raised, true)) {
        first_time = clock_now();
    } else if (first_time > 0 && clock_now() - first_time > echo_seconds) {
        cancel_raise(&second);
    }
}

/* A handler, since an ignored signal would stay ignored in the user's programs. */
static void on_broken_pipe(int signal) {
    (void)signal;
}

void interrupt_install(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        bool under_nohup = signals[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup) {
            sigaction(signals[i], &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
                      NULL);
        }
    }
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_broken_pipe, .sa_flags = SA_RESTART}, NULL);
}

void interrupt_at(double deadline) {
    first.deadline = deadline;
}

bool interrupt_was_signalled(void) {
    return first.raised;
}

const Cancel *interrupt_first(void) {
    return &first;
}

const Cancel *interrupt_second(void) {
    return &second;
}
