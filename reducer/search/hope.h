/* Cuts that each work alone mostly work together, and tidying hardly ever loses the failure. So with cores to
 * spare, the search goes on from such a Program at once, and judges it beside the next batch. If that hope is
 * dashed, the search is over until hope_attend has gone back; the step is then taken again without hope. */
#pragma once

#include "search/state.h"

bool hope_is_allowed(const Search *search);
/* Before each step of the schedule. */
void hope_begin_step(Search *search);
/* Makes the Program the best, in place of any that is still hoped for. */
void hope_accept(Search *search, const Program *program);
/* Judges it now, if it is still hoped for. */
void hope_settle(Search *search);
/* After each step. Says whether it went back to an earlier one. */
bool hope_attend(Search *search);
/* For a search that stops: leaves only what has been judged. */
void hope_abandon(Search *search);
