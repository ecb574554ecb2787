/* inotify watches each folder that holds a file of the Program. An open through a symbolic link is told where
 * the target lies, so a link's target gets a watch of its own. */
#include "runner/local/opened.h"

#include <limits.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

struct Watch {
    Opened *opened;
    int descriptor;
    Map paths; /* by the number of a watch, the Strings that it stands for */
    bool is_blind;
};

static void add_watch(Watch *watch, const char *folder, const char *path, uint32_t events) {
    char *file = path_join(folder, path);
    int number = inotify_add_watch(watch->descriptor, file, events);
    char *key = string_format("%d", number);
    if (!map_has(&watch->paths, key)) {
        map_put(&watch->paths, key, memory_new(sizeof(Strings)));
    }
    strings_add_new(map_get(&watch->paths, key), path);
    watch->is_blind |= number < 0;
    free(key);
    free(file);
}

Watch *watch_start(const Request *request, const char *folder) {
    if (!request->opened) {
        return NULL;
    }
    Watch *watch = memory_new(sizeof *watch);
    *watch = (Watch){.opened = request->opened, .descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    array_each (source, &request->program->sources) {
        char *file = path_join(folder, (*source)->path), *parent = path_folder((*source)->path);
        struct stat status;
        add_watch(watch, folder, parent, IN_OPEN | IN_MOVED_FROM);
        if (lstat(file, &status) == 0 && S_ISLNK(status.st_mode)) {
            add_watch(watch, folder, (*source)->path, IN_OPEN | IN_ONESHOT);
        }
        free(parent);
        free(file);
    }
    return watch;
}

static void note_event(Watch *watch, const struct inotify_event *event) {
    char *key = string_format("%d", event->wd);
    const Strings *paths = map_get(&watch->paths, key);
    watch->is_blind |= (event->mask & IN_Q_OVERFLOW) != 0;
    for (size_t i = 0; paths && (event->mask & (IN_OPEN | IN_MOVED_FROM)) && i < paths->count; i++) {
        char *path = path_join(paths->items[i], event->len ? event->name : ".");
        map_put(&watch->opened->paths, path, NULL);
        free(path);
    }
    free(key);
}

static void delete_paths(void *paths) {
    strings_free(paths);
    free(paths);
}

void watch_finish(Watch *watch) {
    if (!watch) {
        return;
    }
    alignas(struct inotify_event) char events[64 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
    for (ssize_t size; (size = read(watch->descriptor, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            note_event(watch, event);
            at += sizeof *event + event->len;
        }
    }
    watch->opened->watched_runs += !watch->is_blind;
    if (watch->descriptor >= 0) {
        close(watch->descriptor);
    }
    map_free(&watch->paths, delete_paths);
    free(watch);
}
