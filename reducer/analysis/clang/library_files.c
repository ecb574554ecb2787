#include "analysis/clang/library_files.h"

#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"

/* One is enough, until a path means another text, or a library's file becomes the user's to reduce. */
typedef struct WrittenTree {
    char *folder;
    Map hashes; /* by path */
} WrittenTree;

struct LibraryFiles {
    char *scratch;
    pthread_mutex_t lock;
    Array(WrittenTree) trees;
};

LibraryFiles *library_files_new(const char *scratch) {
    LibraryFiles *files = memory_new(sizeof *files);
    files->scratch = string_copy(scratch);
    pthread_mutex_init(&files->lock, NULL);
    return files;
}

void library_files_delete(LibraryFiles *files) {
    array_each (tree, &files->trees) {
        free(tree->folder);
        map_free(&tree->hashes, free);
    }
    array_free(&files->trees);
    pthread_mutex_destroy(&files->lock);
    free(files->scratch);
    free(files);
}

static bool suits(const WrittenTree *tree, const Unit *unit) {
    array_each (file, &unit->libraries) {
        const Hash *hash = map_get(&tree->hashes, (*file)->path);
        if (hash && !hash_equal(*hash, (*file)->hash)) {
            return false;
        }
    }
    array_each (file, &unit->closure) {
        if (map_has(&tree->hashes, (*file)->path)) {
            return false;
        }
    }
    return true;
}

static WrittenTree *tree_for(LibraryFiles *files, const Unit *unit) {
    array_each (tree, &files->trees) {
        if (suits(tree, unit)) {
            return tree;
        }
    }
    array_push(&files->trees, (WrittenTree){.folder = string_format("%s/libraries-%zu", files->scratch,
                                                                    files->trees.count)});
    return array_last(&files->trees);
}

static bool write_missing(WrittenTree *tree, const Sources *libraries) {
    array_each (file, libraries) {
        if (map_has(&tree->hashes, (*file)->path)) {
            continue;
        }
        if (!source_write(*file, tree->folder, true, NULL)) {
            return false;
        }
        Hash *hash = memory_new(sizeof *hash);
        *hash = (*file)->hash;
        map_put(&tree->hashes, (*file)->path, hash);
    }
    return true;
}

/* The set of folders that hold the files, at any depth. */
static Map folders_of(const Sources *files) {
    Map folders = {0};
    array_each (file, files) {
        char *folder = path_folder((*file)->path);
        for (; !map_has(&folders, folder); string_set(&folder, path_folder(folder))) {
            map_put(&folders, folder, NULL);
        }
        free(folder);
    }
    return folders;
}

/* The highest folder above the file that has none of the user's files, or else the file itself. */
static char *part_to_link(const char *path, const Map *own_folders) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = string_slice(path, (size_t)(slash - path));
        if (!map_has(own_folders, folder)) {
            return folder;
        }
        free(folder);
    }
    return string_copy(path);
}

static bool link_into(const char *root, const char *folder, const Unit *unit) {
    Map own_folders = folders_of(&unit->closure), linked = {0};
    bool sound = true;
    array_each (file, &unit->libraries) {
        char *part = part_to_link((*file)->path, &own_folders);
        if (sound && !map_has(&linked, part)) {
            map_put(&linked, part, NULL);
            char *target = path_join(folder, part), *link = path_join(root, part);
            sound = symlink(target, link) == 0;
            free(link);
            free(target);
        }
        free(part);
    }
    map_free(&linked, NULL);
    map_free(&own_folders, NULL);
    return sound;
}

const char *library_files_link(LibraryFiles *files, const Unit *unit, const char *root) {
    pthread_mutex_lock(&files->lock);
    WrittenTree *tree = tree_for(files, unit);
    const char *folder = write_missing(tree, &unit->libraries) ? tree->folder : NULL;
    pthread_mutex_unlock(&files->lock);
    return folder && link_into(root, folder, unit) ? folder : NULL;
}
