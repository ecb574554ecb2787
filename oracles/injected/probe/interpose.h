/* CUPTI sees neither NVRTC nor nvJitLink, so the preloaded probe stands in front of them: for programs that
 * link them, by defining their functions, and for those that look them up, as Python does, by defining dlsym.
 */
#pragma once

#define EXPORTED __attribute__((visibility("default")))

typedef struct Interposed {
    const char *name;
    void *function;
} Interposed;

typedef struct Interposer {
    const char *file;            /* how the real library's name starts, after a slash */
    const Interposed *functions; /* ending with a NULL name */
    void *_Atomic library;       /* in which the program looked up a function */
} Interposer;

extern Interposer nvrtc_interposer, nvjitlink_interposer;

/* NULL if the real library is not loaded, or lacks the function. */
void *real_function(const Interposer *interposer, const char *name);
