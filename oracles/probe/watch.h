/* Reads the arguments of real calls, as CUPTI hands them over, and tells the recorder. Called with its lock
 * held. */
#pragma once

#include "recorder.h"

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

/* jit_log.c; for a call that was given this image, or that file. */
void load_failed(const void *image, size_t size, int error);
void load_of_file_failed(const char *path, int error);
