/* Where the repairs lie in one Passage, a kernel of one thread works that out with operands that a run has
 * recorded. The search could only get there by dozens of cuts. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/repair/tweak.h"
#include "reduction/subject.h"

/* Zeroed if there is none. */
typedef struct RestatedRepair {
    const Program *program; /* it prints the Passage's result */
    Strings repairs;        /* as patches of that */
    bool gives_nan;
} RestatedRepair;

/* The graph is of the Subject's Program, and holds the repairs. */
RestatedRepair restated_repair_make(const Subject *subject, Analyzer *analyzer, const DeclGraph *graph,
                                    const Tweak *repairs, size_t count, const Cancel *cancel);
void restated_repair_free(RestatedRepair *restated);
