/* A compiler that has stopped working refuses every candidate, and the search would end as if nothing more
 * could go. So verdicts that a broken machine could give stay suspect until it has shown that it works. */
#pragma once

#include "search/state.h"

/* For each verdict that enters the journal, under the search's lock. */
void health_note(Search *search, const Program *program, const Verdict *verdict);
/* Whether so many in a row are suspect that health_check is worth a build. */
bool health_is_doubtful(const Search *search);
/* Builds the files of the best Program afresh that `candidate` changes, or else all. If it does not fail as
 * before, this takes back the suspect verdicts, and sets the search's trouble. */
void health_check(Search *search, const Program *candidate);
