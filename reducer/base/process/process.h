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

/* What a command may write besides its own folders, devices and /dev/shm. */
typedef enum Outside {
    OUTSIDE_NOTHING,
    OUTSIDE_NEW_TEMPORARY, /* in /tmp, and in /dev/shm too, only what it makes itself */
    OUTSIDE_TEMPORARY,     /* /tmp, where it removes only what it has written */
    OUTSIDE_ALL_TEMPORARY,
    OUTSIDE_ANYTHING,
} Outside;

/* Where process_can_intercept, a link that leads out of a `writable` folder is replaced by a copy before
 * anything is written through it. Elsewhere `kept` and `turns` do nothing, and /tmp is all open or all
 * closed. */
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
    /* Unless NULL, what it makes in /tmp goes when it ends, and commands that name the same existing file or
     * folder here take turns from their first write there. */
    const char *turns;
    bool has_links;   /* that must not be written through: it does not start unless that is certain */
    bool must_rename; /* across folders: a Landlock that forbids it is left out */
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

/* The caller frees the result. */
Outcome process_run(const Command *command);
bool outcome_succeeded(const Outcome *outcome);
/* A shell reports a signal as an exit status; this makes it the signal again. */
void outcome_read_shell_status(Outcome *outcome);
void outcome_free(Outcome *outcome);

/* The output of a short command, given as words that end with NULL; NULL if it fails. The caller frees it. */
__attribute__((sentinel)) char *process_output(const char *program, ...);
/* Whether this system can enforce Command.writable; and whether it can see each write before it happens. */
bool process_can_confine(void);
bool process_can_intercept(void);

/* A command that lives on while cured talks to it through its standard input and output.
 * One thread uses it at a time. */
typedef struct Child Child;

typedef struct ChildOptions {
    bool terminal; /* it may ask the user, as ssh does; Ctrl-C still spares it */
    double grace;  /* seconds that it has to end by itself once its input has, and again after SIGTERM */
} ChildOptions;

/* Of the Command, `input`, `separate_errors`, the output limit and `cancel` are not used.
 * Never NULL: a child that could not start has ended at once. */
Child *child_start(const Command *command, ChildOptions options);
/* These return false if the child has ended, or `cancel` is raised. */
bool child_write(Child *child, const char *bytes, size_t size, const Cancel *cancel);
/* Appends what has arrived, which after a moment's wait may be nothing. */
bool child_read_more(Child *child, Text *out, const Cancel *cancel);
/* Without its line break. The caller frees it; NULL as above. */
char *child_read_line(Child *child, const Cancel *cancel);
bool child_is_running(Child *child);
/* Ends it and all that it started, and deletes it. `errors` is the end of its standard error,
 * and `output` what was not read. The caller frees the result. */
Outcome child_stop(Child *child);
/* The same, for a caller that has no use for the outcome. NULL is ignored. */
void child_end(Child *child);
/* The same, giving why it failed, with further lines indented as in an Error. The caller frees the result. */
char *child_last_words(Child *child);

/* Removes a folder when it is deleted, or else when cured dies, even by kill -9. */
typedef struct FolderRemover FolderRemover;

/* `folder` is absolute. */
FolderRemover *folder_remover_new(const char *folder);
/* Returns once the folder is gone. NULL is ignored. */
void folder_remover_delete(FolderRemover *remover);
