/* What a benchmark needs to learn whether a pass earns its place: a way to switch it off, and a record of the
 * passes that had a part in a result. See docs/performance.md. */
#pragma once

#include "search/state.h"

/* Switches off the passes that the variable CURED_WITHOUT_PASSES lists. False if one is unknown. */
bool ablation_start(Search *search, Error *error);
bool ablation_is_off(const Search *search, const Pass *pass);
/* Counts, as "used/NAME" in the stats, that the pass may have shaped the result: a proposal of it was kept,
 * became a link of a chain, or went to the last check. */
void ablation_note_use(const Search *search, const Pass *pass);
