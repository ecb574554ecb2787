/* The fast check takes shortcuts, and only the plain check counts. It gets the first cut while the search
 * goes on, so that a mismatch shows early. Once the two have disagreed, every candidate must pass both. */
#pragma once

#include "search/state.h"

/* The plain check of the Program, or of a form of it that prints its error. `silent`: it is known not to.
 * Threads may call it at once. */
Verdict plain_rule(Search *search, const Program *program, bool silent, const Cancel *cancel);
/* Backs up to the latest Program before that index of the history that passes. False if there is none. */
bool plain_back_up(Search *search, size_t before);
/* Goes on from the best Program, without trust in the fast check. */
void plain_distrust(Search *search);

/* Between steps: starts the early check when it is due, and takes its result when it has one. Says whether
 * that has sent the search back. */
bool plain_attend(Search *search);
/* Cancels the early check, and waits for it. */
void plain_stop(Search *search);
