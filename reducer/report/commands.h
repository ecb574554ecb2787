/* A Program's build and run, as the lines of shell that a person would type in its folder.
 * A path in the home folder is written with "$HOME". */
#pragma once

#include "program/goal.h"
#include "program/program.h"

/* How every reproducer calls the compiler. */
#define COMMANDS_NVCC "\"${NVCC:-nvcc}\""

/* Appends a line for each step, and one before them if they need folders. `control` may be NULL; its compiler
 * is called as "$GOOD_NVCC". */
void commands_add_build(Strings *lines, const Program *program, const Control *control, bool folded);

/* One command that runs the Program with its input and its public variables, under `wrapper`, which is shell
 * text and may be "". `control` may be NULL. The caller frees the result. */
char *commands_run(const Program *program, const Control *control, const char *wrapper);
/* The same for a test script of that name in the Program's folder. */
char *commands_test(const Program *program, const char *name);

/* Like shell_quote, but keeps the home folder's name out. */
void commands_quote(Text *out, const char *word);
