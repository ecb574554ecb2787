/* The source of a snapshot's kernels, from the project or from NVRTC, and a program that launches them. */
#pragma once

#include "analysis/emulation/fault.h"
#include "intake/snapshot/source/kernel_request.h"

typedef struct KernelSource KernelSource;

/* NULL, with the reason as a phrase, if the kernel that faulted has no source that compiles. All that the
 * request points to outlives the result. */
KernelSource *kernel_source_new(const KernelSourceRequest *request, Error *why);
void kernel_source_delete(KernelSource *source);
/* Where there is no KernelSource: the PTX of the whole unit that has the kernel which faulted, or NULL. It is
 * enough for an emulation. The caller frees it. */
char *kernel_source_whole_ptx(const KernelSourceRequest *request);

/* For each launch of the snapshot, its module's PTX with line information, or NULL if it has no source. */
const char *const *kernel_source_ptx(const KernelSource *source);

/* One .cu file with the Replay's kernels and a `main` that sets its data, launches them, prints the error and
 * fails with it. The project's text keeps its origins, and the lines of the cause are marked. It is not built
 * here. `story` may be NULL. NULL, with the reason as a phrase, if it cannot be written. The caller releases
 * the result. */
const Program *kernel_source_program(const KernelSource *source, const Replay *replay,
                                     const FaultStory *story, KernelForm form, Error *why);
