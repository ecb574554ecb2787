/* See protocol.h. Each program gets a thread of its own, and so starts with no current context. */
#include "oracles/injected/probe/events.h"
#include "oracles/injected/probe/reuse.h"
#include "runner/warm/protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each leaves a little behind: streams, modules, and the heap that it did not free. */
enum { MOST_RUNS = 200, MOST_ARGUMENTS = 1024 };

/* An executable finds its variables for each thread at fixed places, where the first module has its own. So
 * this must stay the host's only one. */
_Alignas(4096) _Thread_local char guest_variables[WARM_THREAD_BYTES];

typedef struct Guest {
    char *folder, *path, *variable, *offset, *arguments[MOST_ARGUMENTS + 1];
    int count, status;
    void *library;
    pthread_t thread;
    jmp_buf leave;
} Guest;

static struct {
    int (*start)(unsigned), (*retain)(void **, int), (*enter)(void *), (*query)(void *), (*wait)(void);
    int (*release)(uint64_t), (*release_pinned)(uint64_t), (*memory)(size_t *, size_t *);
} driver;

static const Reuse *probe;
static Guest *_Atomic running;

void exit(int status) {
    Guest *guest = running;
    probe->note_exit(status);
    if (guest && pthread_equal(guest->thread, pthread_self())) {
        guest->status = status;
        longjmp(guest->leave, 1);
    }
    fflush(NULL);
    _exit(status);
}

static bool find(void *library, const char *name, void *function) {
    return (*(void **)function = dlsym(library, name)) != NULL;
}

static bool start_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
    return library && find(library, "cuInit", &driver.start) &&
           find(library, "cuDevicePrimaryCtxRetain", &driver.retain) &&
           find(library, "cuCtxSetCurrent", &driver.enter) && find(library, "cuStreamQuery", &driver.query) &&
           find(library, "cuCtxSynchronize", &driver.wait) &&
           find(library, "cuMemFree_v2", &driver.release) &&
           find(library, "cuMemFreeHost", &driver.release_pinned) &&
           find(library, "cuMemGetInfo_v2", &driver.memory) && driver.start(0) == 0 &&
           driver.retain(&context, 0) == 0 && driver.enter(context) == 0;
}

/* An executable gets a copy of std::cout when it is loaded, so that must be constructed before. */
static void start_streams(void) {
    void *library = dlopen("libstdc++.so.6", RTLD_NOW | RTLD_GLOBAL);
    void (*construct)(void *) = NULL;
    if (library && find(library, "_ZNSt8ios_base4InitC1Ev", &construct)) {
        construct(&(char){0});
    }
}

static bool read_word(FILE *orders, char **word) {
    return getdelim(word, &(size_t){0}, '\0', orders) > 0;
}

/* Its strings are never freed, as the program may have changed them. */
static bool read_order(FILE *orders, Guest *guest) {
    char *count = NULL;
    bool is_whole = read_word(orders, &guest->folder) && read_word(orders, &guest->path) &&
                    read_word(orders, &guest->variable) && read_word(orders, &guest->offset) &&
                    read_word(orders, &count);
    guest->count = is_whole ? (int)strtol(count, NULL, 10) : 0;
    free(count);
    for (int i = 0; is_whole && i < guest->count; i++) {
        is_whole = i < MOST_ARGUMENTS && read_word(orders, &guest->arguments[i]);
    }
    return is_whole;
}

static void *run_guest(void *context) {
    Guest *guest = context;
    guest->thread = pthread_self();
    guest->library = dlopen(guest->path, RTLD_NOW);
    struct link_map *module = NULL;
    if (guest->library && dlinfo(guest->library, RTLD_DI_LINKMAP, &module) == 0 && !setjmp(guest->leave)) {
        int (*start)(int, char **, char **) = NULL;
        *(void **)&start = (void *)(module->l_addr + strtoull(guest->offset, NULL, 10));
        running = guest;
        exit(start(guest->count, guest->arguments, environ));
    }
    running = NULL;
    return NULL;
}

/* False if it could not be started. */
static bool run(Guest *guest) {
    pthread_t thread;
    srand(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): as in a new process
    seed48((unsigned short[3]){0});
    probe->begin();
    if ((*guest->variable && putenv(guest->variable) != 0) || chdir(guest->folder) != 0 ||
        pthread_create(&thread, NULL, run_guest, guest) != 0) {
        return false;
    }
    pthread_join(thread, NULL);
    if (guest->library) {
        memset(guest_variables, 0, sizeof guest_variables);
        dlclose(guest->library);
    }
    fflush(NULL);
    return guest->library;
}

static bool release(uint64_t address) {
    return driver.release(address) == 0 || driver.release_pinned(address) == 0;
}

static size_t free_memory(void) {
    size_t left = 0, total = 0;
    driver.memory(&left, &total);
    return left;
}

static WarmEnd end_of(const Guest *guest, bool has_run) {
    if (!has_run || probe->was_helped()) {
        return WARM_UNLIKE;
    }
    bool is_clean =
        !probe->has_left_traces() && !dlopen(guest->path, RTLD_NOW | RTLD_NOLOAD) && driver.query(NULL) == 0;
    return is_clean ? WARM_CLEAN : WARM_SPOILT;
}

/* The probe records only while it has the name of its file. */
static void serve(FILE *orders, int answers, const char *events) {
    size_t least_memory = free_memory() / 4 * 3;
    bool is_fit = true;
    for (unsigned runs = 1; is_fit; runs++) {
        static Guest guest;
        guest = (Guest){0};
        dprintf(answers, WARM_READY);
        if (!read_order(orders, &guest)) {
            return;
        }
        setenv(EVENTS_FILE_VARIABLE, events, 1);
        bool has_run = run(&guest);
        unsetenv(EVENTS_FILE_VARIABLE);
        WarmEnd end = end_of(&guest, has_run);
        end = end == WARM_CLEAN && runs == MOST_RUNS ? WARM_SPOILT : end;
        dprintf(answers, WARM_DONE "%d %d\n", guest.status & 0xff, end);
        is_fit =
            end == WARM_CLEAN && driver.wait() == 0 && probe->end(release) && free_memory() >= least_memory;
    }
}

int main(void) {
    FILE *orders = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r");
    int answers = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    const char *events = getenv(EVENTS_FILE_VARIABLE);
    probe = dlsym(RTLD_DEFAULT, REUSE_TABLE);
    if (probe && events && orders && freopen("/dev/null", "r", stdin) && dup2(answers, STDERR_FILENO) >= 0) {
        probe->begin();
        start_streams();
        if (start_driver()) {
            unsetenv(EVENTS_FILE_VARIABLE); /* its text stays */
            serve(orders, answers, events);
        }
    }
    _exit(EXIT_SUCCESS);
}
