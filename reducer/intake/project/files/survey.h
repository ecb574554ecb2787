/* Lists what belongs to a project: not its version control, a configured build folder or cured's output.
 * A link that leaves the project is followed, so that a build which writes there writes into the copy.
 * Where the Workspace keeps products, its build folders are listed in full. */
#pragma once

#include <sys/stat.h>

#include "intake/project/files/workspace.h"

typedef enum EntryKind {
    ENTRY_FILE,
    ENTRY_FOLDER,
    ENTRY_LINK,   /* to another place in the project */
    ENTRY_SHARED, /* seldom written, and too large to copy: .git, a Python environment, a system folder */
    ENTRY_CMAKE_CACHE, /* all that is of use in a configured build folder */
} EntryKind;

typedef struct SurveyEntry {
    EntryKind kind;
    char *path;         /* relative to the project */
    struct stat status; /* of a link's target */
} SurveyEntry;

typedef Array(SurveyEntry) Entries;

/* A folder comes before what it holds. Fails past the limits in bounds.h. The caller frees `entries`. */
bool survey_project(const Workspace *workspace, Entries *entries, Error *error);
void entries_free(Entries *entries);
/* Whether it is where version control keeps its history. */
bool name_is_repository(const char *path);
