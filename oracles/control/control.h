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
