/* Where things are. A build names files in the private copy, in the user's project, beside it and in the
 * system. A Workspace tells these apart, and gives each file its path in a Program.
 * Every `char *` that is returned belongs to the caller. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/text.h"

/* The copy lies this many folders deep, each called WORKSPACE_LEVEL. They mirror the folders above the
 * project, so that `../common` still means what it did. */
enum { WORKSPACE_LEVELS = 5 };
#define WORKSPACE_LEVEL "up"

/* All paths are absolute and free of symbolic links. */
typedef struct Workspace {
    char *project;     /* the folder, also where the user named one file */
    char *single_file; /* the name of that file, or NULL */
    char *ignored;     /* may be NULL */
    char *scratch;     /* NULL if nothing is to be built, and then `copy` is the project */
    char *copy;
    char *toolkit;     /* may be NULL */
    Strings libraries; /* folders of headers that travel, though they lie where the machine's files do */
    char *external;    /* the folder of a Program for files from outside the project; relative */
    /* The user's CMake folders that the build may use; relative. One beside the project starts with "../". */
    Strings build_folders;
    /* From their paths outside the project, and the project's other paths, to those in the copy. */
    Map aliases;
    bool keeps_products; /* the copy has the earlier build, to go on with it */
} Workspace;

bool workspace_open(Workspace *workspace, const char *project, const char *ignored, const char *scratch,
                    Error *error);
void workspace_free(Workspace *workspace);

/* What nothing that cured starts may change: the project and its repository. A project that is all of /tmp
 * counts only with the one file that was named. The caller frees the list. */
Strings project_kept_paths(const char *project);

/* The file that `path` means in `folder`, with links resolved. For a file of the project, it is the copy. */
char *workspace_resolve(const Workspace *workspace, const char *folder, const char *path);
/* The same, but keeps the names of links within the copy, as an #include depends on them. */
char *workspace_locate(const Workspace *workspace, const char *folder, const char *path);

/* Whether a path of the project lies in one of its build folders, other than the project itself. */
bool workspace_is_generated(const Workspace *workspace, const char *path);
/* Whether the file belongs to the machine, and so stays out of a Program. */
bool workspace_is_system(const Workspace *workspace, const char *file);
/* Whether nvcc searches this folder by itself. */
bool workspace_is_toolkit_folder(const Workspace *workspace, const char *folder);
/* The path of a file or folder in a Program; a system file keeps its own. */
char *workspace_name(const Workspace *workspace, const char *file);

/* The text, with each mention of the project's absolute path, or an alias, leading to the copy instead. */
char *workspace_redirect(const Workspace *workspace, const char *text);
/* The text, with the absolute paths of the project and the copy made relative to a folder of the Program. */
char *workspace_relativize(const Workspace *workspace, const char *text, const char *folder);
/* Replaces `root` where it is the start of a path, and not a part of one. */
char *replace_root(const char *text, const char *root, const char *replacement);
