/* Copies of what a library or a linker was given. It fails in a later call, when the program's own may be
 * gone. All is called with the recorder's lock held. */
#pragma once

#include "event.h"

/* Other inputs are of the driver's CUjitInputType. */
enum { INPUT_OPTION = -2, INPUT_OF_LIBRARY = -1, INPUT_PTX = 1 };

typedef struct JitInput {
    uint64_t owner; /* the handle of the library or the linker */
    int type;
    char *data; /* followed by a 0 byte */
    size_t size;
    struct JitInput *next;
} JitInput;

void inputs_keep(uint64_t owner, int type, Bytes contents);
void inputs_forget(uint64_t owner);
/* Those of all owners, the oldest first. */
const JitInput *inputs_first(void);
/* Adds the owner's texts of that type as an array. */
void inputs_write(Event *event, const char *name, uint64_t owner, int type);
