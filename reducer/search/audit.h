/* An audit costs builds of its own, so the best Program gets one only now and then, at points that do not
 * depend on the clock. If it fails, the search goes back to the last that passed and becomes careful: from
 * then on, every candidate is audited before it is kept. */
#pragma once

#include "search/state.h"

/* Between steps: audits the best if that is due. Says whether the checkpoint has changed. */
bool audit_attend(Search *search);
/* Audits the best as the result, and sets `checked` to what that has shown. If it fails, backs up to a
 * Program that passes, and returns false. */
bool audit_result(Search *search, Strings *checked);
bool audit_is_due(const Search *search);
