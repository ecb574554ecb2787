/* All that a stand-in for one of NVIDIA's libraries shares with the modelled GPU. generate.sh writes the
 * stand-in: each of its functions only describes its parameters and passes them on. */
#pragma once

#include <stdint.h>

typedef struct StandInLibrary {
    int64_t version;
    int64_t parts[3]; /* of the version, by libraryPropertyType */
} StandInLibrary;

/* `signature` has a word for each argument, such as "w4:result": its role, a size in bytes, and its name.
 *   h a handle or a descriptor   H where one is returned   s a stream   i any other number
 *   r memory that is read   w memory that may be written; the size is that of one element, or 0
 * Floating-point arguments are left out. It is NULL for a function that no header declares.
 * Returns what the function returns. */
int64_t cured_library_call(const StandInLibrary *library, const char *name, const char *signature,
                           const int64_t *arguments);
