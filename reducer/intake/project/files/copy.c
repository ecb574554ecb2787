/* The copy is writable whatever the project is, keeps the times by which make decides, and has its own path
 * wherever a build file had the project's. */
#include "intake/project/files/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/build_state.h"
#include "intake/project/files/file_kinds.h"

/* Two days into 1970: make and ninja give special meanings to the first seconds. */
enum { LONG_AGO = 2 * 24 * 60 * 60 };

static bool make_link(const char *target, const char *link, Error *error) {
    return symlink(target, link) == 0 ||
           error_set(error, "cannot make the link %s: %s", link, strerror(errno));
}

/* Builds ask git for a version. A .git that is a file would lead back to the original, and is left out. */
static void copy_repository(const char *from, const char *to) {
    if (name_is_repository(from) && file_is_folder(from)) {
        free(process_output("cp", "-RL", "--reflink=auto", "--preserve=timestamps", from, to, NULL));
    }
}

/* Fills a folder above the copy with links to what lies in its counterpart above the project. */
static void mirror_level(const char *real_child, const char *mirror_child, bool may_link) {
    char *real = path_folder(real_child), *mirror = path_folder(mirror_child);
    Strings names = folder_list(real);
    for (size_t i = 0; names.count <= MOST_NEIGHBOURS && i < names.count; i++) {
        char *neighbour = path_join(real, names.items[i]), *link = path_join(mirror, names.items[i]);
        if (!may_link && name_is_repository(neighbour)) {
            copy_repository(neighbour, link);
        } else {
            make_link(string_equal(neighbour, real_child) ? path_name(mirror_child) : neighbour, link, NULL);
        }
        free(link);
        free(neighbour);
    }
    strings_free(&names);
    free(mirror);
    free(real);
}

static void mirror_surroundings(const Workspace *workspace, bool may_link) {
    char *real = string_copy(workspace->project), *mirror = string_copy(workspace->copy);
    for (size_t level = 0; level < WORKSPACE_LEVELS && !string_equal(real, "/"); level++) {
        mirror_level(real, mirror, may_link);
        string_set(&real, path_folder(real));
        string_set(&mirror, path_folder(mirror));
    }
    free(mirror);
    free(real);
}

bool copy_text_file(const Workspace *workspace, const char *path, Error *error) {
    char *from = path_join(workspace->project, path), *to = path_join(workspace->copy, path);
    Text text = {0};
    bool copied = file_read(from, &text, error);
    if (copied && !text_is_binary(&text)) {
        if (name_is_shell_text(path)) {
            text_normalize(&text);
        }
        char *redirected = workspace_redirect(workspace, text_string(&text));
        text_free(&text);
        text_add(&text, redirected);
        free(redirected);
    }
    copied = copied && file_write(to, text_string(&text), text.size, error);
    text_free(&text);
    free(to);
    free(from);
    return copied;
}

static bool copy_inner_link(const Workspace *workspace, const char *from, const char *to, Error *error) {
    char *target = path_absolute(from), *folder = path_folder(from);
    char *way = path_below(workspace->project, target) ? path_relative(folder, target)
                                                       : workspace_redirect(workspace, target);
    bool made = string_equal(target, workspace->ignored) || make_link(way, to, error);
    free(way);
    free(folder);
    free(target);
    return made;
}

typedef struct Copier {
    const Workspace *workspace;
    bool may_link;
    size_t data_bytes;
    Error *error;
} Copier;

/* A precompiled header is made again, as only then is it known what it was made from. */
static bool is_made_again(const Workspace *workspace, const char *file) {
    return !workspace->keeps_products || string_ends(file, ".gch") || string_ends(file, ".pch");
}

static bool copy_file(Copier *copier, const SurveyEntry *entry, const char *from, const char *to) {
    size_t size = (size_t)entry->status.st_size;
    bool is_product = file_is_product(from), is_code = name_is_code(from);
    bool is_aged = is_product && is_made_again(copier->workspace, from);
    bool is_generated = workspace_is_generated(copier->workspace, entry->path);
    bool is_build_file = !is_product && copier->workspace->keeps_products &&
                         (name_is_scaffolding(path_name(from)) || strstr(entry->path, "CMakeFiles/"));
    bool is_data = !is_product && !is_code && !is_build_file &&
                   (is_generated ? size > MOST_SEARCHED_BYTES : !name_is_scaffolding(entry->path));
    if ((is_data || (is_product && !is_aged)) && copier->may_link) {
        if (size > MOST_COPIED_FILE_BYTES || copier->data_bytes > MOST_COPIED_BYTES) {
            return make_link(from, to, copier->error);
        }
        copier->data_bytes += size;
    }
    bool may_hold_paths =
        !is_product && (!is_code || is_generated) && (size <= MOST_SEARCHED_BYTES || is_build_file);
    if (may_hold_paths ? !copy_text_file(copier->workspace, entry->path, copier->error)
                       : !file_copy(from, to, copier->error)) {
        return false;
    }
    struct timespec time = entry->status.st_mtim;
    if (is_aged || time.tv_sec <= LONG_AGO) {
        time = (struct timespec){.tv_sec = is_aged ? LONG_AGO : 2 * LONG_AGO};
        time.tv_sec += string_ends(from, ".ptx"); /* it may be the source of another product */
    }
    chmod(to, (entry->status.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
    utimensat(AT_FDCWD, to, (struct timespec[]){time, time}, 0);
    return true;
}

static bool copy_entry(Copier *copier, const SurveyEntry *entry, const char *from, const char *to) {
    switch (entry->kind) {
    case ENTRY_FILE:
        return copy_file(copier, entry, from, to);
    case ENTRY_FOLDER:
        return folder_make(to, copier->error);
    case ENTRY_LINK:
        return copy_inner_link(copier->workspace, from, to, copier->error);
    case ENTRY_SHARED:
        if (copier->may_link) {
            return make_link(from, to, copier->error);
        }
        copy_repository(from, to);
        break;
    case ENTRY_CMAKE_CACHE:
        break;
    }
    return true;
}

bool copy_project(const Workspace *workspace, const Entries *entries, bool may_link, const Cancel *cancel,
                  Error *error) {
    Copier copier = {.workspace = workspace, .may_link = may_link, .error = error};
    bool copied = folder_make(workspace->copy, error);
    for (size_t i = 0; copied && i < entries->count; i++) {
        const SurveyEntry *entry = &entries->items[i];
        char *from = path_join(workspace->project, entry->path),
             *to = path_join(workspace->copy, entry->path);
        copied =
            cancel_is_raised(cancel) ? error_set(error, "interrupted") : copy_entry(&copier, entry, from, to);
        free(to);
        free(from);
    }
    if (copied) {
        mirror_surroundings(workspace, may_link);
    }
    if (copied && workspace->keeps_products) {
        build_state_restore(workspace, entries);
    }
    return copied;
}

void copy_remove(const Workspace *workspace) {
    char *top = path_join(workspace->scratch, WORKSPACE_LEVEL);
    folder_remove(top);
    free(top);
}

bool copy_remove_products(const Workspace *workspace, const Entries *entries) {
    bool removed = false, has_cuda = false;
    array_each (entry, entries) {
        has_cuda |= string_ends(entry->path, ".cu");
    }
    for (size_t i = 0; i < entries->count; i++) {
        char *file = path_join(workspace->copy, entries->items[i].path);
        bool is_source = !has_cuda && string_ends(file, ".ptx");
        if (entries->items[i].kind == ENTRY_FILE && file_is_product(file) && !is_source) {
            removed |= unlink(file) == 0;
        }
        free(file);
    }
    return removed;
}
