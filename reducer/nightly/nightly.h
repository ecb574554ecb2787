/* The steps of `cured nightly` that build and run things. reducer/nightly has those that only decide and
 * write. */
#pragma once

#include "nightly/folders.h"
#include "nightly/git.h"
#include "nightly/history.h"
#include "reduction/subject.h"

typedef struct Nightly {
    Setup setup;
    Night night;
    Folders *folders;
    History *history;
    char *project;         /* absolute */
    Repository repository; /* its `head` is NULL outside git */
    Error no_git;          /* why */
    Capture *capture;
    double build_seconds;
    Array(Subject)
        subjects; /* for each of the Night's groups, its smallest program; no judge if none can hold it */
} Nightly;

/* Builds the project, and runs every test into the Night. False if it cannot build, or can judge no test. */
bool nightly_run_tests(Nightly *nightly, Error *error);

/* Writes the summaries as they stand, for a night that may yet be killed. */
void nightly_publish_so_far(Nightly *nightly);

/* The tests of a build, borrowed from it and from the options. The caller frees the array alone. */
RunChoices nightly_list_tests(const Options *options, const Capture *capture);
/* Runs one test, up to `repeats` times while it passes. Where it fails as was asked for, the Subject has the
 * failure; otherwise `why` may explain. `others` gets the commands of narrowing_try. */
TestResult nightly_try_test(Setup *setup, const Capture *capture, const RunChoice *test, unsigned repeats,
                            Subject *subject, Strings *others, Error *why);

/* For the bugs that have just appeared: the first bad commits, until `deadline` (0 for none). */
void nightly_blame(Nightly *nightly, double deadline);

typedef struct Reductions Reductions;

/* Takes up the bugs that have no reproducer yet, and measures how flaky each is. */
Reductions *nightly_begin_reductions(Nightly *nightly);
size_t nightly_count_reductions(const Reductions *reductions);
/* Reduces them until `deadline` (0 for none), and deletes the Reductions. */
void nightly_finish_reductions(Reductions *reductions, double deadline);

/* The whole night, for a Nightly that has its project and its folders. Returns the exit status. */
int nightly_run(Nightly *nightly, const Options *options, Error *error);
