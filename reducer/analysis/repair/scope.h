/* Where a repair of a wrong result may lie: in what makes the result, and never in what checks it. */
#pragma once

#include "analysis/repair/tweak.h"
#include "base/formats/json.h"

typedef struct RepairScope {
    const Strings *kernels; /* behind the wrong value */
    const Frames *check;    /* that rejects it */
    const json_t *coverage; /* of device code; NULL if it is not known */
} RepairScope;

/* The likeliest first. The caller frees the result. */
Tweaks tweaks_in_scope(const DeclGraph *graph, RepairScope scope);
