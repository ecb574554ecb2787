#include "ask.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The library's one state. It is read at the start, as a program may clear its environment. */
static Preload preload;

__attribute__((constructor)) static void read_preload(void) {
    const char *socket = getenv(PRELOAD_SOCKET_VARIABLE);
    Dl_info self;
    if (socket && !preload.socket[0] && dladdr(&preload, &self)) {
        snprintf(preload.library, sizeof preload.library, "%s", self.dli_fname);
        snprintf(preload.socket, sizeof preload.socket - 1, "%s", socket);
    }
}

/* Another library's constructor may write before this one's has run. */
const Preload *ask_preload(void) {
    if (!preload.socket[0]) {
        read_preload();
    }
    return preload.socket[0] ? &preload : NULL;
}

static bool transfer(long call, long connection, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        long moved = syscall(call, connection, (char *)bytes + done, size - done, MSG_NOSIGNAL, NULL, 0);
        if (moved == 0 || (moved < 0 && errno != EINTR)) {
            return false;
        }
        done += moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

/* By plain system calls, which no sanitizer intercepts and at which no thread is cancelled. */
static int ask(WriteQuestion *question) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, preload.socket, sizeof address.sun_path - 1);
    long connection = syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), connected = -1;
    while (connection >= 0 && (connected = syscall(SYS_connect, connection, &address, sizeof address)) != 0 &&
           errno == EINTR) {
    }
    int refusal = 0;
    bool is_answered = connected == 0 && transfer(SYS_sendto, connection, question, sizeof *question) &&
                       transfer(SYS_recvfrom, connection, &refusal, sizeof refusal);
    if (connection >= 0) {
        syscall(SYS_close, connection);
    }
    return is_answered ? refusal : 0;
}

static bool is_allowed(WriteQuestion *question, int descriptor, const char *path) {
    int before = errno, refusal = 0;
    if (ask_preload()) {
        question->process = getpid();
        access_set_path(&question->access, question->process, descriptor, path ? path : "");
        refusal = ask(question);
    }
    errno = refusal ? refusal : before;
    return !refusal;
}

bool may(Effect effect, int descriptor, const char *path, bool follows) {
    bool is_no_file = descriptor == AT_FDCWD && (!path || !*path);
    return is_no_file ||
           is_allowed(&(WriteQuestion){.access = {.effect = effect, .follows = follows}}, descriptor, path);
}

bool may_open(int descriptor, const char *path, int flags) {
    if (!(flags & WRITING_FLAGS) || !path || !*path) {
        return true;
    }
    WriteQuestion question = {.access.effect = EFFECT_WRITE};
    access_set_flags(&question.access, flags);
    return is_allowed(&question, descriptor, path);
}
