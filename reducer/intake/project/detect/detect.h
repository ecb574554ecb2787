/* Finds out how a project is built, from the files in its copy. */
#pragma once

#include "intake/project/files/survey.h"
#include "program/machine.h"

typedef struct DetectedBuild {
    char *script;        /* for sh, at the root of the copy */
    char *summary;       /* one line for the user: the script itself, if that is short */
    bool only_assembles; /* the project is PTX alone, so only its build can fail */
    bool is_partial;     /* it leaves out the units that look up to date */
} DetectedBuild;

typedef struct Detection {
    const Workspace *workspace;
    const Entries *entries;
    const Machine *machine;
    size_t jobs;
} Detection;

bool detect_build(const Detection *detection, DetectedBuild *build, Error *error);
/* Commands for the scripts and build files below the root that compile CUDA code. Only the user can tell
 * which one is meant. */
Strings detect_builds_in_folders(const Detection *detection);
/* The user's own command, made to work on the copy. */
DetectedBuild adapt_build(const Detection *detection, const char *command);
void build_free(DetectedBuild *build);

/* For projects without a build system. Each returns false if the project is not of its kind. */
bool detect_compile_commands(const Detection *detection, DetectedBuild *build);
bool detect_loose_units(const Detection *detection, DetectedBuild *build);
bool detect_ptx(const Detection *detection, DetectedBuild *build);
