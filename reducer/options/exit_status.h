/* The contract of the exit statuses. */
#pragma once

enum {
    EXIT_DONE = 0,
    EXIT_NO = 1, /* no such failure; for `check` and `nightly`, that there is one */
    EXIT_TROUBLE = 2,
    EXIT_CANNOT_TELL = 125,
    EXIT_INTERRUPTED = 130,
};
