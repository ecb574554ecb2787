/* What is special about the statuses of cuBLAS and NVIDIA's other libraries. They are "error" events, and are
 * numbered beside CUDA's own errors. */
#pragma once

#include "oracles/evidence/trace.h"

/* Whether the event tells of a call that such a library made. */
bool event_is_inside_library(const json_t *event);
/* Whether the earlier event happened inside the call that returned the status. */
bool status_encloses(const json_t *status, const json_t *earlier);
/* The last CUDA error inside the call of the status at that index, or NULL. */
const json_t *status_inner_error(const Evidence *evidence, size_t order);

/* Whether the status says only that something went wrong in CUDA, and finds no fault with the arguments. */
bool status_passes_on(int code);
/* Whether it declines a valid request, as when a program tries one algorithm after another. */
bool status_declines(int code);
/* Where the output last has the library's own words for the event's status, or its number; else NULL. */
const char *status_mention(const json_t *event, const char *output);
