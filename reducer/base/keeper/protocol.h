/* How cured talks to the keeper, the small program that stands between it and each command:
 *
 *     keeper run [OPTION VALUE]... -- WORD...
 *     keeper sweep FOLDER                      removes the folder when the line ends
 *     keeper can-confine | can-intercept      answer by their exit status
 *
 * The line is a socket. cured never writes to it, so its end means "stop", whether cured asked or died.
 * The keeper of a command answers with one Report, once nothing that the command started is left. */
#pragma once

#include <limits.h>

#include "base/process.h"

enum { KEEPER_LINE = 3 };

#define KEEPER_FOLDER "--folder"
#define KEEPER_VARIABLE "--variable" /* NAME=value sets, NAME unsets */
#define KEEPER_WRITABLE "--writable"
#define KEEPER_KEPT "--kept"
#define KEEPER_OUTSIDE "--outside" /* an Outside, as a number */
#define KEEPER_TURNS "--turns"
#define KEEPER_LINKS "--links"   /* 1: as Command.has_links */
#define KEEPER_RENAME "--rename" /* 1: as Command.must_rename */
#define KEEPER_SECONDS "--seconds"
#define KEEPER_MEMORY "--memory"
#define KEEPER_GRACE "--grace"       /* seconds before SIGTERM, and between that and SIGKILL */
#define KEEPER_TERMINAL "--terminal" /* 1: stay in the foreground, deaf to Ctrl-C */

typedef struct Report {
    Ending ending;
    int status;
    double held_seconds;    /* in which the command only waited for a copy or for its turn */
    char refused[PATH_MAX]; /* as in Outcome, or "" */
} Report;
