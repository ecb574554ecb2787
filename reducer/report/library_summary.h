/* What is told of a reproducer's libraries, in the place of their text. */
#pragma once

#include "program/program.h"

typedef struct LibrarySummary {
    const char *name, *version; /* borrowed from the Program; the version may be NULL */
    char *folder;               /* with a slash at its end */
    size_t files;               /* without the licence */
} LibrarySummary;

typedef Array(LibrarySummary) LibrarySummaries;

LibrarySummaries library_summaries(const Program *program);
/* "CUTLASS 4.1.0". The caller frees the result. */
char *library_summary_title(const LibrarySummary *summary);
void library_summaries_free(LibrarySummaries *summaries);
