/* The compiles that may have made a snapshot's kernels: steps of the project, and NVRTC's restated for nvcc.
 */
#pragma once

#include "intake/snapshot/source/kernel_request.h"

/* So that a set of them fits a word. */
enum { MOST_KERNEL_UNITS = 64 };
typedef uint64_t UnitSet;

typedef struct KernelUnit {
    const Program *program; /* holds the files that it reads, but for those of the machine */
    Step step;
    char *folder; /* where the Program is written */
    bool defaults_to_device;
} KernelUnit;

typedef struct KernelUnits {
    Array(KernelUnit) all;
    Array(UnitSet) of_launch; /* for each launch of the snapshot, those that may define its kernel */
    UnitSet relocatable;      /* with -rdc, a kernel may call into any of these */
} KernelUnits;

/* Whether the project's code names the kernel, or its build compiled it, as it does those of Thrust and CUB.
 */
bool kernel_is_of_project(const KernelSourceRequest *request, const SnapshotLaunch *launch);
KernelUnits kernel_units_find(const KernelSourceRequest *request);
void kernel_units_free(KernelUnits *units);
bool step_is_relocatable(const Step *step);

/* Runs nvcc in the folder. NULL with its first error if it fails, else the text of the file that it made.
 * The caller frees the result. */
char *kernel_nvcc(const KernelSourceRequest *request, const char *folder, const Strings *words, Error *why);
