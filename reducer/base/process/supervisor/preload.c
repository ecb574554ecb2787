#include "preload.h"

#include <string.h>

enum { MOST_ADDED = 4 };

typedef struct Environment {
    char **variables;
    char *free_bytes;
} Environment;

static size_t count_variables(char *const *environment) {
    size_t count = 0;
    while (environment && environment[count]) {
        count++;
    }
    return count;
}

/* `start` is "NAME=". Gives the NULL at the end if the variable is not set. */
static char **find(char *const *variables, const char *start) {
    while (*variables && strncmp(*variables, start, strlen(start)) != 0) {
        variables++;
    }
    return (char **)variables;
}

static void prepend(Environment *environment, const char *start, const char *entry) {
    char **variable = find(environment->variables, start);
    const char *rest = *variable ? *variable + strlen(start) : "";
    if (!strstr(rest, entry)) {
        *variable = environment->free_bytes;
        environment->free_bytes += sprintf(*variable, "%s%s%s%s", start, entry, *rest ? ":" : "", rest) + 1;
    }
}

size_t preload_environment_size(char *const *environment) {
    size_t count = count_variables(environment);
    size_t size = (count + MOST_ADDED + 1) * sizeof(char *) + 2 * sizeof(Preload);
    const char *const lists[] = {"LD_PRELOAD=", "LD_LIBRARY_PATH=", "ASAN_OPTIONS="};
    for (size_t i = 0; count && i < sizeof lists / sizeof *lists; i++) {
        const char *variable = *find(environment, lists[i]);
        size += variable ? strlen(variable) : 0;
    }
    return size;
}

char **preload_environment(const Preload *preload, char *const *environment, void *memory) {
    size_t count = count_variables(environment), room = count + MOST_ADDED + 1;
    Environment result = {(char **)memory, (char *)memory + room * sizeof(char *)};
    for (size_t i = 0; i < room; i++) {
        result.variables[i] = i < count ? environment[i] : NULL;
    }
    if (!*find(result.variables, PRELOAD_SOCKET_VARIABLE "=")) {
        prepend(&result, PRELOAD_SOCKET_VARIABLE "=", preload->socket);
    }
    prepend(&result, "ASAN_OPTIONS=", "verify_asan_link_order=0");
    bool has_space = strchr(preload->library, ' ') != NULL; /* which would split LD_PRELOAD */
    if (has_space) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(strlen(preload->library) - sizeof PRELOAD_LIBRARY),
                 preload->library);
        prepend(&result, "LD_LIBRARY_PATH=", folder);
    }
    prepend(&result, "LD_PRELOAD=", has_space ? PRELOAD_LIBRARY : preload->library);
    return result.variables;
}
