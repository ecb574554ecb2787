/* The `main` of a Replay: it allocates the buffers, sets the data, and launches the kernels. */
#pragma once

#include "intake/snapshot/kernel_types.h"

typedef enum ArgumentUse { ARGUMENT_DROPPED, ARGUMENT_PASSED, ARGUMENT_OF_CAUSE } ArgumentUse;

typedef struct MainArgument {
    KernelParameter parameter; /* its parts are borrowed */
    Text bytes;                /* borrowed */
    ArgumentUse use;
} MainArgument;

typedef struct MainLaunch {
    const char *instance;
    Array(MainArgument) arguments;
} MainLaunch;

/* There is a MainLaunch for each of the Replay's. Variables of the module that the Selection lacks are left out.
 * The caller releases the result. */
const Source *kernel_main(const Replay *replay, const MainLaunch *launches, const Selection *selection,
                          bool keeps_alignment);
