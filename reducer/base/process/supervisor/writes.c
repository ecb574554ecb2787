#include "writes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "confine.h"
#include "copy_on_write.h"
#include "questions.h"

enum { TURN_POLL_MILLISECONDS = 10 };

/* Their writers go on just the same where they cannot write. */
static const char *const optional_caches[] = {"/__pycache__", "/.nv/", "/ComputeCache"};

static void paths_add(Paths *paths, const char *path) {
    char **grown = (char **)realloc((void *)paths->items, (paths->count + 1) * sizeof *grown);
    if (grown) {
        paths->items = grown;
        grown[paths->count] = strdup(path);
        paths->count += grown[paths->count] != NULL;
    }
}

static bool paths_hold(const Paths *paths, const char *path) {
    for (size_t i = paths->count; i-- > 0;) {
        if (lies_in(paths->items[i], path)) {
            return true;
        }
    }
    return false;
}

static void paths_free(Paths *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        free(paths->items[i]);
    }
    free((void *)paths->items);
}

/* A call that fails by itself is left to do so. */
static bool has_effect(const Access *access, const Destination *destination) {
    bool creates = access->effect == EFFECT_MAKE || (access->effect == EFFECT_WRITE && !access->follows);
    if (destination->exists) {
        return !creates;
    }
    return creates || access->effect == EFFECT_REPLACE || (access->flags & O_CREAT);
}

static bool is_for_drivers(const char *path) {
    return lies_in("/proc", path) || (lies_in("/dev", path) && !lies_in("/dev/shm", path));
}

static bool works_by_hand(const Access *access, const Destination *destination) {
    char path[PATH_MAX];
    memcpy(path, destination->path, sizeof path);
    if (access->effect != EFFECT_CHANGE && !(access->effect == EFFECT_WRITE && destination->exists) &&
        path[0]) {
        strrchr(path, '/')[1] = '\0';
    }
    return faccessat(AT_FDCWD, path, W_OK, 0) == 0 || errno != EACCES;
}

static void note_refusal(Writes *writes, const char *what) {
    if (!writes->refused[0]) {
        snprintf(writes->refused, sizeof writes->refused, "%s", what);
        FILE *file = writes->refusals ? fopen(writes->refusals, "we") : NULL;
        if (file) {
            fputs(writes->refused, file);
            fclose(file);
        }
    }
}

static int refuse(Writes *writes, const Access *access, const Destination *destination, int reason) {
    if (access->effect == EFFECT_LINK) {
        return EXDEV; /* as between file systems, so that the caller copies */
    }
    bool matters = works_by_hand(access, destination);
    for (size_t i = 0; i < COUNT_OF(optional_caches); i++) {
        matters = matters && !strstr(destination->path, optional_caches[i]);
    }
    if (matters) {
        note_refusal(writes, destination->path);
    }
    return reason;
}

static bool opens_as_memory(const Access *access, const char *path) {
    return lies_in("/dev/shm", path) && access->effect == EFFECT_WRITE &&
           (access->flags & (O_ACCMODE | O_TRUNC | O_APPEND)) == O_RDWR;
}

/* Drivers make shared memory in each run, and must not wait for that. */
static bool is_shared_name(const Access *access, const Destination *destination) {
    const char *path = destination->path;
    bool is_file = destination->exists ? S_ISREG(destination->status.st_mode)
                                       : (access->flags & O_CREAT) && !opens_as_memory(access, path);
    return lies_in("/tmp", path) || (lies_in("/dev/shm", path) && is_file);
}

/* As `mkdir -p` does on its way to the command's own TMPDIR. No other command can remove such a folder. */
static bool makes_folder_above_own(const Writes *writes, const Access *access, const char *path) {
    char *const *own = writes->own;
    while (*own && !lies_in(path, *own)) {
        own++;
    }
    return *own && access->effect == EFFECT_MAKE;
}

/* mkstemp and tmpfile make files that no other command can mean. Two commands that set one file aside at
 * once would put back each other's copies. */
static bool needs_turn(const Writes *writes, const Access *access, const Destination *destination) {
    const char *path = destination->path;
    bool is_unique = (access->flags & O_EXCL) || (access->flags & O_TMPFILE) == O_TMPFILE;
    return writes->turns && !writes->has_turn && !is_unique && access->effect != EFFECT_ENTER &&
           !lies_in_any(writes->own, path) && !lies_in_any(writes->kept, path) &&
           !paths_hold(&writes->made, path) && !makes_folder_above_own(writes, access, path) &&
           is_shared_name(access, destination);
}

/* The lock goes when the supervisor does. */
static void await_turn(Writes *writes) {
    int lock = open(writes->turns, O_RDONLY | O_CLOEXEC);
    while (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           poll(&(struct pollfd){.fd = writes->stop, .events = POLLIN}, 1, TURN_POLL_MILLISECONDS) == 0) {
    }
    writes->has_turn = true;
}

