/* The output folder. All that is not for the user lies in its hidden folder:
 *
 *     .cured/lock     held with flock, so that the system releases it however cured ends
 *     .cured/state/   for `cured resume`
 *     .cured/offer    marks a state that nobody has asked for yet, which a new run may replace
 *     .cured/written/ an empty file for each entry that cured wrote, named by its hash; any other is the
 * user's .cured/stage/   the next result, written and synced in full before any of it is renamed into place
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "report/formats.h"

#define HIDDEN ".cured"

struct Output {
    Arena arena;
    const char *name; /* as the user wrote it */
    const char *path, *hidden, *offer, *state, *stage, *written;
    const char
        *set_aside; /* the name of the folder to which the last result moved the user's edits, or NULL */
    const char *first_made; /* the outermost folder that output_open made, or NULL */
    int lock;
    bool worth_keeping;
};

static const char *inside(Output *output, const char *folder, const char *name) {
    return arena_format(&output->arena, "%s/%s", folder, name);
}

static size_t count_entries(const char *folder) {
    Strings names = folder_list(folder);
    size_t count = names.count;
    strings_free(&names);
    return count;
}

static bool is_result(const json_t *json) {
    return json_get_integer(json, "schema") > 0 && json_get_string(json, "status");
}

/* Says what the folder holds, and how to go on. */
static bool refuse_contents(Output *output, Error *error) {
    const char *name = output->name;
    json_t *result = json_read_file(inside(output, output->path, "result.json"), NULL);
    bool finished = is_result(result) && string_equal(json_get_string(result, "status"), "minimal");
    if (!finished && count_entries(output->state) > 0) {
        error_set(error,
                  "%s holds a reduction that was not finished\n"
                  "  to continue it: cured resume %s\n"
                  "  to start again, choose another folder with -o, or remove this one",
                  name, name);
    } else if (is_result(result)) {
        error_set(error,
                  "%s holds the result of an earlier run\n"
                  "  choose another folder with -o, or remove this one",
                  name);
    } else {
        error_set(error,
                  "%s is not empty, and cured overwrites nothing\n"
                  "  choose a new or an empty folder with -o",
                  name);
    }
    json_decref(result);
    return false;
}

