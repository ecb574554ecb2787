/* Which of a kernel's parameters stay, and what a `main` passes for them. */
#pragma once

#include "intake/snapshot/kernel_main.h"

typedef struct ArgumentChoice {
    const KernelContext *context;
    const KernelFile *file;
    const KernelParameters *parameters;
    const ReplayLaunch *launch;
    bool drops_unused, flattens_views; /* each only where it is plain which parameter is which */
} ArgumentChoice;

/* Changes the kernel's head in the Selection to fit. The caller frees the result's array. */
MainLaunch kernel_arguments_choose(const ArgumentChoice *choice, Selection *selection, Arena *arena);
