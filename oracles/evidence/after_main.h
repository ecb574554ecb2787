/* What fails while a process ends: in the destructors of its globals, and in its exit handlers. */
#pragma once

#include "oracles/evidence/trace.h"

bool event_is_after_main(const json_t *event);
/* Whether main returned a failure, or called exit with one, before any of that. */
bool main_has_failed(const Evidence *evidence);
/* A runtime that has shut down refuses calls before the probe sees them. If the program then died or exited,
 * this sets the failure's call and stack from the innermost statement on its way that calls CUDA. */
void after_main_describe_unseen(const Evidence *evidence, Failure *failure);
