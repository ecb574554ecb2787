/* Runs other programs. Nothing that a command starts outlives process_run, nor cured, even after kill -9.
 * Only processes that descend from the command are ever signalled. Threads may run commands at once. */
#pragma once

#include "base/error.h"
#include "base/process/command.h"

/* The caller frees the result. */
Outcome process_run(const Command *command);
bool outcome_succeeded(const Outcome *outcome);
/* A shell reports a signal as an exit status; this makes it the signal again. */
void outcome_read_shell_status(Outcome *outcome);
/* If the output is enough, cuts off the rest, and makes the ending a failing exit. */
bool outcome_ends_if_enough(Outcome *outcome, Enough enough);
void outcome_free(Outcome *outcome);

/* The output of a short command, given as words that end with NULL; NULL if it fails. The caller frees it. */
__attribute__((sentinel)) char *process_output(const char *program, ...);
/* Whether this system can see each write before it happens, and not only those of the C library. */
bool process_can_intercept(void);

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
