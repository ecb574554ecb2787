/* Preloaded into a program whose files cured has filled with breakpoints. Each one is noted when it is first
 * hit, and its instruction is put back, so the program soon runs at its own speed. */
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "table.h"

/* Global, as a signal handler can reach nothing else. */
static Breakpoint *table;
static size_t count;
static uint64_t executable;

typedef struct Trap {
    uintptr_t address;
    Breakpoint *breakpoint;
} Trap;

static int find_in_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    Trap *trap = context;
    Breakpoint key = {.module = *module->dlpi_name ? breakpoint_module(module->dlpi_name) : executable,
                      .address = trap->address - module->dlpi_addr};
    trap->breakpoint = bsearch(&key, table, count, sizeof key, breakpoint_compare);
    return trap->breakpoint != NULL;
}

static void on_trap(int number, siginfo_t *details, void *argument) {
    (void)details;
    ucontext_t *context = argument;
#ifdef __x86_64__
    greg_t *counter = &context->uc_mcontext.gregs[REG_RIP];
    Trap trap = {(uintptr_t)*counter - sizeof(Instruction), NULL};
#else
    unsigned long long *counter = &context->uc_mcontext.pc;
    Trap trap = {*counter, NULL};
#endif
    dl_iterate_phdr(find_in_module, &trap);
    uintptr_t page = (uintptr_t)getpagesize();
    if (!trap.breakpoint ||
        mprotect((void *)(trap.address & -page), page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    trap.breakpoint->hit = 1;
    *(volatile Instruction *)trap.address = trap.breakpoint->original;
    __builtin___clear_cache((char *)trap.address, (char *)trap.address + sizeof(Instruction));
    *counter = (__typeof__(*counter))trap.address;
}

/* This runs before libc's own constructor, so getenv knows nothing yet. */
__attribute__((constructor)) static void install(int argument_count, char **arguments, char **environment) {
    (void)argument_count, (void)arguments;
    static const char prefix[] = BREAKPOINTS_VARIABLE "=";
    while (*environment && strncmp(*environment, prefix, sizeof prefix - 1) != 0) {
        environment++;
    }
    int file = *environment ? open(*environment + sizeof prefix - 1, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) {
        return;
    }
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    table = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    char path[PATH_MAX] = "";
    if (table != MAP_FAILED && readlink("/proc/self/exe", path, sizeof path - 1) > 0) {
        count = size / sizeof *table;
        executable = breakpoint_module(path);
        sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    }
}
