/* One reduction, from a failing Program to a published output folder. */
#pragma once

#include "reduction/subject.h"
#include "report/report.h"

typedef struct Reduced {
    bool published, minimal;
    Size before, after;
    Archive archive; /* the caller frees it */
} Reduced;

/* Has the Judge hold on to the Subject's failure, and saves all that `cured resume` needs. */
bool reduction_prepare(Setup *setup, Subject *subject, const Output *output, Error *error);
/* The same from what reduction_prepare saved. */
bool reduction_resume(Setup *setup, Subject *subject, const json_t *saved, const Output *output,
                      Error *error);
/* Searches until nothing more goes, an interrupt, or `deadline` (a time of clock_now; 0 for none), and
 * publishes the best that verifies. Returns the exit status of `cured`. */
int reduction_run(Setup *setup, Subject *subject, Output *output, double deadline, Reduced *reduced,
                  Error *error);
