/* The libraries name their parameters as BLAS does, so a few rules by name cover thousands of functions. */
#include "library_arguments.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#define EXTENTS "@(m|n|k|kl|ku|rows|cols|nrhs)"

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

/* -1 if there is no such number. */
static int64_t number(const LibraryArguments *arguments, const char *name) {
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'i' && strcmp(argument->name, name) == 0) {
            return argument->value;
        }
    }
    return -1;
}

static int64_t smallest_extent(const LibraryArguments *arguments) {
    int64_t smallest = -1;
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'i' && name_matches(argument->name, EXTENTS) &&
            (smallest < 0 || argument->value < smallest)) {
            smallest = argument->value;
        }
    }
    return smallest;
}

/* Exact for the products and sums of general matrices; elsewhere a matrix has at least the fewest rows that
 * any of the call's extents gives. */
static int64_t least_leading_dimension(const char *function, const LibraryArguments *arguments, char matrix) {
    int64_t m = number(arguments, "m"), n = number(arguments, "n"), k = number(arguments, "k");
    bool turns_a = number(arguments, "transa") > 0, turns_b = number(arguments, "transb") > 0;
    if (name_matches(function, "cublas*[gG]emm*")) {
        return matrix == 'a' ? (turns_a ? k : m) : matrix == 'b' ? (turns_b ? n : k) : m;
    }
    if (name_matches(function, "cublas*@(geam|gemv|ger|dgmm)*")) {
        return (matrix == 'a' && turns_a) || (matrix == 'b' && turns_b) ? n : m;
    }
    return smallest_extent(arguments);
}

static bool is_plausible(const char *function, const LibraryArguments *all, const LibraryArgument *argument) {
    const char *name = argument->name;
    if (name_matches(name, "ld[abc]")) {
        return argument->value >= 1 && argument->value >= least_leading_dimension(function, all, name[2]);
    }
    if (name_matches(name, "@(nx|ny|nz|batch|rank|elemSize)") ||
        (name_matches(name, "[nchwk]") && name_matches(function, "cudnnSet*"))) {
        return argument->value > 0;
    }
    if (name_matches(name, "inc[xy]") && name_matches(function, "cublas*@(gemv|ger)*")) {
        return argument->value != 0;
    }
    if (name_matches(function, "curandGenerate*Normal*")) {
        return argument->value % 2 == 0; /* they are made in pairs */
    }
    if (name_matches(name, "trans?([ab])")) {
        return argument->value >= 0 && argument->value <= 2;
    }
    return argument->value >= 0 || !name_matches(name, "@(" EXTENTS "|nnz|batchCount|batchSize|lwork|Lwork)");
}

bool library_arguments_are_plausible(const char *function, const LibraryArguments *arguments) {
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'i' && !is_plausible(function, arguments, argument)) {
            return false;
        }
    }
    return true;
}
