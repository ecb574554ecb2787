/* Cuts the private items of program/private.h ahead of the code, and records which of them are reduced. The
 * record goes by content, so it holds for any Program that the search backs up to. */
#pragma once

#include "program/private.h"
#include "search/state.h"

/* At the start of a phase: reduces as many unreduced items as that phase can afford. Says whether any shrank.
 */
bool private_first_reduce(Search *search);
/* Before the Program follows the best. No pass brings in a secret, so what comes of reduced items is reduced.
 */
void private_first_pass_on(Search *search, const Program *next);
/* Those of the best Program. The caller frees them. */
PrivateItems private_first_unreduced(const Search *search);
bool private_first_is_done(const Search *search);
/* For a stopped search: drops, unbuilt, the unreduced -D flags that no code names. */
void private_first_drop_idle(Search *search);
