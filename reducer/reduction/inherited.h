/* Runs inherit the user's environment, which may lead to the libraries of an earlier build in the user's own
 * tree. A candidate that loaded those would fail whatever was cut from it. */
#pragma once

#include "program/program.h"
#include "terminal/console.h"

/* Takes such folders out of this process's LD_LIBRARY_PATH, as runs find their own libraries anyway. Warns of
 * any other variable that leads there. Not while candidates run. */
void inherited_screen(Console *console, const char *project, const Program *program);

/* The sorted names of the variables that a sealed run would lose. The caller frees them. */
Strings inherited_names(void);
/* Removes variables by halves for as long as `holds` accepts the rest, as it must accept them all. */
void inherited_narrow(Strings *variables, bool (*holds)(void *context, const Strings *variables),
                      void *context);
