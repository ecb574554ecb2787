/* A --run that calls ctest chooses among CTest's tests, which cured then runs as it does without --run. */
#pragma once

#include "base/text.h"

/* Each string may be NULL. */
typedef struct CtestCall {
    char *folder; /* of a leading cd, and of --test-dir */
    char *preset, *configuration, *timeout, *repeat, *resource_file;
    Strings environment; /* the assignments before the word ctest */
    Strings others;      /* its other arguments, such as filters */
} CtestCall;

/* False, with nothing to free, unless the command is `[cd FOLDER &&] [NAME=value]... ctest ARGUMENT...`. */
bool ctest_call_parse(const char *command, CtestCall *call);
void ctest_call_free(CtestCall *call);
