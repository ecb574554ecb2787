/* The control's patch is the user's own text, which no pass can cut. */
#pragma once

#include "program/program.h"

/* Whether the lines that the diff adds have a word that no file of `sent` spells: in a comment, a string, a
 * directive that is switched off, or a file that is no code; with `hides_names`, anywhere. */
bool private_patch_tells_more(const char *diff, const Program *sent, bool hides_names);
