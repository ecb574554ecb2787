/* Which files of a public library's copy are no longer the published ones, as far as git knows. */
#pragma once

#include "base/text.h"

/* The paths, relative to `folder`, that were changed or added since the library came: since the last commit
 * that a remote or a tag has, if it is a repository of its own; else since the last one that changed one of
 * the `landmarks`, which are paths that spaces separate. The caller frees the list. */
Strings library_edits(const char *folder, const char *landmarks);
