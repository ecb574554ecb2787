/* All that a stand-in for one of NVIDIA's libraries shares with the modelled GPU. generate.sh writes the
 * stand-in: each of its functions only describes its parameters and passes them on. */
#pragma once

#include <stdint.h>

typedef struct StandInLibrary {
    int64_t version;
    int64_t parts[3]; /* of the version, by libraryPropertyType */
} StandInLibrary;

/* `signature` is as probe/libraries/signature.h says, or NULL for a function that no header declares.
 * Returns what the function returns. */
int64_t cured_library_call(const StandInLibrary *library, const char *name, const char *signature,
                           const int64_t *arguments);
