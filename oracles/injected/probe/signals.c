/* Records the stack of a fatal signal, then lets it end the process as it would have. */
#include "event.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

static const struct {
    int number;
    const char *name;
} fatal_signals[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
                     {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};
enum { SIGNAL_COUNT = sizeof fatal_signals / sizeof *fatal_signals };

/* What follows the handler's frame is the system's trampoline, and then the interrupted instruction: its own
 * address, where the others are return addresses. */
static void start_at_fault(Stack *stack, const void *trampoline) {
    for (int index = 0; index + 1 < stack->depth; index++) {
        if (stack->frames[index] == trampoline) {
            stack->depth -= index + 1;
            memmove((void *)stack->frames, (void *)(stack->frames + index + 1),
                    (size_t)stack->depth * sizeof(void *));
            stack->frames[0] = (char *)stack->frames[0] + 1;
            return;
        }
    }
}

/* A test framework reports a fault and then raises the signal again, which leaves only the processor's record
 * of the address. */
static int64_t fault_address(const siginfo_t *details, const ucontext_t *context) {
    if (details->si_code > 0) {
        return (int64_t)details->si_addr;
    }
#ifdef __x86_64__
    return details->si_signo == SIGSEGV ? context->uc_mcontext.gregs[REG_CR2] : 0;
#else
    return details->si_signo == SIGSEGV ? (int64_t)context->uc_mcontext.fault_address : 0;
#endif
}

static AddressWriter *_Atomic address_writer;

void cured_watch_addresses(AddressWriter *writer) {
    address_writer = writer;
}

static void record_signal(int number, siginfo_t *details, void *context) {
    bool lacked_memory = errno == ENOMEM;
    Stack stack = native_stack_here();
    start_at_fault(&stack, __builtin_return_address(0));
    python_stack_here(&stack.python, stack.frames, stack.depth, false);
    Event event = event_begin_after_values("signal", true);
    for (size_t index = 0; index < SIGNAL_COUNT; index++) {
        event_text(&event, "signal",
                   fatal_signals[index].number == number ? fatal_signals[index].name : NULL);
    }
    event_number(&event, "number", number);
    event_number(&event, "address", fault_address(details, context));
    if (address_writer && (number == SIGSEGV || number == SIGBUS)) {
        address_writer(&event, (uint64_t)fault_address(details, context));
    }
    if (lacked_memory) {
        event_literal(&event, "out_of_memory", "true");
    }
    char program[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", program, sizeof program);
    event_bytes(&event, "program", (Bytes){program, length > 0 ? (size_t)length : 0});
    event_stack(&event, &stack);
    event_end(&event);
    signal(number, SIG_DFL);
    raise(number);
}

__attribute__((constructor)) static void watch_signals(void) {
    if (!event_file()) {
        return;
    }
    (void)native_stack_here(); /* its first use loads the unwinder, which a handler must not do */
    static char room[1 << 18];
    stack_t spare;
    if (sigaltstack(NULL, &spare) == 0 && spare.ss_flags & SS_DISABLE) {
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    }
    for (size_t index = 0; index < SIGNAL_COUNT; index++) {
        struct sigaction action;
        if (sigaction(fatal_signals[index].number, NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action = (struct sigaction){.sa_sigaction = record_signal,
                                        .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
            sigaction(fatal_signals[index].number, &action, NULL);
        }
    }
}
