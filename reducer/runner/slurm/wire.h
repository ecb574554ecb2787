/* What cured and its workers send each other: JSON values, one to a line. Both ends are the same executable,
 * so nothing here is versioned. */
#pragma once

#include "base/map.h"
#include "runner/scratch.h"

/* Takes the value. The line ends with a line break; the caller frees it. */
char *wire_line(json_t *value);

/* Leaves out the bytes of the files that are also in `previous`, which may be NULL. */
json_t *wire_request(const Request *request, const Program *previous);

/* A Request that owns what it points to. */
typedef struct OwnedRequest {
    Request request;
    char *script, *nvcc, *failing_tool, *enough_mark;
    Strings flags, environment, wrapper;
} OwnedRequest;

/* `folder` takes large data files. The program is NULL if a file cannot be had. `owned` must not move. */
void wire_read_request(const json_t *json, const Program *previous, const char *folder, OwnedRequest *owned);
void owned_request_free(OwnedRequest *owned);

json_t *wire_observation(const Observation *observation);
Observation wire_read_observation(const json_t *json);

/* The cached results of the request's compile steps that are not in `known`, the set of keys that the other
 * end has. Both functions add to that set. */
json_t *wire_steps(Scratch *scratch, const Request *request, Map *known);
void wire_read_steps(const json_t *json, Scratch *scratch, const Request *request, Map *known);
