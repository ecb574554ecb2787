/* An audit costs builds of its own, so the best Program gets one only now and then, at points that do not
 * depend on the clock. If it fails, the search goes back to the last that passed and becomes careful: from
 * then on, every Program is audited before it becomes the best. */
#pragma once

#include "search/state.h"

/* Between steps: audits the best if that is due. With cores to spare, the search goes on meanwhile. Says
 * whether the checkpoint has changed. */
bool audit_attend(Search *search);
/* Ends an audit that is running. */
void audit_stop(Search *search);
/* Audits the best as the result, and sets `checked` to what that has shown. If it fails, backs up to a
 * Program that passes, and returns false. */
bool audit_result(Search *search, Strings *checked);
