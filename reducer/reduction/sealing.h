/* The first run has all that a run by hand has: the user's variables, the standard input and every GPU.
 * Sealing finds which of those the failure needs, and states them in the Program. */
#pragma once

#include "reduction/subject.h"

/* After judge_adopt: replaces the Subject's Program. It takes one run if the failure needs none of them.
 * If it is stopped, the Program keeps what has not been shown to be needless. */
void sealing_apply(const Setup *setup, Subject *subject);
