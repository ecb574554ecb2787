/* The public libraries that are recognised, as facts. Code that passes for public travels unreduced, so a
 * name is never enough: the tree must have the library's marker, and each file the library's notice. */
#pragma once

#include "base/text.h"

/* All but `name` and the paths are regular expressions. Paths are relative to the library's folder, and
 * those in one string are alternatives, separated by spaces. */
typedef struct KnownLibrary {
    const char *name;
    const char *files;  /* the paths that are the library's: not its examples or its tests */
    const char *notice; /* what each of them holds */
    const char
        *unsigned_files; /* the ends of the paths of those that are published without it; may be NULL */
    /* A header that every copy has, and what it holds. NULL where one file is a library by itself. */
    const char *marker_paths, *marker;
    /* Where the version stands, if not in the marker. The groups of `version` are its parts; with
     * `major_scale`, the one group is major * that + minor * `minor_scale` + patch. */
    const char *version_paths, *version;
    unsigned major_scale, minor_scale;
    const char *licence; /* what its licence file holds */
    const char *project; /* its name in its own CMakeLists.txt */
    const char *package; /* what the name of the folder that it is installed in holds, if not `name` */
} KnownLibrary;

/* Ends with a NULL name. */
extern const KnownLibrary known_libraries[];

/* Whether the text is the library's by its own words. Only #include lines, and no comment, tell no secret. */
bool known_library_wrote(const KnownLibrary *library, const char *path, const char *text);
/* The version that the text states, or NULL. The caller frees the result. */
char *known_library_version(const KnownLibrary *library, const char *text);
