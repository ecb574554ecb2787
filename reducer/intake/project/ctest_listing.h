/* Asks ctest which tests a build folder has, under the test preset and the configuration that were built. */
#pragma once

#include "base/formats/json.h"
#include "base/process/process.h"
#include "intake/project/files/workspace.h"

typedef struct CTestListing {
    json_t *tests;       /* as `ctest --show-only=json-v1` has them; NULL if it cannot tell */
    char *configuration; /* for -C; may be NULL */
    Strings environment; /* what the preset sets, as "NAME=value", and unsets, as "NAME" */
    double seconds;      /* the time limit of a test that has none of its own; 0 for none */
} CTestListing;

/* `folder` is absolute, and `build` is the command that made it. */
CTestListing ctest_list(const Workspace *workspace, const char *folder, const char *build);
void ctest_listing_free(CTestListing *listing);

/* Runs ctest, and so the project's scripts, confined as the build is. The caller frees the result. */
Outcome ctest_run(const Workspace *workspace, Command command);
