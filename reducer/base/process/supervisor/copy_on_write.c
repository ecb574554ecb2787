#include "copy_on_write.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MOST_LINKS = 40, CHUNK_BYTES = 32 << 20, COPIED_BYTES_OF_A_FOLDER = 16 << 20 };

bool lies_in(const char *folder, const char *path) {
    size_t size = strlen(folder);
    return strncmp(folder, path, size) == 0 && (path[size] == '/' || path[size] == '\0');
}

bool lies_in_any(char *const *folders, const char *path) {
    while (*folders && !lies_in(*folders, path)) {
        folders++;
    }
    return *folders != NULL;
}

static void go_up(char *path) {
    char *slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
}

/* The root is "". */
static bool go_down(char *path, const char *name, size_t size, pid_t process) {
    size_t length = strlen(path);
    if (size == 2 && strncmp(name, "..", 2) == 0) {
        go_up(path);
    } else if (size != 1 || name[0] != '.') {
        length += (size_t)snprintf(path + length, PATH_MAX - length, "/%.*s", (int)size, name);
    }
    if (strcmp(path, "/proc/self") == 0 || strcmp(path, "/proc/thread-self") == 0) {
        snprintf(path, PATH_MAX, "/proc/%d", process);
    }
    return length < PATH_MAX;
}

/* `path` is a link, and `rest` what follows it. Sets `way` to all that is still to go. */
static bool follow(char *path, const char *rest, char *way, size_t way_size) {
    char target[sizeof(Access){0}.path];
    ssize_t size = readlink(path, target, PATH_MAX);
    if (size <= 0 || (size_t)size + strlen(rest) >= way_size) {
        return false;
    }
    target[size] = '\0';
    if (lies_in("/proc", path) && (target[0] != '/' || strstr(target, " (deleted)"))) {
        return false;
    }
    memmove(way + size, rest, strlen(rest) + 1);
    memcpy(way, target, (size_t)size);
    go_up(path);
    if (target[0] == '/') {
        path[0] = '\0';
    }
    return true;
}

bool destination_find(char *const *own, pid_t process, const Access *access, Destination *destination) {
    char way[sizeof access->path], *path = destination->path;
    memcpy(way, access->path, sizeof way);
    path[0] = destination->link[0] = '\0';
    destination->exists = stat("/", &destination->status) == 0;
    size_t links = 0;
    for (const char *rest = way; *(rest += strspn(rest, "/"));) {
        size_t size = strcspn(rest, "/");
        if (!destination->exists || !go_down(path, rest, size, process)) {
            return false;
        }
        rest += size;
        destination->exists = lstat(path[0] ? path : "/", &destination->status) == 0;
        if (!destination->exists || !S_ISLNK(destination->status.st_mode) || !(*rest || access->follows)) {
            continue;
        }
        if (lies_in_any(own, path)) {
            memcpy(destination->link, path, PATH_MAX);
        }
        if (++links > MOST_LINKS || !follow(path, rest, way, sizeof way)) {
            return false;
        }
        rest = way;
    }
    return true;
}

bool link_is_borrowed(char *const *own, const char *link) {
    char target[PATH_MAX];
    struct stat status;
    return realpath(link, target) && !lies_in_any(own, target) && stat(target, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static bool copy_bytes(int from, int to, int stop) {
    if (ioctl(to, FICLONE, from) == 0) {
        return true;
    }
    ssize_t sent;
    while ((sent = sendfile(to, from, NULL, CHUNK_BYTES)) > 0) {
        if (poll(&(struct pollfd){.fd = stop, .events = POLLIN}, 1, 0) > 0) {
            errno = ECANCELED;
            return false;
        }
    }
    return sent == 0;
}

static bool copy_status(const struct stat *status, const char *path) {
    mode_t writable = S_ISDIR(status->st_mode) ? S_IRWXU : S_IRUSR | S_IWUSR;
    return chmod(path, (status->st_mode & ACCESSPERMS) | writable) == 0 &&
           utimensat(AT_FDCWD, path, (struct timespec[]){status->st_atim, status->st_mtim}, 0) == 0;
}

/* A reader in another thread finds the link or the whole copy, never a part. */
static bool copy_file(const char *target, const char *link, bool keeps_content, int stop) {
    char draft[2 * PATH_MAX];
    snprintf(draft, sizeof draft, "%.*s/.XXXXXX", (int)(strrchr(link, '/') - link), link);
    int from = open(target, O_RDONLY | O_CLOEXEC);
    if (from < 0) {
        return false;
    }
    int to = mkstemp(draft);
    struct stat status;
    bool copied = to >= 0 && (!keeps_content || copy_bytes(from, to, stop)) && fstat(from, &status) == 0 &&
                  copy_status(&status, draft) && rename(draft, link) == 0;
    int reason = errno;
    if (to >= 0) {
        unlink(draft);
        close(to);
    }
    close(from);
    errno = reason;
    return copied;
}

/* Small files are copied, as some tools mind a link: git takes no HEAD that is one. */
static bool fill_folder(const char *target, const char *folder, int stop) {
    DIR *entries = opendir(target);
    if (!entries) {
        return false;
    }
    bool filled = true;
    off_t budget = COPIED_BYTES_OF_A_FOLDER;
    for (const struct dirent *entry; filled && (entry = readdir(entries));) {
        char from[2 * PATH_MAX], to[3 * PATH_MAX];
        snprintf(from, sizeof from, "%s/%s", target[1] ? target : "", entry->d_name);
        snprintf(to, sizeof to, "%s/%s", folder, entry->d_name);
        struct stat status;
        if (lstat(from, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= budget / 2 &&
            copy_file(from, to, true, stop)) {
            budget -= status.st_size;
        } else {
            filled = symlink(from, to) == 0 || errno == EEXIST; /* as . and .. do */
        }
    }
    closedir(entries);
    return filled;
}

static bool copy_folder(const char *target, const struct stat *status, const char *link, int stop) {
    char draft[2 * PATH_MAX];
    snprintf(draft, sizeof draft, "%.*s/.XXXXXX", (int)(strrchr(link, '/') - link), link);
    if (!mkdtemp(draft) || !fill_folder(target, draft, stop) || !copy_status(status, draft)) {
        return false;
    }
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, link, RENAME_EXCHANGE) == 0) {
        return unlink(draft) == 0;
    }
    return unlink(link) == 0 && rename(draft, link) == 0;
}

bool file_set_aside(const char *path, char aside[PATH_MAX], bool keeps_content, int stop) {
    if (snprintf(aside, PATH_MAX, "%s.cured-%d", path, getpid()) >= PATH_MAX || link(path, aside) != 0) {
        return false;
    }
    bool copied = copy_file(aside, path, keeps_content, stop);
    if (!copied) {
        unlink(aside);
    }
    return copied;
}

bool link_replace_by_copy(const char *link, bool keeps_content, int stop) {
    char target[PATH_MAX];
    struct stat status;
    if (!realpath(link, target) || stat(target, &status) != 0) {
        return false;
    }
    return S_ISDIR(status.st_mode) ? copy_folder(target, &status, link, stop)
                                   : copy_file(target, link, keeps_content, stop);
}
