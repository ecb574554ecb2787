/* The commands. Each returns its exit status, and may leave a message in `error`. */
#pragma once

#include "cli/options.h"

/* The contract of the exit statuses. */
enum {
    EXIT_DONE = 0,
    EXIT_NO = 1, /* no such failure; for `check` and `nightly`, that there is one */
    EXIT_TROUBLE = 2,
    EXIT_CANNOT_TELL = 125,
    EXIT_INTERRUPTED = 130,
};

int command_reduce(const Options *options, Error *error);
int command_resume(const Options *options, Error *error);
int command_check(const Options *options, Error *error);
int command_verify(const Options *options, Error *error);
int command_nightly(const Options *options, Error *error);
