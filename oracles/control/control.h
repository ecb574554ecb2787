/* The control is a variant of the build or the run under which the program passes. */
#pragma once

#include "oracles/evidence/evidence.h"

/* The Program with the control's patch, of which the goal has one; NULL if that no longer applies. `kept` is
 * NULL while the Program is the original. The caller releases the result. */
const Program *control_patched(const Goal *goal, const Reference *kept, const Program *program);

/* One run under the control, with what its Request borrows. */
typedef struct ControlRun {
    Evidence evidence;      /* that of a failed build, if the patch no longer applies */
    const Program *program; /* NULL then */
    Strings flags, environment;
} ControlRun;

/* Observes the Evidence's Program under the goal's control. */
ControlRun *control_run_new(Evidence *evidence);
void control_run_delete(ControlRun *run);

/* The part of a run's output that is compared with the control's. The caller frees it. */
char *control_compared_output(const Evidence *evidence);
/* That of a new run of the control; NULL if it fails. The caller frees it. */
char *control_output(Evidence *evidence);
/* The same, which the Evidence remembers. */
const char *control_expected(Evidence *evidence);
/* evidence_gather and control_expected, side by side. */
void control_gather_beside(Evidence *evidence);
