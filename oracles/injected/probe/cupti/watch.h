/* Reads the arguments of real calls, as CUPTI hands them over, and tells the recorder. Called with its lock
 * held. */
#pragma once

#include "../inputs.h"
#include "../recorder.h"

typedef struct Watched {
    Api api;
    const char *name;
    const void *arguments; /* laid out as the members of a structure */
    const char *kernel;    /* only of the driver's launch of a valid function; else it may dangle */
} Watched;

/* arguments.c */
void arguments_before(const Watched *call);
void arguments_after(const Watched *call, int error);

/* real_launch.c; both ignore calls that launch nothing. */
void launch_before(const Watched *call);
void launch_failed(const Watched *call);

/* jit_log.c; each gives a call that failed the PTX and the JIT's log. */
void load_failed(const char *image, int error);
/* `library` is 0 if the call names none. */
void library_failed(uint64_t library, int error);
/* `input` is what was being added, or NULL for the linker's completion. */
void link_failed(uint64_t linker, const JitInput *input, int error);
