/* The search's state between two passes, on disk. Going on from it, with the journal, repeats no build. */
#pragma once

#include "search/state.h"

/* Both do nothing without a state folder. */
bool checkpoint_write(const Search *search, Error *error);
/* Leaves the Search alone if there is no checkpoint. */
bool checkpoint_read(Search *search, Error *error);
