/* The end of a `main` that has downloaded the result of a Replay. */
#pragma once

#include "snapshot/replay.h"

/* Of the variable that takes it. */
const char *nan_check_type(const ReplayElement *result);
/* Statements that print that variable, and fail if it is a NaN. */
void nan_check_add(Text *text, const ReplayElement *result, const char *name);
