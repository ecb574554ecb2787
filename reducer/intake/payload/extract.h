/* Code that is generated at run time has no project to reduce. This makes one around it. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* The failure's payload as a file, a main that hands it to the driver, nvJitLink or NVRTC, and their recipe.
 * The program prints the error's name and the log, and exits with 0 only if the payload is accepted.
 * NULL if the failure has no payload. The caller releases the result. */
const Program *extract_program(const Failure *failure, Error *error);
/* Builds main.cpp with that library into ./app, and runs it with the options. */
Recipe extract_recipe(const char *library, const Strings *options);
