/* Finds what pip has installed for the interpreter of this process, without running any Python. */
#pragma once

#include <glob.h>

/* Adds the files that match `pattern` below each of its package folders, the likeliest folder first: those
 * that loaded modules come from, PYTHONPATH, its virtual environment, the user's and the installation's.
 * `found` starts zeroed; the caller frees it with globfree. */
void packages_find(const char *pattern, glob_t *found);
