#include "nightly/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "nightly/anonymous.h"
#include "nightly/summary/summary.h"
#include "report/report.h"

#define HISTORY_NAME "history.sqlite"

/* The capture leaves a folder with such a file out of its copy. */
static const char state_lock[] = ".cured-history.lock", output_lock[] = ".cured-nightly.lock";

struct Folders {
    Arena arena;
    const char *state, *output;
    Array(int) locks;
};

static const char *inside(Folders *folders, const char *folder, const char *name) {
    return arena_format(&folders->arena, "%s/%s", folder, name);
}

static bool looks_empty(const char *folder) {
    Strings names = folder_list(folder);
    bool empty = true;
    array_each (name, &names) {
        empty &= string_equal(*name, "lost+found") || (**name == '.' && !string_equal(*name, ".git"));
    }
    strings_free(&names);
    return empty;
}

static bool is_ours(Folders *folders, const char *folder, const char *mark, const char *option,
                    Error *error) {
    if (file_exists(folder) && !file_is_folder(folder)) {
        return error_set(error, "%s is a file, not a folder\n  choose another with %s", folder, option);
    }
    return file_exists(inside(folders, folder, mark)) || looks_empty(folder) ||
           error_set(
               error,
               "%s holds something that no `cured nightly` wrote\n  choose a new or an empty folder with %s",
               folder, option);
}

static bool lock(Folders *folders, const char *folder, const char *name, const char *option, Error *error) {
    if (!folder_make(folder, error)) {
        return false;
    }
    int descriptor = open(inside(folders, folder, name), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0) {
        return error_set(error, "cannot write in %s: %s\n  choose another folder with %s", folder,
                         strerror(errno), option);
    }
    array_push(&folders->locks, descriptor);
    /* A file system without locks fails in another way, and is no reason to refuse. */
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           error_set(
               error,
               "another `cured nightly` is using %s\n  wait for it to end, or choose another folder with %s",
               folder, option);
}

Folders *folders_open(const char *state, const char *output, Error *error) {
    Folders *folders = memory_new(sizeof *folders);
    folders->state = arena_string(&folders->arena, state);
    folders->output = arena_string(&folders->arena, output);
    /* A copy of the state folder may have lost its hidden files. */
    bool sound =
        (file_exists(folders_history(folders)) || is_ours(folders, state, state_lock, "--state", error)) &&
        is_ours(folders, output, output_lock, "-o", error) &&
        lock(folders, state, state_lock, "--state", error) && lock(folders, output, output_lock, "-o", error);
    if (!sound) {
        folders_close(folders);
        return NULL;
    }
    return folders;
}

void folders_close(Folders *folders) {
    if (!folders) {
        return;
    }
    array_each (descriptor, &folders->locks) {
        close(*descriptor);
    }
    array_free(&folders->locks);
    arena_free(&folders->arena);
    free(folders);
}

const char *folders_history(Folders *folders) {
    return inside(folders, folders->state, HISTORY_NAME);
}

const char *folders_reduction(Folders *folders, const Bug *bug) {
    return inside(folders, inside(folders, folders->state, "reproducers"), bug->id);
}

static Size read_size(const json_t *size) {
    return (Size){.files = (size_t)json_get_integer(size, "files"),
                  .lines = (size_t)json_get_integer(size, "lines"),
                  .tokens = (size_t)json_get_integer(size, "tokens")};
}

