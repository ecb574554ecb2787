/* The single values within a data file, and how finely the search can cut them. */
#pragma once

#include "program/private.h"

/* The words of a text, those in the strings and comments of a script, or each 8 bytes of a binary file. The
 * caller frees the array. */
Spans private_values(const Source *file);
/* Whether the value tells nothing: it is made of x and 1, or of zero bytes. */
bool private_value_is_neutral(const Source *file, DataForm form, Span value);
/* How many of a file's `count` lines or values go into one proposal, so that a long file whose every line
 * matters costs little. */
size_t private_group_size(DataForm form, size_t count);
/* Whether a data file may still hold what the failure does not need, when the search is done with it: it
 * could not be cut at all, or too many real values are left to try each alone. */
bool private_is_uncut(const Source *file, const Failure *failure);
