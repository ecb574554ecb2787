/* What is asked of kernel_source.h. */
#pragma once

#include "base/cancel.h"
#include "program/machine.h"
#include "program/program.h"
#include "snapshot/replay.h"

typedef struct KernelSourceRequest {
    const Snapshot *snapshot;
    const Program *project; /* NULL for a bare command */
    const char *built;      /* the folder with the objects of its own build; may be NULL */
    const Machine *machine;
    const char *scratch;
    unsigned jobs;
    const Cancel *cancel;
} KernelSourceRequest;

/* How much of the kernels a program has. Each form holds the one before it, and so is likelier to fail as the
 * snapshot did. They are all the same for a launch that was not emulated. */
typedef enum KernelForm {
    KERNEL_FORM_VALUE,   /* of a launch that wrote a bad value, only that store; else as the next */
    KERNEL_FORM_CAUSE,   /* the statements of the cause, and the declarations that they need */
    KERNEL_FORM_WRITERS, /* also what may set the variables that those read, and the barriers */
    KERNEL_FORM_WHOLE,   /* and with every parameter, and an allocation for each buffer */
} KernelForm;
