/* Tells the user's Python from the interpreter, its standard library and installed packages. */
#pragma once

#include "program/failure.h"

/* The Python frames of an event that are worth showing, as Failure.python describes them. */
Frames python_frames_of(const json_t *event);

/* These take a resolved native frame. */
bool python_owns_frame(const json_t *frame);
/* The interpreter's, or that of an installed package which was not built from sources on this machine. */
bool python_hides_frame(const json_t *frame);
/* The same, or that of a library with the prefix of the interpreter in `stack`, where conda and distributions
 * put what packages depend on. */
bool python_installed_frame(const json_t *stack, const json_t *frame);
