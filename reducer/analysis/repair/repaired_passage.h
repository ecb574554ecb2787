/* The Passage in which some repairs show what they change. The caller frees these Passages in any case. */
#pragma once

#include "analysis/passage/passage.h"
#include "analysis/repair/tweak.h"

/* False unless the repairs lie in one Passage that computes something. */
bool repaired_passage_find(const DeclGraph *graph, const Tweak *repairs, size_t count, Passage *passage);
/* The same stretch, in the graph of a Program in which that repair is made. */
bool repaired_passage_follow(const Passage *written, const Tweak *repair, const DeclGraph *graph,
                             Passage *passage);
