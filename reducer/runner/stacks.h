/* Reads what the probe recorded, and resolves its stacks. */
#pragma once

#include "runner/workshop.h"

/* Remembers the frames of modules that outlive candidates, such as libc. Threads share it. */
typedef struct Resolver Resolver;

Resolver *resolver_new(void);
void resolver_delete(Resolver *resolver);

/* Where a run on another machine had the candidate's folder and cured's parts. */
typedef struct Elsewhere {
    const char *folder, *parts;
} Elsewhere;

/* The candidate's events, as Observation.events describes them; each frame also has its mangled "symbol".
 * `elsewhere` is NULL for a run on this machine. */
json_t *resolver_read_events(Resolver *resolver, const Candidate *candidate, const Elsewhere *elsewhere);
