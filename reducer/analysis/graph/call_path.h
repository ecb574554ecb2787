/* A call stack of the original project, found again in a Program. Frames whose text is gone are left out. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct CallSite {
    const Decl *owner; /* the function, or the global that is being initialised */
    const Code *code;  /* what leads on from there; NULL for a call that is not written, as of a destructor */
} CallSite;

typedef Array(CallSite) CallPath;

/* Adds the files that hold text of the frames. */
void call_path_add_files(const Program *program, const Frames *frames, Sources *files);
/* Innermost first. The caller frees these. */
CallPath call_path_to_origin(const DeclGraph *graph, const Failure *failure);
CallPath call_path_to_report(const DeclGraph *graph, const Failure *failure);

/* Adds the names of the kernels that may run the text of a declaration in a function. */
void decl_add_kernels(const Decl *decl, Strings *kernels);
