/* The C library's functions that start a program. Each hands this library on, also where the caller gives the
 * program an environment of its own, as `env -i` does. */
#include <alloca.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

#include "ask.h"

/* A macro, since the memory must be the caller's. */
#define HANDED_ON(environment)                                                                            \
    (ask_preload()                                                                                        \
         ? preload_environment(ask_preload(), environment, alloca(preload_environment_size(environment))) \
         : (char **)(environment))

static bool may_run(const char *program, bool searches) {
    return (searches && !strchr(program, '/')) || may(EFFECT_RUN, AT_FDCWD, program, true);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED int execve(const char *program, char *const words[], char *const environment[]) {
    char **variables = HANDED_ON(environment);
    return may_run(program, false) ? NEXT(execve)(program, words, variables) : -1;
}

EXPORTED int execvpe(const char *program, char *const words[], char *const environment[]) {
    char **variables = HANDED_ON(environment);
    return may_run(program, true) ? NEXT(execvpe)(program, words, variables) : -1;
}

EXPORTED int execv(const char *program, char *const words[]) {
    return execve(program, words, environ);
}

EXPORTED int execvp(const char *program, char *const words[]) {
    return execvpe(program, words, environ);
}

EXPORTED int posix_spawn(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const words[],
                         char *const environment[]) {
    char **variables = HANDED_ON(environment);
    return may_run(program, false) ? NEXT(posix_spawn)(child, program, actions, attributes, words, variables)
                                   : errno;
}

EXPORTED int posix_spawnp(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const words[],
                          char *const environment[]) {
    char **variables = HANDED_ON(environment);
    return may_run(program, true) ? NEXT(posix_spawnp)(child, program, actions, attributes, words, variables)
                                  : errno;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
