/* Where there is no seccomp listener, a library that is preloaded into each process of a command asks the
 * supervisor before the C library changes a file. It connects to an abstract socket, sends one WriteQuestion,
 * and gets an int: 0, or the errno value to fail with. This header is what the two sides share.
 *
 * ptrace would see more, but it changes what programs do: LeakSanitizer gives up, and doctest traps. */
#pragma once

#include <stddef.h>
#include <sys/un.h>

#include "access.h"

#define PRELOAD_LIBRARY "libcured-writes.so"
#define PRELOAD_SOCKET_VARIABLE "CURED_SUPERVISOR"

typedef struct WriteQuestion {
    pid_t process;
    Access access;
} WriteQuestion;

typedef struct Preload {
    char library[PATH_MAX];
    char socket[sizeof(struct sockaddr_un){0}.sun_path]; /* its name, without the leading NUL */
} Preload;

/* Returns the environment with what loads the library added, where it is missing. That lies in `memory`,
 * which has preload_environment_size bytes: a child of vfork must not allocate. */
char **preload_environment(const Preload *preload, char *const *environment, void *memory);
size_t preload_environment_size(char *const *environment);
