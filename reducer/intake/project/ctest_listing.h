/* Asks ctest which tests a build folder has, under the test preset and the configuration that were built. */
#pragma once

#include "base/formats/json.h"
#include "base/process/process.h"
#include "intake/project/ctest_call.h"
#include "intake/project/files/workspace.h"

typedef struct CTestListing {
    json_t *tests;       /* as `ctest --show-only=json-v1` has them; NULL if it cannot tell */
    char *configuration; /* for -C; may be NULL */
    Strings environment; /* what the preset sets, as "NAME=value", and unsets, as "NAME" */
    double seconds;      /* the time limit of a test that has none of its own; 0 for none */
    char *repeat;        /* as for --repeat, such as "until-pass:3"; may be NULL */
    char *resource_file; /* absolute; may be NULL */
} CTestListing;

/* `folder` is absolute, and `build` is the command that made it. With a `call`, the tests are those that it
 * would run. */
CTestListing ctest_list(const Workspace *workspace, const char *folder, const char *build,
                        const CtestCall *call);
/* Has ctest allot a test's RESOURCE_GROUPS, given as in its listing, and adds the variables that tell the
 * test of them. It adds none if the resources do not suffice. */
void ctest_allot(const Workspace *workspace, const char *resource_file, const json_t *groups,
                 Strings *environment);
void ctest_listing_free(CTestListing *listing);

/* Runs ctest, and so the project's scripts, confined as the build is. The caller frees the result. */
Outcome ctest_run(const Workspace *workspace, Command command);