/* A copy is of no use for memory that others have, such as a driver's daemon, or for a lock. An empty file is
 * most likely a lock, and is emptied again afterwards; but not one that may be somebody's open log. */
static bool may_open_in_place(Writes *writes, const Access *access, const Destination *destination) {
    const struct stat *status = &destination->status;
    if (!(access->flags & (O_ACCMODE | O_TRUNC)) || lent_files_hold(writes->lent, status)) {
        return true;
    }
    FileUse use = file_use(destination->path);
    bool may_be_log = use == FILE_OPEN || (use == FILE_USE_UNKNOWN && status->st_uid == geteuid());
    return (opens_as_memory(access, destination->path) && use != FILE_UNUSED) ||
           (status->st_size == 0 && !may_be_log && lent_files_add(&writes->lent, destination->path));
}

static bool may_use_temporary(Writes *writes, const Access *access, const Destination *destination) {
    const char *path = destination->path;
    if (paths_hold(&writes->made, path)) {
        return true;
    }
    if (!destination->exists) {
        paths_add(&writes->made, path);
        return true;
    }
    mode_t mode = destination->status.st_mode;
    if (access->effect == EFFECT_WRITE && !S_ISREG(mode)) {
        return true; /* a pipe, or the folder of a file without a name */
    }
    if (writes->outside <= OUTSIDE_NEW_TEMPORARY) {
        return false;
    }
    if (writes->outside != OUTSIDE_TEMPORARY || paths_hold(&writes->changed, path) ||
        (access->effect == EFFECT_WRITE && may_open_in_place(writes, access, destination))) {
        return true;
    }
    char aside[PATH_MAX];
    bool is_copied = S_ISREG(mode) && file_set_aside(path, aside, !(access->flags & O_TRUNC), writes->stop);
    if (is_copied) {
        paths_add(&writes->changed, path);
        paths_add(&writes->asides, aside);
    }
    return is_copied;
}

static bool may_write_outside(Writes *writes, const Access *access, const Destination *destination) {
    const char *path = destination->path;
    if (lies_in_any(writes->kept, path)) {
        return false;
    }
    bool is_temporary =
        lies_in("/dev/shm", path) || (lies_in("/tmp", path) && writes->outside != OUTSIDE_NOTHING);
    return writes->outside == OUTSIDE_ANYTHING ||
           (is_temporary && may_use_temporary(writes, access, destination));
}

/* Nothing would see what a static program does to /tmp. Those of the system are not reduced, and may run. */
static int decide_run(Writes *writes, pid_t process, const Access *access) {
    Destination program;
    if (writes->outside != OUTSIDE_TEMPORARY || !destination_find(writes->own, process, access, &program) ||
        !lies_in_any(writes->own, program.path) || !program_is_static(program.path)) {
        return 0;
    }
    dprintf(
        STDERR_FILENO,
        "cured: %s is linked statically, and this system cannot watch what it writes; give --no-confine\n",
        strrchr(program.path, '/') + 1);
    note_refusal(writes, "anything, as it is linked statically");
    return EACCES;
}

/* Each copy brings the path one link further into the command's own folders. */
int writes_decide(Writes *writes, pid_t process, const Access *access) {
    if (access->effect == EFFECT_RUN) {
        return decide_run(writes, process, access);
    }
    Destination destination;
    while (destination_find(writes->own, process, access, &destination)) {
        bool is_borrowed = destination.link[0] && link_is_borrowed(writes->own, destination.link);
        if (!is_borrowed && needs_turn(writes, access, &destination)) {
            await_turn(writes);
            continue;
        }
        if (!has_effect(access, &destination) || lies_in_any(writes->own, destination.path) ||
            is_for_drivers(destination.path)) {
            return 0;
        }
        if (!is_borrowed) {
            bool may = access->effect == EFFECT_ENTER || may_write_outside(writes, access, &destination);
            return may ? 0 : refuse(writes, access, &destination, EACCES);
        }
        if (!link_replace_by_copy(destination.link, !(access->flags & O_TRUNC), writes->stop)) {
            return refuse(writes, access, &destination, errno);
        }
    }
    return 0;
}

void writes_finish(Writes *writes) {
    for (size_t i = 0; writes->turns && i < writes->made.count; i++) {
        char *path = writes->made.items[i];
        if (remove(path) != 0 && errno != ENOENT) {
            run_quietly((char *[]){"rm", "-rf", "--", path, NULL});
        }
    }
    for (size_t i = 0; i < writes->changed.count && i < writes->asides.count; i++) {
        rename(writes->asides.items[i], writes->changed.items[i]);
    }
    lent_files_restore(writes->lent);
    paths_free(&writes->made);
    paths_free(&writes->changed);
    paths_free(&writes->asides);
}
