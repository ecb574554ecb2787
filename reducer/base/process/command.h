/* What to run, and how it ended. process.h runs it. */
#pragma once

#include "base/cancel.h"
#include "base/text.h"

/* A command that has printed `mark` so many times has failed, and need not go on. */
typedef struct Enough {
    const char *mark;
    size_t count;
} Enough;

/* Zero means no limit. */
typedef struct Limits {
    double seconds;
    double busy_seconds; /* a shorter one, for a command that has computed for all that time */
    size_t memory_bytes; /* resident, over all of the command's processes */
    size_t output_bytes;
    Enough enough;
} Limits;

/* What a command may write besides its own folders, devices and /dev/shm. */
typedef enum Outside {
    OUTSIDE_NOTHING,       /* and in /dev/shm, only what it makes itself */
    OUTSIDE_NEW_TEMPORARY, /* in /tmp, and in /dev/shm too, only what it makes itself */
    OUTSIDE_TEMPORARY,     /* in both, it gets copies of the files that were there, and removes no folder */
    OUTSIDE_ALL_TEMPORARY,
    OUTSIDE_ANYTHING,
} Outside;

/* Where process_can_intercept, a link that leads out of a `writable` folder is replaced by a copy before
 * anything is written through it. */
typedef struct Command {
    const Strings *words;       /* searched in PATH */
    const char *folder;         /* NULL: the current one */
    const Strings *environment; /* "NAME=value" to set and "NAME" to unset, over cured's own; may be NULL */
    const char *input;          /* standard input; NULL: none */
    int input_file;             /* unless 0, an open file that is its standard input in place of that */
    bool separate_errors;       /* else standard error is mixed into `output` */
    const Strings *writable;    /* its own folders; NULL: it is not confined */
    Outside outside;
    const Strings *kept; /* files and folders that it may not change, whatever `outside` says; may be NULL */
    /* Unless NULL, what it makes in /tmp and /dev/shm goes when it ends, and commands that name the same
     * existing file or folder here take turns from their first write there. */
    const char *turns;
    bool has_links; /* that must not be written through: it does not start unless that is certain */
    Limits limits;
    const Cancel *cancel;
} Command;

typedef enum Ending {
    ENDED_BY_EXIT,   /* `status` is the exit status */
    ENDED_BY_SIGNAL, /* `status` is the signal */
    ENDED_BY_TIME_LIMIT,
    ENDED_BY_MEMORY_LIMIT,
    ENDED_BY_OUTPUT_LIMIT,
    ENDED_BY_CANCEL,
    ENDED_UNSTARTED, /* `output` says why */
} Ending;

typedef struct Outcome {
    Ending ending;
    int status;
    Text output, errors;
    double seconds;
    char *refused; /* the first path that it could have written by hand, but was kept from; else NULL */
} Outcome;

/* A command that lives on while cured talks to it through its standard input and output.
 * One thread uses it at a time. */
typedef struct Child Child;

typedef struct ChildOptions {
    bool terminal; /* it may ask the user, as ssh does; Ctrl-C still spares it */
    double grace;  /* seconds that it has to end by itself once its input has, and again after SIGTERM */
} ChildOptions;
