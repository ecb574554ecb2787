#include "passes/present/library_folders.h"

#include <ctype.h>

#include "base/path.h"
#include "program/includes.h"

static bool is_taken(const Program *program, const Map *wanted, const Strings *chosen, const char *name) {
    bool taken =
        strings_have(chosen, name) || program_source(program, name) || recipe_step(&program->recipe, name);
    array_each (entry, &wanted->entries) {
        taken |= string_equal(entry->value, name);
    }
    return taken;
}

/* Includes may spell the folder of a library that is not known, so that keeps its name. */
static const char *choose_folder(const Program *program, const Map *wanted, const Library *library,
                                 Strings *chosen, Arena *arena) {
    char *stem = arena_string(arena, library->name);
    for (char *letter = stem; library->is_public && *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    const char *name = stem;
    for (unsigned number = 2; is_taken(program, wanted, chosen, name); number++) {
        name = arena_format(arena, "libraries%u/%s", number, stem);
    }
    strings_add(chosen, name);
    return name;
}

static void move_libraries(const Program *program, const Map *wanted, LibraryFolders *folders) {
    Sources libraries = program_libraries(program);
    Strings chosen = {0};
    array_each (first, &libraries) {
        const char *folder = choose_folder(program, wanted, &(*first)->library, &chosen, folders->arena);
        array_each (source, &program->sources) {
            if (source_shares_library(*first, *source)) {
                map_put(&folders->paths, (*source)->path,
                        arena_format(folders->arena, "%s/%s", folder, (*source)->library.inner));
            }
        }
    }
    strings_free(&chosen);
    array_free(&libraries);
}

/* The folder in which that name means the path, or NULL. */
static const char *folder_of(const char *path, const char *name, Arena *arena) {
    size_t size = strlen(path), own = strlen(name);
    if (size > own && string_ends(path, name) && path[size - own - 1] == '/') {
        return arena_copy(arena, path, size - own - 1);
    }
    return string_equal(path, name) ? "." : NULL;
}

static void need_folder(LibraryFolders *folders, FolderMove move) {
    array_each (known, &folders->searched) {
        if (string_equal(known->from, move.from) && string_equal(known->to, move.to)) {
            return;
        }
    }
    array_push(&folders->searched, move);
}

static void follow_include(LibraryFolders *folders, const Source *source, const Include *include,
                           const Source *header) {
    Arena *arena = folders->arena;
    const char *name =
        arena_copy(arena, source->text + include->name.start, include->name.end - include->name.start);
    char *own = path_folder(source->path), *beside = path_join(own, name);
    bool is_beside = !include->angled && string_equal(beside, header->path);
    if (header->kind != SOURCE_LIBRARY) {
        string_set(&own, path_folder(map_get(&folders->paths, source->path)));
        string_set(&beside, path_join(is_beside ? own : ".", name));
        map_put(&folders->paths, header->path, arena_string(arena, beside));
    }
    FolderMove move = {folder_of(header->path, name, arena),
                       folder_of(map_get(&folders->paths, header->path), name, arena)};
    if (!is_beside && move.from && move.to) {
        need_folder(folders, move);
    }
    free(beside);
    free(own);
}

static void follow_includes(const Program *program, const Step *reader, const Source *source,
                            LibraryFolders *folders) {
    array_each (include, includes_of(source)) {
        const Source *header = includes_resolve(program, reader, source, include);
        if (header && (source->kind == SOURCE_LIBRARY || header->kind == SOURCE_LIBRARY)) {
            follow_include(folders, source, include, header);
        }
    }
}

LibraryFolders library_folders_new(const Program *program, const Map *readers, const Map *wanted,
                                   Arena *arena) {
    LibraryFolders folders = {.arena = arena};
    array_each (entry, &wanted->entries) {
        map_put(&folders.paths, entry->key, entry->value);
    }
    if (program->recipe.steps.count == 0) {
        return folders;
    }
    move_libraries(program, wanted, &folders);
    array_each (source, &program->sources) {
        if (source_is_compiled(*source)) {
            follow_includes(program, map_get(readers, (*source)->path), *source, &folders);
        }
    }
    return folders;
}

void library_folders_free(LibraryFolders *folders) {
    map_free(&folders->paths, NULL);
    array_free(&folders->searched);
}

bool library_folders_find(const LibraryFolders *folders, const char *name, const char *path) {
    const char *folder = folder_of(path, name, folders->arena);
    array_each (move, &folders->searched) {
        if (string_equal(move->to, folder)) {
            return true;
        }
    }
    return false;
}

void library_folders_follow(const LibraryFolders *folders, const Argument *old, Step *step) {
    char *folder = path_normalize(old->value);
    array_each (move, &folders->searched) {
        Argument moved = argument_new(old->role, old->option, move->to, old->separate, NULL);
        if (string_equal(move->from, folder) && !step_has(step, &moved)) {
            array_push(&step->arguments, argument_copy(&moved));
        }
        argument_free(&moved);
    }
    free(folder);
}
