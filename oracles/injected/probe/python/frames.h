/* The Python frames of the calling thread. Python's own functions for them need the GIL, and to wait for that
 * inside a CUDA call can deadlock. So the frames are read from memory: they cannot change while their thread
 * is here. No lock is taken and no heap is used. */
#pragma once

#include "../events.h"

#include <stdbool.h>
#include <stdint.h>

/* It lasts as long as the process. */
typedef struct PythonFrame {
    const char *file, *function;
    int line;
} PythonFrame;

/* Innermost first. Equal frames have equal numbers. */
typedef struct PythonStack {
    uint16_t frames[EVENTS_PYTHON_DEPTH];
    int depth;
} PythonStack;

/* `addresses` is the thread's native stack. `is_sound` is false where memory may be corrupt, as in a handler
 * of a signal. The result is empty outside Python, and once the interpreter shuts down. */
void python_stack_here(PythonStack *stack, void *const *addresses, int count, bool is_sound);
const PythonFrame *python_frame(uint16_t number);