void folders_load_reproducer(Folders *folders, const Night *night, Bug *bug) {
    const char *folder = folders_reduction(folders, bug);
    program_release(bug->reproducer.files);
    bug->reproducer = (Reproducer){0};
    bool complete;
    json_t *result = json_read_file(inside(folders, folder, "result.json"), NULL);
    bool may_be_shown = !night->anonymized || json_get_flag(result, "anonymized");
    const Program *files = may_be_shown ? output_read_sent(folder, &complete) : NULL;
    if (files) {
        bug->reproducer = (Reproducer){.files = files,
                                       .incomplete = !complete,
                                       .minimal = string_equal(json_get_string(result, "status"), "minimal"),
                                       .before = read_size(json_object_get(result, "before")),
                                       .after = read_size(json_object_get(result, "after")),
                                       .seconds = json_get_number(result, "seconds")};
    }
    json_decref(result);
    Record *record = array_last(&bug->records);
    if (record->night == night->stamp.number && record->status <= BUG_STILL_FAILING) {
        record->reproducer_tokens = bug->reproducer.after.tokens;
    }
}

/* Only what may be sent. The judge's part of result.json quotes the run, and is of no use without the rest.
 */
static bool copy_sent(Folders *folders, const Night *night, const Bug *bug, const char *from, const char *to,
                      Error *error) {
    json_t *result = json_read_file(inside(folders, from, "result.json"), error);
    json_object_del(result, "judge");
    if (night->anonymized) {
        anonymous_result(result);
    }
    bool copied = result &&
                  program_write(bug->reproducer.files, inside(folders, to, "repro"), false, error) &&
                  json_write_file(inside(folders, to, "result.json"), result, error);
    if (json_object_get(result, "archive")) {
        copied = copied &&
                 file_copy(inside(folders, from, "report.md"), inside(folders, to, "report.md"), error) &&
                 file_copy(inside(folders, from, "repro.tar.gz"), inside(folders, to, "repro.tar.gz"), error);
    }
    json_decref(result);
    return copied;
}

static bool copy_reduction(Folders *folders, const Night *night, const Bug *bug, const char *bugs,
                           Error *error) {
    const char *from = folders_reduction(folders, bug), *to = inside(folders, bugs, bug->id);
    if (bug->reproducer.incomplete || night->anonymized) {
        return copy_sent(folders, night, bug, from, to, error);
    }
    Strings files = folder_walk(from);
    bool copied = true;
    array_each (file, &files) {
        copied = copied && (**file == '.' ||
                            file_copy(inside(folders, from, *file), inside(folders, to, *file), error));
    }
    strings_free(&files);
    return copied;
}

/* A bug without a report has its folder too, which says why. */
static bool write_excuse(Folders *folders, const Night *night, const Bug *bug, const char *bugs,
                         Error *error) {
    char *text = summary_markdown_of_bug(night, bug);
    bool written =
        file_write(inside(folders, inside(folders, bugs, bug->id), "report.md"), text, strlen(text), error);
    free(text);
    return written;
}

static bool publish(Folders *folders, const Night *night, Error *error) {
    static const struct {
        const char *name;
        char *(*write)(const Night *night);
    } summaries[] = {{"index.html", summary_page},
                     {"junit.xml", summary_junit},
                     {"summary.md", summary_markdown},
                     {"summary.json", summary_json}};
    const char *bugs = inside(folders, folders->output, SUMMARY_BUGS);
    folder_remove(bugs);
    bool written = true;
    array_each (bug, &night->bugs) {
        if (written && night_shows(night, *bug)) {
            const char *report = inside(folders, inside(folders, bugs, (*bug)->id), "report.md");
            written = (!(*bug)->reproducer.files || copy_reduction(folders, night, *bug, bugs, error)) &&
                      (file_exists(report) || write_excuse(folders, night, *bug, bugs, error));
        }
    }
    for (size_t i = 0; written && i < COUNT_OF(summaries); i++) {
        char *text = summaries[i].write(night);
        written =
            file_replace(inside(folders, folders->output, summaries[i].name), text, strlen(text), error);
        free(text);
    }
    return written;
}

bool folders_publish(Folders *folders, const Night *night, Error *error) {
    if (!night->anonymized) {
        return publish(folders, night, error);
    }
    Night anonymous = anonymous_night(night);
    bool written = publish(folders, &anonymous, error);
    night_free(&anonymous);
    return written;
}
