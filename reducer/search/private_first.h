/* Cuts the private items of program/private.h ahead of the code. */
#pragma once

#include "search/private_record.h"
#include "search/search.h"
#include "search/state.h"

/* At the start of a phase: reduces as many unreduced items as that phase can afford. Says whether any shrank.
 */
bool private_first_reduce(Search *search);
/* For a stopped search: drops, unbuilt, the unreduced -D flags that no code names. */
void private_first_drop_idle(Search *search);
/* Those of the best Program. The caller frees them. */
PrivateItems private_first_unreduced(const Search *search);
