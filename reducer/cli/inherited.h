/* Runs inherit the user's environment, which may lead to the libraries of an earlier build in the user's own
 * tree. A candidate that loaded those would fail whatever was cut from it. */
#pragma once

#include "cli/console.h"
#include "program/program.h"

/* Takes such folders out of this process's LD_LIBRARY_PATH, as runs find their own libraries anyway. Warns of
 * any other variable that leads there. Not while candidates run. */
void inherited_screen(Console *console, const char *project, const Program *program);
