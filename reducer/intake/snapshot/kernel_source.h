/* The source of a snapshot's kernels, from the project or from NVRTC, and a program that launches them. */
#pragma once

#include "analysis/emulation/fault.h"
#include "program/machine.h"
#include "program/program.h"

typedef struct KernelSourceRequest {
    const Snapshot *snapshot;
    const Program *project; /* NULL for a bare command */
    const Machine *machine;
    const char *scratch;
    unsigned jobs;
    const Cancel *cancel;
} KernelSourceRequest;

typedef struct KernelSource KernelSource;

/* NULL, with the reason as a phrase, if the kernel that faulted has no source that compiles. All that the
 * request points to outlives the result. */
KernelSource *kernel_source_new(const KernelSourceRequest *request, Error *why);
void kernel_source_delete(KernelSource *source);

/* For each launch of the snapshot, its module's PTX with line information, or NULL if it has no source. */
const char *const *kernel_source_ptx(const KernelSource *source);

/* How much of the kernels a program has. Each form holds the one before it, and so is likelier to fail as the
 * snapshot did. They are all the same for a launch that was not emulated. */
typedef enum KernelForm {
    KERNEL_FORM_VALUE,   /* of a launch that wrote a bad value, only that store; else as the next */
    KERNEL_FORM_CAUSE,   /* the statements of the cause, and the declarations that they need */
    KERNEL_FORM_WRITERS, /* also what may set the variables that those read, and the barriers */
    KERNEL_FORM_WHOLE,
} KernelForm;

/* One .cu file with the Replay's kernels and a `main` that sets its data, launches them, prints the error and
 * fails with it. The project's text keeps its origins, and the lines of the cause are marked. It is not built
 * here. `story` may be NULL. NULL, with the reason as a phrase, if it cannot be written. The caller releases
 * the result. */
const Program *kernel_source_program(const KernelSource *source, const Replay *replay,
                                     const FaultStory *story, KernelForm form, Error *why);
