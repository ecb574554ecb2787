/* A Subject is a Program and the way it fails. */
#pragma once

#include "intake/project/capture.h"
#include "reduction/setup.h"

/* A zeroed Subject is empty. */
typedef struct Subject {
    char *project;        /* absolute; NULL for a bare command */
    Capture *capture;     /* NULL if the Subject does not own one */
    double build_seconds; /* of that capture */
    const Program *program;
    Judge *judge;
    Failure failure;
    Size original_size; /* of the code that a replay stands for; else zeroed */
    bool code_is_fixed; /* cured wrote the program, around a payload */
    bool asserts_nan;   /* cured added the assertion that fails; not stored */
    bool makes_nan;     /* the launch that the failure names does, and does not fault; not stored */
} Subject;

/* What the options say of a build of the project. */
CaptureOptions subject_capture_options(Setup *setup, const char *project, const char *scratch);
/* Builds a private copy of the project, and adopts the toolkit that its build uses. NULL on failure.
 * `keeps_failed` is that of CaptureOptions. */
Capture *subject_capture(Setup *setup, const char *project, bool keeps_failed, Error *error);
/* Replaces the Subject's Capture by one that owes nothing to the user's earlier build; by NULL on failure. */
void subject_capture_in_full(Setup *setup, Subject *subject, Error *error);
/* The Program for one command of a captured project, or with a NULL choice for its build, with the runner
 * ready for it. NULL on failure; the caller releases it. */
const Program *subject_program(Setup *setup, const Capture *capture, const RunChoice *choice, Error *why);
/* Runs one command of a captured project, or with a NULL choice only builds. Replaces what the Subject held.
 */
Finding subject_try(Setup *setup, const Capture *capture, const RunChoice *choice, Subject *subject,
                    Error *why);
/* Examines a Program, which it takes. Replaces what the Subject held. */
Finding subject_examine(Setup *setup, const Program *program, Subject *subject, Error *why);
/* The same for a Program that was written to show another Subject's failure. */
Finding subject_examine_like(Setup *setup, const Program *program, const Subject *model, Subject *subject,
                             Error *why);

/* Tells the user how it fails. */
void subject_announce(const Setup *setup, const Subject *subject);

/* Drops the Program and its failure. */
void subject_forget(Subject *subject);
void subject_free(Subject *subject);

/* What a replay still tells of the Subject that it stands for. */
typedef struct SubjectOrigin {
    Frames stack;
    Size size;
} SubjectOrigin;

/* A Program that cured wrote, as the original from now on: its lines are their own origins, and it needs no
 * variable and no input. The caller releases it. */
const Program *subject_program_alone(const Program *program);
SubjectOrigin subject_origin(const Subject *subject);
/* Takes the origin. */
void subject_stand_for(Subject *replay, SubjectOrigin origin);
