/* The code that the process has loaded, and what that was compiled from. Any thread may call these. */
#pragma once

#include "../event.h"

/* A cubin that the driver has loaded, by the word of CUPTI. */
void code_note_cubin(Bytes cubin);
/* Around a call that loads a module or a library from `image`, which may be NULL. */
void code_before_load(void);
void code_after_load(void *handle, bool is_library, const char *image);

/* What a compiler or linker made or was given. `cubin` and `nvrtc`, the JSON of format.h, may be empty. */
void code_note_source(Bytes ptx, Bytes cubin, Bytes nvrtc);

/* The cubin that holds the kernel; empty if it is not loaded yet. It lasts as long as the process. */
Bytes code_cubin(void *module, const char *kernel);
/* Adds the member "code". */
void code_write(Event *event, void *module, const char *kernel);
