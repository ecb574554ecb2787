/* Cuts the functions on the way to the failure down to what leads there. */
#pragma once

#include "analysis/graph/slice.h"
#include "passes/kit/cut.h"

/* How much of the first `depth` functions of the call path stays. */
typedef struct Trimming {
    size_t depth;
    Need need;
    bool plain; /* the calls get defaults for their arguments */
} Trimming;

typedef struct Trim {
    Slice *slice;
    Pieces plain_arguments; /* each with the text that replaces its span */
} Trim;

Trim trim_new(const CutContext *context, Trimming trimming);
void trim_free(Trim *trim);
/* With NEED_DECLARATIONS: what stays of the function, in order; each is a statement or a bare call.
 * The caller frees the array. */
Codes trim_kept_code(const CutContext *context, const Trim *trim, const Decl *function);

void trim_functions(Cut *cut, Trimming trimming);
/* Deletes the statements of the function that the Slice does not keep. */
void trim_prune(Cut *cut, const Slice *slice, const Decl *function);
/* The same for one block, such as the body of a lambda. */
void trim_prune_block(Cut *cut, const Slice *slice, const Code *shell);
