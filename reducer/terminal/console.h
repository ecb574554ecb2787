/* What cured says on standard error while it works. A terminal gets one live line below the notes. A log gets
 * a plain line for each step forward, and hears what is going on whenever it has been silent for a while. */
#pragma once

#include "terminal/progress.h"

typedef struct Console Console;

Console *console_new(bool quiet, double started);
/* Clears the live line. */
void console_delete(Console *console);

/* Progress, which --quiet hides. Until there is other progress, it is also what cured is doing. */
__attribute__((format(printf, 2, 3))) void console_note(Console *console, const char *format, ...);
/* What cured is doing, where that is worth saying only if it takes a while. */
__attribute__((format(printf, 2, 3))) void console_status(Console *console, const char *format, ...);
__attribute__((format(printf, 2, 3))) void console_warn(Console *console, const char *format, ...);

/* Before a search. `deadline` is a time of clock_now, or 0. */
void console_begin_search(Console *console, double deadline);
/* For SearchOptions.report and .warn. */
void console_progress(void *console, const Progress *progress);
void console_warning(void *console, const char *text);
/* Clears the live line, until there is new progress. */
void console_rest(Console *console);
