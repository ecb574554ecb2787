/* Does what its arguments say, in pairs. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int has_variable(char *entry) {
    char *value = strchr(entry, '=');
    if (!value) {
        return !getenv(entry);
    }
    *value++ = '\0';
    const char *seen = getenv(entry);
    return seen && !strcmp(seen, value);
}

int main(int count, char **words) {
    for (int i = 1; i + 1 < count; i += 2) {
        char *verb = words[i], *what = words[i + 1];
        if (!strcmp(verb, "say")) {
            puts(what);
            fflush(stdout);
        } else if (!strcmp(verb, "sleep")) {
            usleep(1000 * atoi(what));
        } else if (!strcmp(verb, "raise")) {
            raise(atoi(what));
        } else if (!strcmp(verb, "exit")) {
            return atoi(what);
        } else if (!strcmp(verb, "variable") ? !has_variable(what)
                                             : !fopen(what, !strcmp(verb, "write") ? "w" : "r")) {
            printf("cannot %s %s\n", verb, what);
            return 1;
        }
    }
    return 0;
}
