/* Finds CPython in the process: in the executable or in a library, global or local. It calls neither dlsym
 * nor dlopen, whose lock another thread may hold while it waits for CUDA. */
#pragma once

#include "layout.h"

typedef struct Interpreter {
    const PythonLayout *layout;
    uint64_t code_type;
    /* Neither needs the GIL. */
    int (*is_initialized)(void);
    void *(*this_thread)(void);
} Interpreter;

/* The interpreter that a thread with these return addresses may be in, else NULL. */
const Interpreter *interpreter_behind(void *const *addresses, int count);
