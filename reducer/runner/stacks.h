/* Reads what the probe recorded, and resolves its stacks. */
#pragma once

#include "runner/scratch.h"

/* Remembers the frames of modules that outlive candidates, such as libc. Threads share it. */
typedef struct Resolver Resolver;

Resolver *resolver_new(void);
void resolver_delete(Resolver *resolver);

/* The Program's file that debug information names so, or NULL. `compiled_in` may be NULL. */
const Source *stacks_source(const CandidateFolder *candidate, const char *file, const char *compiled_in);

/* Where a run on another machine had the candidate's folder and cured's parts. */
typedef struct Elsewhere {
    const char *folder, *parts;
} Elsewhere;

/* The candidate's events, as Observation.events describes them. A frame also has "instance", the function
 * with its template arguments; "symbol", mangled; and the module's "path", unless the run was on another
 * machine. A Python frame has its file "relative" to the project, or to where a bare command was given,
 * if it lies there. `elsewhere` is NULL for a run on this one. */
json_t *resolver_read_events(Resolver *resolver, const CandidateFolder *candidate,
                             const Elsewhere *elsewhere);
