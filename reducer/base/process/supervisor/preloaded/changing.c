/* The C library's functions that change a file or its name without opening it. */
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

#include "ask.h"

static bool may_change(int at, const char *path, int flags) {
    return may(EFFECT_CHANGE, at, path, !(flags & AT_SYMLINK_NOFOLLOW));
}

static bool may_make(int at, const char *path) {
    return may(EFFECT_MAKE, at, path, false);
}

static bool may_remove(int at, const char *path) {
    return may(EFFECT_REMOVE, at, path, false);
}

static bool may_link(int at, const char *path, int to, const char *name, int flags) {
    return may(EFFECT_LINK, at, path, flags & AT_SYMLINK_FOLLOW) && may_make(to, name);
}

static bool may_rename(int at, const char *path, int to, const char *name) {
    return may_remove(at, path) && may(EFFECT_REPLACE, to, name, false);
}

// clang-format off
// NOLINTBEGIN: the parameters are the C library's
GUARDED(int, -1, truncate, (const char *path, off_t size), (path, size), may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, truncate64, (const char *path, off64_t size), (path, size), may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, chmod, (const char *path, mode_t mode), (path, mode), may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, lchmod, (const char *path, mode_t mode), (path, mode),
        may_change(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW))
GUARDED(int, -1, fchmod, (int file, mode_t mode), (file, mode), may_change(file, NULL, 0))
GUARDED(int, -1, chown, (const char *path, uid_t user, gid_t group), (path, user, group),
        may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, lchown, (const char *path, uid_t user, gid_t group), (path, user, group),
        may_change(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW))
GUARDED(int, -1, fchown, (int file, uid_t user, gid_t group), (file, user, group), may_change(file, NULL, 0))
GUARDED(int, -1, setxattr, (const char *path, const char *name, const void *value, size_t size, int flags),
        (path, name, value, size, flags),
        may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, lsetxattr, (const char *path, const char *name, const void *value, size_t size, int flags),
        (path, name, value, size, flags),
        may_change(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW))
GUARDED(int, -1, fsetxattr, (int file, const char *name, const void *value, size_t size, int flags),
        (file, name, value, size, flags),
        may_change(file, NULL, 0))
GUARDED(int, -1, removexattr, (const char *path, const char *name), (path, name),
        may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, lremovexattr, (const char *path, const char *name), (path, name),
        may_change(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW))
GUARDED(int, -1, fremovexattr, (int file, const char *name), (file, name), may_change(file, NULL, 0))
GUARDED(int, -1, fchmodat, (int at, const char *path, mode_t mode, int flags), (at, path, mode, flags),
        may_change(at, path, flags))
GUARDED(int, -1, fchownat, (int at, const char *path, uid_t user, gid_t group, int flags),
        (at, path, user, group, flags),
        may_change(at, path, flags))
GUARDED(int, -1, utime, (const char *path, const struct utimbuf *times), (path, times),
        may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, utimes, (const char *path, const struct timeval times[2]), (path, times),
        may_change(AT_FDCWD, path, 0))
GUARDED(int, -1, lutimes, (const char *path, const struct timeval times[2]), (path, times),
        may_change(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW))
GUARDED(int, -1, futimens, (int file, const struct timespec times[2]), (file, times),
        may_change(file, NULL, 0))
GUARDED(int, -1, utimensat, (int at, const char *path, const struct timespec times[2], int flags),
        (at, path, times, flags),
        may_change(at, path, flags))

GUARDED(int, -1, mkdir, (const char *path, mode_t mode), (path, mode), may_make(AT_FDCWD, path))
GUARDED(int, -1, mkdirat, (int at, const char *path, mode_t mode), (at, path, mode), may_make(at, path))
GUARDED(int, -1, mkfifo, (const char *path, mode_t mode), (path, mode), may_make(AT_FDCWD, path))
GUARDED(int, -1, mkfifoat, (int at, const char *path, mode_t mode), (at, path, mode), may_make(at, path))
GUARDED(int, -1, mknod, (const char *path, mode_t mode, dev_t device), (path, mode, device),
        may_make(AT_FDCWD, path))
GUARDED(int, -1, mknodat, (int at, const char *path, mode_t mode, dev_t device), (at, path, mode, device),
        may_make(at, path))
GUARDED(int, -1, symlink, (const char *target, const char *path), (target, path), may_make(AT_FDCWD, path))
GUARDED(int, -1, symlinkat, (const char *target, int at, const char *path), (target, at, path),
        may_make(at, path))
GUARDED(int, -1, link, (const char *path, const char *name), (path, name),
        may_link(AT_FDCWD, path, AT_FDCWD, name, 0))
GUARDED(int, -1, linkat, (int at, const char *path, int to, const char *name, int flags),
        (at, path, to, name, flags),
        may_link(at, path, to, name, flags))

GUARDED(int, -1, unlink, (const char *path), (path), may_remove(AT_FDCWD, path))
GUARDED(int, -1, rmdir, (const char *path), (path), may_remove(AT_FDCWD, path))
GUARDED(int, -1, remove, (const char *path), (path), may_remove(AT_FDCWD, path))
GUARDED(int, -1, unlinkat, (int at, const char *path, int flags), (at, path, flags), may_remove(at, path))
GUARDED(int, -1, rename, (const char *path, const char *name), (path, name),
        may_rename(AT_FDCWD, path, AT_FDCWD, name))
GUARDED(int, -1, renameat, (int at, const char *path, int to, const char *name), (at, path, to, name),
        may_rename(at, path, to, name))
GUARDED(int, -1, renameat2, (int at, const char *path, int to, const char *name, unsigned flags),
        (at, path, to, name, flags),
        may_rename(at, path, to, name))
// NOLINTEND
