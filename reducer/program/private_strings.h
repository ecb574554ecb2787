/* Any string in code may be a secret. These are the means to tell whether something else spells its words. */
#pragma once

#include "base/map.h"
#include "program/failure.h"
#include "program/program.h"

/* A spelling is the set of runs of letters and digits in some texts. This adds those of one more. */
void spelling_add(Map *spelling, const char *text, size_t size);
/* Whether it has each run of the word. */
bool spelling_has(const Map *spelling, const char *word);

/* 12 characters or more, with digits and letters mixed. */
bool private_looks_like_key(const char *word);

/* Where the failure quotes a string of the original's code, hides those of its words that no file of `sent`
 * has; with `only_keys`, only those that look like keys. */
void private_hide_strings(Failure *failure, const Program *original, const Program *sent, bool only_keys);
