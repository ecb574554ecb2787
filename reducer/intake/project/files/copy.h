/* Makes the private copy in which the user's build runs. */
#pragma once

#include "base/cancel.h"
#include "intake/project/files/survey.h"

/* With `may_link`, large data is reached through symbolic links, so whatever may write in the copy
 * must be a Command with `writable` and `has_links`. Products of an earlier build look older than every
 * source, and so are made again, unless the Workspace keeps them. */
bool copy_project(const Workspace *workspace, const Entries *entries, bool may_link, const Cancel *cancel,
                  Error *error);
/* Removes the copy, with the folders above it. */
void copy_remove(const Workspace *workspace);
/* Copies one entry that copy_project leaves out: a CMake cache. */
bool copy_text_file(const Workspace *workspace, const char *path, Error *error);
/* Removes the products of an earlier build, for a build that only asks whether they exist. Says whether
 * there were any. */
bool copy_remove_products(const Workspace *workspace, const Entries *entries);
