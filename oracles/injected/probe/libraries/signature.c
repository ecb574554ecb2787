#include "signature.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool name_matches(const char *name, const char *pattern) {
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

LibraryArguments library_arguments_read(const char *signature, const int64_t *values) {
    LibraryArguments arguments = {0};
    for (; *signature && arguments.count < MOST_LIBRARY_ARGUMENTS; signature = strchr(signature, ' ') + 1) {
        LibraryArgument *argument = &arguments.items[arguments.count];
        char *colon = NULL;
        argument->role = *signature;
        argument->size = strtoul(signature + 1, &colon, 10);
        argument->value = values[arguments.count++];
        if (strchr("ih", argument->role) && argument->size == sizeof(int32_t)) {
            argument->value = (int32_t)argument->value; /* the rest of its register holds anything */
        }
        snprintf(argument->name, sizeof argument->name, "%.*s", (int)strcspn(colon + 1, " "), colon + 1);
    }
    return arguments;
}

const LibraryArgument *library_argument_in_role(const LibraryArguments *arguments, char role) {
    const LibraryArgument *found = NULL;
    EACH_ARGUMENT(argument, arguments) {
        found = argument->role == role ? argument : found;
    }
    return found;
}
