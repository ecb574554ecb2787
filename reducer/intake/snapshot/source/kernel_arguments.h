/* Which of a kernel's parameters stay, and what a `main` passes for them. */
#pragma once

#include "intake/snapshot/source/kernel_types.h"

typedef enum ArgumentUse { ARGUMENT_DROPPED, ARGUMENT_PASSED, ARGUMENT_OF_CAUSE } ArgumentUse;

typedef struct MainArgument {
    KernelParameter parameter; /* its parts are borrowed */
    Text bytes;                /* borrowed */
    ArgumentUse use;
    Span declaration; /* in the outline; empty where it is not plain which parameter is which */
} MainArgument;

typedef struct MainLaunch {
    const char *instance;
    const Item *kernel;
    Array(MainArgument) arguments;
} MainLaunch;

typedef struct ArgumentChoice {
    const KernelContext *context;
    const KernelFile *file;
    const KernelParameters *parameters;
    const ReplayLaunch *launch;
    bool drops_unused, flattens_views; /* each only where it is plain which parameter is which */
} ArgumentChoice;

/* The caller frees the result's array. */
MainLaunch kernel_arguments_choose(const ArgumentChoice *choice, UnitExcerpt *excerpt, Arena *arena);
/* The test that an overrun lacks would compare with an integer that counts the elements, so such a parameter
 * stays, with its number. */
void kernel_arguments_keep_count(MainLaunch *launch, const SnapshotLaunch *original, uint64_t count,
                                 UnitExcerpt *excerpt);
/* Takes the parameters whose arguments are dropped out of the kernel's head. */
void kernel_arguments_drop(const MainLaunch *launch, UnitExcerpt *excerpt);

bool kernel_is_launched_once(const Replay *replay, const MainLaunch *launches, const Item *kernel);

/* The Replay without the data, and the starts of buffers, that only dropped arguments point to. There is a
 * MainLaunch for each of its launches. The caller frees the arrays of buffers and elements; all else is
 * borrowed. */
Replay replay_reached_by(const Replay *replay, const MainLaunch *launches);
