/* Gives the formula whose rounding is to blame the operands with which that matters most, so that all the
 * code and data behind them can go. The graph is of a Program that rounding_mark has marked. The caller
 * releases the results. */
#pragma once

#include "analysis/graph/graph.h"

/* A variant that prints those operands; NULL if there is no such formula. */
const Program *operands_watch(const DeclGraph *graph, const Strings *places);
/* By the output of that. NULL if no result of the formula differs. `is_gross` tells whether one differs by
 * more than a tolerance would allow. */
const Program *operands_restate(const DeclGraph *graph, const char *output, bool *is_gross);
