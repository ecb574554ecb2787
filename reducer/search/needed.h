/* If a build's failure goes when some tokens are deleted, it will hardly stay when they and more are. So such
 * a cut waits for the sweep, whichever pass proposes it and however the text around has changed. */
#pragma once

#include "search/offer.h"

/* The choice, which failed alone, made the program pass. Does nothing unless it only deletes code. */
void needed_note(Search *search, const Offer *offer, const Choice *choice);
/* Takes from the offer the choices that delete all that is left of such tokens. */
void needed_filter(const Search *search, Offer *offer);
