/* The folders in which a compiler looks for headers, in the order in which it does. */
#pragma once

#include "program/recipe.h"

/* In the order of the search. The compiler's own folders lie between the last two. */
typedef enum FolderKind {
    FOLDER_QUOTE,  /* -iquote: only for "name" */
    FOLDER_PLAIN,  /* -I */
    FOLDER_SYSTEM, /* -isystem */
    FOLDER_AFTER,  /* -idirafter */
} FolderKind;

typedef struct SearchFolder {
    char *path;
    FolderKind kind;
} SearchFolder;

typedef Array(SearchFolder) SearchPath;

/* Takes over `folder`, which is normalised. Folders are added in the order of the command line. */
void search_path_add(SearchPath *path, FolderKind kind, char *folder);
/* Of an ARGUMENT_INCLUDE_FOLDER. */
FolderKind folder_kind_of(const Argument *argument);
SearchPath search_path_of(const Step *step);
Hash search_path_hash(const SearchPath *path);
void search_path_free(SearchPath *path);
