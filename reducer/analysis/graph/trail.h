/* A call stack of the original project, found again in a Program. Frames whose text is gone are left out. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct Lead {
    const Decl *holder; /* the function, or the global that is being initialised */
    const Code *code; /* what leads on from there; NULL for a call that is not written, as of a destructor */
} Lead;

typedef Array(Lead) Trail;

/* Adds the files that hold text of the frames. */
void trail_add_files(const Program *program, const Frames *frames, Sources *files);
/* Innermost first. The caller frees these. */
Trail trail_to_origin(const DeclGraph *graph, const Failure *failure);
Trail trail_to_report(const DeclGraph *graph, const Failure *failure);
