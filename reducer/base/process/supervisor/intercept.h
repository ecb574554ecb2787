/* Stops a command at each system call that may change a file, until the supervisor has answered. It takes a
 * seccomp listener, so it needs Linux 5.5, but no privilege and no namespace, and it holds for static
 * programs too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "access.h"

typedef struct SystemCall {
    uint64_t id;
    pid_t process;
    Access accesses[2];
    size_t count;
} SystemCall;

/* Whether all of this works here. It does not under gVisor, nor below another listener. */
bool intercept_works(void);
/* Binds this process and its descendants, and sends the listener through the socket. Sets errno on failure.
 */
bool intercept_start(int socket);
/* The listener that was sent, or -1. */
int intercept_receive_listener(int socket);
/* Returns false if the caller has gone meanwhile. Else the call waits for its answer. */
bool intercept_next(int listener, SystemCall *call);
/* Lets the call go on, or with an errno value fails it. */
bool intercept_answer(int listener, const SystemCall *call, int refusal);
