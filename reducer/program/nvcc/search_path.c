#include "program/nvcc/search_path.h"

#include "base/path.h"
#include "program/nvcc/nvcc_flags.h"

static const char *const folder_flags[] = {[FOLDER_QUOTE] = "-iquote",
                                           [FOLDER_PLAIN] = "-I",
                                           [FOLDER_SYSTEM] = "-isystem",
                                           [FOLDER_AFTER] = "-idirafter"};

FolderKind folder_kind_of(const Argument *argument) {
    for (FolderKind kind = 0; kind < COUNT_OF(folder_flags); kind++) {
        if (string_equal(argument_host_option(argument), folder_flags[kind])) {
            return kind;
        }
    }
    return FOLDER_PLAIN;
}

/* A folder that is named twice keeps its first place, unless that was by -I and this is as a system folder.
 */
void search_path_add(SearchPath *path, FolderKind kind, char *folder) {
    for (size_t i = path->count; i-- > 0;) {
        SearchFolder *known = &path->items[i];
        if (!string_equal(known->path, folder) || (known->kind == FOLDER_QUOTE) != (kind == FOLDER_QUOTE)) {
            continue;
        }
        if (known->kind != FOLDER_PLAIN || kind == FOLDER_PLAIN) {
            free(folder);
            return;
        }
        free(known->path);
        array_remove(path, i);
    }
    size_t place = path->count;
    while (place && path->items[place - 1].kind > kind) {
        place--;
    }
    array_insert(path, place, (SearchFolder){folder, kind});
}

SearchPath search_path_of(const Step *step) {
    SearchPath path = {0};
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_INCLUDE_FOLDER) {
            char *folder = step->compiler ? string_copy(argument->value) : argument_meaning(argument);
            search_path_add(&path, folder_kind_of(argument), path_normalize(folder));
            free(folder);
        }
    }
    return path;
}

Hash search_path_hash(const SearchPath *path) {
    Hash hash = {0};
    array_each (folder, path) {
        hash = hash_add_number(hash_add_string(hash, folder->path), folder->kind);
    }
    return hash;
}

void search_path_free(SearchPath *path) {
    array_each (folder, path) {
        free(folder->path);
    }
    array_free(path);
}
