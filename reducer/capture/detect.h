/* Finds out how a project is built, from the files in its copy. */
#pragma once

#include "capture/survey.h"
#include "program/machine.h"

typedef struct Build {
    char *script;  /* for sh, at the root of the copy */
    char *summary; /* one line for the user: the script itself, if that is short */
} Build;

typedef struct Detection {
    const Workspace *workspace;
    const Entries *entries;
    const Machine *machine;
    size_t jobs;
} Detection;

bool detect_build(const Detection *detection, Build *build, Error *error);
/* The user's own command, made to work on the copy. */
Build adapt_build(const Detection *detection, const char *command);
void build_free(Build *build);

/* For projects without a build system. Each returns false if the project is not of its kind. */
bool detect_compile_commands(const Detection *detection, Build *build);
bool detect_loose_units(const Detection *detection, Build *build);
