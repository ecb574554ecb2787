/* Cuts the private items of program/private.h ahead of the code. */
#pragma once

#include "search/private/record.h"
#include "search/state.h"

/* At the start of a phase: reduces as many unreduced items as that phase can afford. Says whether any shrank.
 */
bool private_first_reduce(Search *search);
/* For a stopped search: drops, unbuilt, the unreduced -D flags that no code names. */
void private_first_drop_idle(Search *search);
