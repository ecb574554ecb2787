/* Finds the exception behind a failure among the "throw" events of a run. */
#pragma once

#include "oracles/evidence/trace.h"

/* Opens the message and the reason of an abort over an exception. */
#define EXCEPTION_UNCAUGHT "uncaught "
bool exception_is_uncaught(const Failure *failure);

/* The index of the last one before that index, or TRACE_END. */
size_t exception_last(const Evidence *evidence, size_t before);
/* Whether a line of the output has the first line of the event's what(). Either may be NULL. */
bool exception_is_told_by(const json_t *event, const char *line);
/* "std::out_of_range". The caller frees it. */
char *exception_type(const json_t *event);
