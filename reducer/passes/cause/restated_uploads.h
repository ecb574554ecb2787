/* Writes the copies that give a restated launch the few numbers which it needs in memory, each with its
 * making where that is known. */
#pragma once

#include "passes/cause/restatement.h"

/* Whether the likeliest culprit among them arises in the cause's text. True if there are none. */
bool restated_uploads_are_explained(const Cause *cause);
/* `pointers` has, for each of the cause's uploads, the text of the pointer that its offset counts from. */
void restated_uploads_write(Restatement *host, const char *const *pointers);
