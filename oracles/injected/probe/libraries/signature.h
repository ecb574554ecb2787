/* The arguments of a call of cuBLAS or another of NVIDIA's libraries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_LIBRARY_ARGUMENTS = 36 };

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

/* `signature` has a word for each argument, such as "w4:result": its role, a size in bytes, and its name.
 *   h a handle or a descriptor   H where one is returned   s a stream   i any other number
 *   r memory that is read   w memory that may be written; the size is that of one element, or 0
 * Floating-point arguments are left out. */
LibraryArguments library_arguments_read(const char *signature, const int64_t *values);
/* The last with that role, or NULL. */
const LibraryArgument *library_argument_in_role(const LibraryArguments *arguments, char role);
/* `pattern` is a shell's, with @(one|other). */
bool name_matches(const char *name, const char *pattern);
