/* What tells one bug from another: within a night by its fingerprint, and between nights without its line. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* Any string but `error` may be NULL. */
typedef struct Identity {
    const char *error; /* the short name, which is the same for the runtime and the driver */
    const char *call, *kernel, *reason;
    const char *function, *file;
    const char
        *statement; /* without white space; for a failure with no place and no kernel, the test's name */
    uint32_t line;
} Identity;

/* Of a failure that the test shows in this Program. `scratch` is a folder whose name must not count.
 * The strings live in the arena. */
Identity identity_of(Arena *arena, const Failure *failure, const Program *program, const char *test,
                     const char *scratch);
/* For two failures of the same sources. */
bool identity_equal(const Identity *left, const Identity *right);

typedef enum Likeness {
    LIKE_NOT,
    LIKE_EDITED, /* the same function, with another statement */
    LIKE_MOVED, /* the same statement, in another function or file; or the same wrong result of another kernel
                 */
    LIKE_SAME,  /* at most its line is another */
} Likeness;

/* For failures of different nights. */
Likeness identity_likeness(const Identity *left, const Identity *right);
/* "no-kernel-image-3fa91c07", which can name a folder. */
const char *identity_name(Arena *arena, const Identity *identity);
