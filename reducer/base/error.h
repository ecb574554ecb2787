/* An Error carries a message for the user: a first line that names the cause, then lines,
 * indented by two spaces, with the details and the next step. The command line adds "cured: ". */
#pragma once

#include <stdbool.h>

/* A zeroed Error is none. */
typedef struct Error {
    char *message;
} Error;

/* Replaces the message; the arguments may use the old one. `error` may be NULL.
 * Returns false, so that `return error_set(...)` reads well. */
__attribute__((format(printf, 2, 3))) bool error_set(Error *error, const char *format, ...);
void error_free(Error *error);
