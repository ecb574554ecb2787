/* How cured talks to the supervisor, the small program that stands between it and each command:
 *
 *     supervisor run [OPTION VALUE]... -- WORD...
 *     supervisor remove FOLDER                     removes the folder when the line ends
 *     supervisor can-intercept                     answers by its exit status
 *
 * The line is a socket. cured never writes to it, so its end means "stop", whether cured asked or died.
 * The supervisor of a command answers with one SupervisorReport, once nothing that the command started is
 * left. */
#pragma once

#include <limits.h>

#include "base/process/command.h"

enum { SUPERVISOR_LINE = 3 };

#define SUPERVISOR_FOLDER "--folder"
#define SUPERVISOR_VARIABLE "--variable" /* NAME=value sets, NAME unsets */
#define SUPERVISOR_WRITABLE "--writable"
#define SUPERVISOR_KEPT "--kept"
#define SUPERVISOR_OUTSIDE "--outside" /* an Outside, as a number */
#define SUPERVISOR_TURNS "--turns"
#define SUPERVISOR_REFUSALS "--refusals" /* a file that gets the refused path, where no report can arrive */
#define SUPERVISOR_LINKS "--links"       /* 1: as Command.has_links */
#define SUPERVISOR_SECONDS "--seconds"
#define SUPERVISOR_BUSY_SECONDS "--busy-seconds"
#define SUPERVISOR_MEMORY "--memory"
#define SUPERVISOR_GRACE "--grace"       /* seconds before SIGTERM, and between that and SIGKILL */
#define SUPERVISOR_TERMINAL "--terminal" /* 1: stay in the foreground, deaf to Ctrl-C */

typedef struct SupervisorReport {
    Ending ending;
    int status;
    double held_seconds;    /* in which the command only waited for a copy or for its turn */
    bool is_blind;          /* it was confined, by something that may refuse a write unseen */
    char refused[PATH_MAX]; /* as in Outcome, or "" */
} SupervisorReport;
