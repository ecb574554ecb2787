/* The files of libraries, on disk. Each is written once and stays, so that it can be precompiled; the folder
 * of a parse only links to it. Threads may share the collection. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct LibraryFiles LibraryFiles;

LibraryFiles *library_files_new(const char *scratch);
void library_files_delete(LibraryFiles *files);

/* Makes the unit's libraries appear below `root`, where its other files already are. Returns the folder in
 * which they really lie, which lasts as long as the collection; NULL if they cannot be written. */
const char *library_files_link(LibraryFiles *files, const Unit *unit, const char *root);
