/* The arguments of a call of cuBLAS or another of NVIDIA's libraries, as libraries/stand_in.h describes them.
 */
#pragma once

#include "state.h"

enum { MOST_LIBRARY_ARGUMENTS = 48 };

typedef struct LibraryArgument {
    char role;
    size_t size;
    char name[40];
    int64_t value;
} LibraryArgument;

typedef struct LibraryArguments {
    LibraryArgument items[MOST_LIBRARY_ARGUMENTS];
    size_t count;
} LibraryArguments;

#define EACH_ARGUMENT(argument, all)                                                                 \
    for (const LibraryArgument *(argument) = (all)->items; (argument) < (all)->items + (all)->count; \
         (argument)++)

LibraryArguments library_arguments_read(const char *signature, const int64_t *values);
/* The last with that role, or NULL. */
const LibraryArgument *library_argument_in_role(const LibraryArguments *arguments, char role);
/* Whether the sizes and leading dimensions are such as the libraries' manuals allow. */
bool library_arguments_are_plausible(const char *function, const LibraryArguments *arguments);
/* `pattern` is a shell's, with @(one|other). */
bool name_matches(const char *name, const char *pattern);
