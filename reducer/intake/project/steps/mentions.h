/* The files that a run may use, as far as its command, its scripts and its string literals tell. */
#pragma once

#include "base/map.h"
#include "program/source.h"

/* The maps are sets. A zeroed Mentions is empty. */
typedef struct Mentions {
    const char *folder; /* of the run, which relative paths start from */
    Map paths;          /* as paths of the Program */
    Map names;          /* the last part of each */
    Map commands;       /* the names that stood in a command or a script */
    /* The code calls a function that starts a program, loads a library, or loads device code. */
    bool starts_programs, loads_libraries, loads_modules;
} Mentions;

void mentions_add_text(Mentions *mentions, const char *text, bool is_command);
void mentions_add_code(Mentions *mentions, const Source *source);
void mentions_free(Mentions *mentions);
