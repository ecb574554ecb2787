#include "questions.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

/* It lies beside the supervisor. */
static bool find_library(char library[PATH_MAX]) {
    ssize_t size = readlink("/proc/self/exe", library, PATH_MAX - sizeof PRELOAD_LIBRARY);
    char *slash = size > 0 ? memrchr(library, '/', (size_t)size) : NULL;
    if (slash) {
        memcpy(slash + 1, PRELOAD_LIBRARY, sizeof PRELOAD_LIBRARY);
    }
    return slash && access(library, R_OK) == 0;
}

int questions_listen(Preload *preload) {
    *preload = (Preload){0};
    struct timeval time;
    gettimeofday(&time, NULL); /* containers share the names of sockets, but not their process ids */
    snprintf(preload->socket, sizeof preload->socket, "cured-%d-%ld", getpid(), (long)time.tv_usec);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, preload->socket, sizeof address.sun_path - 1);
    int listener =
        find_library(preload->library) ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (listener >= 0 && (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
                          listen(listener, SOMAXCONN) != 0)) {
        close(listener);
        return -1;
    }
    return listener;
}

bool questions_start(const Preload *preload) {
    unsetenv(PRELOAD_SOCKET_VARIABLE); /* of a cured that runs this one */
    void *memory = malloc(preload_environment_size(environ));
    if (memory) {
        environ = preload_environment(preload, environ, memory);
    }
    return memory != NULL;
}

/* Anyone can reach an abstract socket. An asker that is stopped must not stop the supervisor too. */
int questions_next(int listener, WriteQuestion *question) {
    const struct timeval patience = {.tv_sec = 5};
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred asker;
    socklen_t size = sizeof asker;
    if (connection >= 0 &&
        (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &asker, &size) != 0 || asker.uid != geteuid() ||
         setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
         recv(connection, question, sizeof *question, MSG_WAITALL) != (ssize_t)sizeof *question)) {
        close(connection);
        return -1;
    }
    question->access.path[sizeof question->access.path - 1] = '\0';
    return connection;
}

void questions_answer(int connection, int refusal) {
    send(connection, &refusal, sizeof refusal, MSG_NOSIGNAL);
    close(connection);
}

bool program_is_static(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return false;
    }
    ElfW(Ehdr) header;
    bool is_static = read(file, &header, sizeof header) == (ssize_t)sizeof header &&
                     memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    for (size_t i = 0; is_static && i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        is_static = pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) ==
                        (ssize_t)sizeof segment &&
                    segment.p_type != PT_INTERP;
    }
    close(file);
    return is_static;
}
