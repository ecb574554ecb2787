/* Finds the check in the sources that printed a line of a program's output. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* The place of the string literal that accounts for most of the line; empty if none does. */
Frames check_behind(const Program *program, const char *line);
