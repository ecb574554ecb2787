#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

enum { BUFFER_BYTES = 64 * 1024 };

static bool failed(Error *error, const char *action, const char *path) {
    int cause = errno;
    error_set(error, "cannot %s %s: %s%s", action, path, strerror(cause),
              cause == ENOSPC || cause == EDQUOT ? "\n  free some space there and try again" : "");
    errno = cause;
    return false;
}

bool file_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return true;
}

/* Sends all of `from` to `text`, or without one to the descriptor `to`. */
static bool drain(int from, Text *text, int to) {
    char buffer[BUFFER_BYTES];
    for (ssize_t size; (size = read(from, buffer, sizeof buffer)) != 0;) {
        if (size < 0 && errno != EINTR) {
            return false;
        }
        if (size > 0 && text) {
            text_append(text, buffer, (size_t)size);
        } else if (size > 0 && !write_all(to, buffer, (size_t)size)) {
            return false;
        }
    }
    return true;
}

bool file_read(const char *path, Text *out, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return failed(error, "read", path);
    }
    text_add(out, "");
    bool done = drain(descriptor, out, -1) || failed(error, "read", path);
    close(descriptor);
    return done;
}

/* An old file is unlinked, not overwritten: it may be a link to something that must not change. */
static int create(const char *path, mode_t mode, Error *error) {
    char *folder = path_folder(path);
    bool made = folder_make(folder, error);
    free(folder);
    if (!made) {
        return -1;
    }
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0) {
        failed(error, "write", path);
    }
    return descriptor;
}

static bool finish(int descriptor, bool written, const char *path, Error *error) {
    written = written || failed(error, "write", path);
    return close(descriptor) == 0 ? written : failed(error, "write", path);
}

bool file_write(const char *path, const char *bytes, size_t size, Error *error) {
    int descriptor = create(path, 0666, error);
    return descriptor >= 0 && finish(descriptor, write_all(descriptor, bytes, size), path, error);
}

bool file_replace(const char *path, const char *bytes, size_t size, Error *error) {
    char *folder = path_folder(path);
    char *draft = string_format("%s/.%s.%d.draft", folder, path_name(path), (int)gettid());
    int descriptor = create(draft, 0666, error);
    bool done =
        descriptor >= 0 &&
        finish(descriptor, write_all(descriptor, bytes, size) && fdatasync(descriptor) == 0, path, error) &&
        (rename(draft, path) == 0 || failed(error, "write", path));
    if (!done) {
        unlink(draft);
    }
    free(folder);
    free(draft);
    return done;
}

bool file_copy(const char *from, const char *to, Error *error) {
    int input = open(from, O_RDONLY | O_CLOEXEC);
    if (input < 0) {
        return failed(error, "read", from);
    }
    struct stat status;
    int output = create(to, fstat(input, &status) == 0 ? status.st_mode & 0777 : 0666, error);
    bool done = output >= 0 &&
                finish(output, ioctl(output, FICLONE, input) == 0 || drain(input, NULL, output), to, error);
    close(input);
    return done;
}

bool folder_make(const char *path, Error *error) {
    if (file_is_folder(path)) {
        return true;
    }
    char *parent = path_folder(path);
    bool done = (string_equal(parent, path) || folder_make(parent, error)) &&
                (mkdir(path, 0777) == 0 || (errno == EEXIST && file_is_folder(path)) ||
                 failed(error, "make the folder", path));
    free(parent);
    return done;
}

char *folder_make_unique(const char *prefix, Error *error) {
    char *path = string_format("%sXXXXXX", prefix);
    if (!mkdtemp(path)) {
        failed(error, "make a folder at", prefix);
        string_set(&path, NULL);
    }
    return path;
}

static Strings list_names(DIR *folder) {
    Strings names = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, "..")) {
            strings_add(&names, entry->d_name);
        }
    }
    strings_sort(&names);
    return names;
}

static void remove_at(int parent, const char *name) {
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISDIR(status.st_mode)) {
        return;
    }
    if ((status.st_mode & S_IRWXU) != S_IRWXU) {
        fchmodat(parent, name, S_IRWXU, 0);
    }
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (folder) {
        Strings names = list_names(folder);
        array_each (child, &names) {
            remove_at(descriptor, *child);
        }
        strings_free(&names);
        closedir(folder);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_remove(const char *path) {
    remove_at(AT_FDCWD, path);
}

Strings folder_list(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) {
        return (Strings){0};
    }
    Strings names = list_names(folder);
    closedir(folder);
    return names;
}

static void walk(const char *folder, size_t root_size, Strings *out) {
    Strings names = folder_list(folder);
    array_each (name, &names) {
        char *path = string_format("%s/%s", folder, *name);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
            walk(path, root_size, out);
        } else {
            strings_add(out, path + root_size + 1);
        }
        free(path);
    }
    strings_free(&names);
}

Strings folder_walk(const char *root) {
    Strings paths = {0};
    walk(root, strlen(root), &paths);
    strings_sort(&paths);
    return paths;
}
