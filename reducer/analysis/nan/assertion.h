#pragma once

#include "analysis/graph/graph.h"

/* The Program with an assertion that the site gives no NaN, and without -DNDEBUG. No line moves. The caller
 * releases it. */
const Program *nan_assertion_add(const Program *program, const Code *site);
/* That assertion, in the graph of such a Program, by where it failed; or NULL. */
const Code *nan_assertion_find(const DeclGraph *graph, const Frame *fault);

/* A replay has zeros for the data of all threads but one, and those may give NaNs that the project never had.
 * So the assertion that came from this place is left to that thread of the launch. The caller releases the
 * result. */
const Program *nan_assertion_narrow(const Program *replay, Place place, const Launch *launch,
                                    const uint32_t block[3], const uint32_t thread[3]);
