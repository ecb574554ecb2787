/* The warm host keeps a context on the GPU, and runs one executable after another as a library of its own.
 *
 * It prints WARM_READY, and reads an order. That is strings which each end with a NUL: the folder to run in,
 * the library, a variable to set or nothing, the offset of its main, the number of arguments, and those. The
 * program's output follows, and then WARM_DONE with its exit status, a space, a WarmEnd and a line break.
 * Unless it is spoilt, it then starts over. A program that crashes takes the host with it. */
#pragma once

#define WARM_HOST "warm-host"
#define WARM_READY "\037cured: ready\n"
#define WARM_DONE "\037cured: done "

typedef enum WarmEnd {
    WARM_CLEAN,
    WARM_SPOILT,
    WARM_UNLIKE, /* spoilt too, and the run may have gone otherwise in a process of its own */
} WarmEnd;

/* The most that an executable may have of variables for each thread. */
enum { WARM_THREAD_BYTES = 1 << 16 };
