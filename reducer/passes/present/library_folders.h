/* Where libraries go when a Program's files move. Their text cannot follow a move, so each moves whole, into
 * a folder that has its name and nothing of the project's; and a header of the project that one includes gets
 * the path that is written there. */
#pragma once

#include "base/map.h"
#include "program/program.h"

typedef struct FolderMove {
    const char *from, *to;
} FolderMove;

typedef struct LibraryFolders {
    Map paths;                  /* from old paths to new ones */
    Array(FolderMove) searched; /* the include folders that libraries still need */
    Arena *arena;
} LibraryFolders;

/* `paths` comes to hold `wanted`, as far as the libraries allow. `readers` has a step for each file. */
LibraryFolders library_folders_new(const Program *program, const Map *readers, const Map *wanted,
                                   Arena *arena);
void library_folders_free(LibraryFolders *folders);

/* Whether an #include of that name finds the file at its new path through one of those include folders. */
bool library_folders_find(const LibraryFolders *folders, const char *name, const char *path);
/* Gives the step what takes the place of an old include folder, if anything does. */
void library_folders_follow(const LibraryFolders *folders, const Argument *old, Step *step);