static bool take_lock(Output *output, Error *error) {
    const char *path = inside(output, output->hidden, "lock");
    output->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (output->lock < 0) {
        return error_set(error, "cannot write in %s: %s\n  choose another folder with -o", output->name,
                         strerror(errno));
    }
    /* A file system without locks fails in another way, and is no reason to refuse. A lock on a file that its
     * last owner has just removed excludes nobody. */
    struct stat status;
    if ((flock(output->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
        (fstat(output->lock, &status) == 0 && status.st_nlink == 0)) {
        return error_set(error,
                         "another cured is using %s\n  wait for it to end, or choose another folder with -o",
                         output->name);
    }
    return true;
}

static void note_first_missing(Output *output) {
    char *folder = string_copy(output->path);
    while (!file_exists(folder) && !string_equal(folder, "/")) {
        output->first_made = arena_string(&output->arena, folder);
        string_set(&folder, path_folder(folder));
    }
    free(folder);
}

static bool open_new(Output *output, Error *error) {
    if (!file_is_folder(output->hidden) && count_entries(output->path) > 0) {
        return refuse_contents(output, error);
    }
    note_first_missing(output);
    if (!folder_make(output->hidden, error) || !take_lock(output, error)) {
        return false;
    }
    if (file_exists(output->offer)) {
        folder_remove(output->state);
        unlink(output->offer);
    }
    /* A run that was killed before it had anything to keep left only the hidden folder. */
    if (count_entries(output->path) > 1 || count_entries(output->state) > 0) {
        return refuse_contents(output, error);
    }
    return true;
}

static bool open_earlier(Output *output, Error *error) {
    output->worth_keeping = true;
    if (!file_is_folder(output->hidden)) {
        return error_set(error,
                         "%s holds no reduction to resume\n"
                         "  give the output folder of the earlier run, with its hidden " HIDDEN " folder",
                         output->name);
    }
    bool is_locked = take_lock(output, error);
    if (is_locked) {
        unlink(output->offer);
    }
    return is_locked;
}

static void output_delete(Output *output) {
    if (output->lock >= 0) {
        close(output->lock);
    }
    arena_free(&output->arena);
    free(output);
}

Output *output_open(const char *path, bool resuming, Error *error) {
    if (file_exists(path) && !file_is_folder(path)) {
        error_set(error, "%s is a file, not a folder\n  choose another output folder", path);
        return NULL;
    }
    Output *output = memory_new(sizeof *output);
    char *absolute = path_absolute(path);
    output->lock = -1;
    output->name = arena_string(&output->arena, path);
    output->path = arena_string(&output->arena, absolute);
    output->hidden = inside(output, absolute, HIDDEN);
    output->state = inside(output, output->hidden, "state");
    output->offer = inside(output, output->hidden, "offer");
    output->stage = inside(output, output->hidden, "stage");
    output->written = inside(output, output->hidden, "written");
    free(absolute);
    if (!(resuming ? open_earlier : open_new)(output, error) || !folder_make(output->state, error)) {
        output_delete(output);
        return NULL;
    }
    return output;
}

const char *output_state_folder(const Output *output) {
    return output->state;
}

bool output_keep_as_offer(Output *output, Error *error) {
    bool marked = file_write(output->offer, "", 0, error);
    output->worth_keeping |= marked;
    return marked;
}

/* Some file systems report a full disk only now. */
static bool sync_path(const char *path, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
    if (!synced) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return synced;
}

static bool sync_stage(Output *output, Error *error) {
    Strings files = folder_walk(output->stage);
    bool synced = true;
    array_each (file, &files) {
        synced = synced && sync_path(inside(output, output->stage, *file), error);
    }
    strings_free(&files);
    return synced;
}

static bool write_stage(Output *output, const Result *result, Error *error) {
    const char *stage = output->stage;
    char *report = bug_report_write(result);
    json_t *json = result_to_json(result);
    bool written =
        program_write(result->reproducer, inside(output, stage, "repro"), false, error) &&
        file_write(inside(output, stage, "report.md"), report, strlen(report), error) &&
        bundle_write(inside(output, stage, "repro.tar.gz"), result->archive.files, report, error) &&
        json_write_file(inside(output, stage, "result.json"), json, error) && sync_stage(output, error);
    json_decref(json);
    free(report);
    return written;
}

static Hash hash_file(Hash hash, const char *path) {
    struct stat status = {0};
    lstat(path, &status);
    const Source *source = S_ISREG(status.st_mode) ? source_read("", SOURCE_DATA, path, NULL) : NULL;
    hash = source ? hash_add(hash, source->hash) : hash_add_number(hash, status.st_mode);
    source_release(source);
    return hash;
}

/* The file that says that cured wrote this entry as it now is. */
static const char *mark_of(Output *output, const char *folder, const char *name) {
    const char *entry = inside(output, folder, name);
    Hash hash = hash_file(hash_add_string((Hash){0}, name), entry);
    Strings files = folder_walk(entry);
    array_each (file, &files) {
        hash = hash_file(hash_add_string(hash, *file), inside(output, entry, *file));
    }
    strings_free(&files);
    return inside(output, output->written, hash_name(hash).text);
}

/* The entry moves whole, so that an edited reproducer still runs. */
static bool set_aside_if_edited(Output *output, const char *name, Error *error) {
    const char *entry = inside(output, output->path, name);
    if (!file_exists(entry) || file_exists(mark_of(output, output->path, name))) {
        return true;
    }
    for (unsigned number = 1; !output->set_aside; number++) {
        const char *unused = arena_format(&output->arena, "edited-%u", number);
        output->set_aside = file_exists(inside(output, output->path, unused)) ? NULL : unused;
    }
    const char *folder = inside(output, output->path, output->set_aside);
    return folder_make(folder, error) &&
           (rename(entry, inside(output, folder, name)) == 0 ||
            error_set(error, "cannot move %s to %s: %s", entry, folder, strerror(errno)));
}

static bool move_into_place(Output *output, const char *name, Error *error) {
    const char *from = inside(output, output->stage, name), *to = inside(output, output->path, name);
    if (file_is_folder(from) && file_exists(to)) {
        if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0) {
            return true;
        }
        /* Where folders cannot be exchanged, as on NFS, it is absent for a moment, but never a mixture. */
        if (rename(to, inside(output, output->stage, "replaced")) != 0) {
            return error_set(error, "cannot replace %s: %s", to, strerror(errno));
        }
    }
    return rename(from, to) == 0 || error_set(error, "cannot write %s: %s", to, strerror(errno));
}

bool output_publish(Output *output, const Result *result, Error *error) {
    static const char *const names[] = {"repro", "report.md", "repro.tar.gz", "result.json"};
    folder_remove(output->stage);
    bool published = write_stage(output, result, error);
    output->worth_keeping |= published;
    output->set_aside = NULL;
    for (size_t i = 0; published && i < COUNT_OF(names); i++) {
        published = file_write(mark_of(output, output->stage, names[i]), "", 0, error) &&
                    set_aside_if_edited(output, names[i], error);
    }
    for (size_t i = 0; published && i < COUNT_OF(names); i++) {
        published = move_into_place(output, names[i], error);
    }
    published = published && sync_path(output->path, error);
    folder_remove(output->stage);
    return published;
}

char *output_edits_folder(const Output *output) {
    return output->set_aside ? path_join(output->name, output->set_aside) : NULL;
}

static void remove_made_folders(const Output *output) {
    folder_remove(output->hidden);
    char *folder = string_copy(output->path);
    while (output->first_made && path_below(output->first_made, folder) && rmdir(folder) == 0) {
        string_set(&folder, path_folder(folder));
    }
    free(folder);
}

void output_close(Output *output, bool discard) {
    if (!output) {
        return;
    }
    if (discard && !output->worth_keeping) {
        remove_made_folders(output);
    }
    output_delete(output);
}
