/* cured's side of a supervisor. For process.c and process_child.c alone. */
#pragma once

#include <sys/types.h>

#include "base/process/command.h"

enum { CANCEL_POLL_MILLISECONDS = 20 };

/* Descriptors are -1 once closed. */
struct Child {
    pid_t supervisor;
    int line, input, output, errors;
    bool is_blind; /* as in SupervisorReport */
    bool reported;
    double start;
    Outcome outcome;
};

/* The supervisor's command line, up to its mode; and the whole of one that runs the command. */
Strings supervisor_words(const char *mode);
Strings supervisor_orders(const Command *command, ChildOptions options);

Child kept_none(void);
/* Marks it as unstarted, for an errno value. */
void kept_refuse(Child *child, const char *what, int reason);
/* Takes the words, and `input`, which is a descriptor or -1. */
void kept_launch(Child *child, Strings words, int input, bool separate_errors, bool terminal);
/* Takes in what arrives within that time, or returns as soon as there is room `to_write`. Returns false once
 * the command has ended and all that it printed is in; its pipes may stay open, if it handed them to a
 * server. */
bool kept_pump(Child *child, int milliseconds, bool to_write);
/* Stops the command if it still runs. */
Outcome kept_finish(Child *child);
