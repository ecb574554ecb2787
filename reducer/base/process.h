/* Runs other programs. Nothing that a command starts outlives process_run, nor cured, even after kill -9.
 * Only processes that descend from the command are ever signalled. Threads may run commands at once. */
#pragma once

#include "base/cancel.h"
#include "base/error.h"
#include "base/text.h"

/* Zero means no limit. */
typedef struct Limits {
    double seconds;
    size_t memory_bytes; /* resident, over all of the command's processes */
    size_t output_bytes;
} Limits;

typedef struct Command {
    const Strings *words;       /* searched in PATH */
    const char *folder;         /* NULL: the current one */
    const Strings *environment; /* "NAME=value" to set and "NAME" to unset, over cured's own; may be NULL */
    const char *input;          /* standard input; NULL: none */
    bool separate_errors;       /* else standard error is mixed into `output` */
    const Strings
        *writable; /* unless NULL, the only folders that it may write in, where that can be enforced */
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
} Outcome;

/* The caller frees the result. */
Outcome process_run(const Command *command);
bool outcome_succeeded(const Outcome *outcome);
void outcome_free(Outcome *outcome);

/* The output of a short command, given as words that end with NULL; NULL if it fails. The caller frees it. */
__attribute__((sentinel)) char *process_output(const char *program, ...);
/* Whether this system can enforce Command.writable. */
bool process_can_confine(void);
