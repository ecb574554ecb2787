/* The Passage that ends in the assertion at a NaN's birth. */
#pragma once

#include "analysis/passage/passage.h"

/* As much of what the thread works out on its way there as one Passage can hold. False if that is nothing.
 * The caller frees the Passage in any case. */
bool birth_passage_find(const DeclGraph *graph, const Code *assertion, Passage *passage);
