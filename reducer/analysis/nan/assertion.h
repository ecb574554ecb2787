#pragma once

#include "analysis/graph/graph.h"

/* The Program with an assertion that the site gives no NaN, and without -DNDEBUG. No line moves. The caller
 * releases it. */
const Program *nan_assertion_add(const Program *program, const Code *site);
