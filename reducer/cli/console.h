/* What cured says on standard error while it works. A terminal gets one live line below the notes;
 * a log gets a plain line for each step forward. */
#pragma once

#include "search/search.h"

typedef struct Console Console;

Console *console_new(bool quiet, double started);
/* Clears the live line. */
void console_delete(Console *console);

/* Progress, which --quiet hides. */
__attribute__((format(printf, 2, 3))) void console_note(Console *console, const char *format, ...);
__attribute__((format(printf, 2, 3))) void console_warn(Console *console, const char *format, ...);
/* For SearchOptions.report. */
void console_progress(void *console, const Progress *progress);
/* Clears the live line, until there is new progress. */
void console_rest(Console *console);

/* "2 files, 11 lines, 75 tokens". The caller frees it. */
char *size_words(Size size);
