/* What the condition of an #if or #elif probably comes to. Unknown names count as undefined,
 * but for the few that every CUDA compile has. */
#pragma once

#include "analysis/text/macros.h"

typedef enum Truth {
    TRUTH_FALSE,
    TRUTH_TRUE,
    TRUTH_UNKNOWN, /* it depends on the compiler, the system or the side that is compiled, host or device */
} Truth;

/* An #else is true. */
Truth condition_evaluate(Macros *macros, const Source *source, const Directive *directive);
