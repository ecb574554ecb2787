/* The C library's functions that open or make a file. Its own calls of open pass by this library, so each
 * function that makes one stands here too. */
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ask.h"

enum { CREAT_FLAGS = O_WRONLY | O_CREAT | O_TRUNC };

static int flags_of_mode(const char *mode) {
    size_t size = strcspn(mode, ",");
    int flags = mode[0] == 'w' ? O_CREAT | O_TRUNC : mode[0] == 'a' ? O_CREAT | O_APPEND : 0;
    return flags |
           (memchr(mode, '+', size) ? O_RDWR
            : flags                 ? O_WRONLY
                                    : 0) |
           (memchr(mode, 'x', size) ? O_EXCL : 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define OPEN(name, descriptor, parameters, arguments)                                                   \
    EXPORTED int name parameters {                                                                      \
        va_list rest;                                                                                   \
        va_start(rest, flags);                                                                          \
        mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                                                   \
        return may_open(descriptor, path, flags) ? NEXT(name) arguments : -1;                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* The name is chosen here, so that the supervisor learns it first. Without `flags`, this makes a folder. */
static int make_unique(char *pattern, int suffix, int flags) {
    static const char marks[] = "XXXXXX",
                      letters[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const size_t count = strlen(marks), size = strlen(pattern);
    char *name = suffix >= 0 && size >= count + (size_t)suffix ? pattern + size - count - suffix : NULL;
    if (!name || strncmp(name, marks, count) != 0) {
        errno = EINVAL;
        return -1;
    }
    int result = -1;
    for (unsigned attempt = 0; attempt == 0 || (result < 0 && errno == EEXIST && attempt < TMP_MAX);
         attempt++) {
        struct timespec time;
        clock_gettime(CLOCK_REALTIME, &time);
        size_t number = ((size_t)getpid() << 20) + (size_t)time.tv_nsec + attempt;
        for (size_t i = 0; i < count; i++, number /= strlen(letters)) {
            name[i] = letters[number % strlen(letters)];
        }
        result = flags ? open(pattern, flags, S_IRUSR | S_IWUSR) : mkdir(pattern, S_IRWXU);
    }
    return result;
}

#define UNIQUE(name, parameters, suffix, flags)                                                  \
    EXPORTED int name parameters {                                                               \
        return make_unique(pattern, suffix, ((flags) & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL); \
    }

EXPORTED char *mkdtemp(char *pattern) {
    return make_unique(pattern, 0, 0) == 0 ? pattern : NULL;
}

static bool name_memory(const char *name, char path[PATH_MAX]) {
    name += strspn(name, "/");
    bool is_valid = *name && !strchr(name, '/') && snprintf(path, PATH_MAX, "/dev/shm/%s", name) < PATH_MAX;
    errno = is_valid ? errno : EINVAL;
    return is_valid;
}

/* These two are restated: before glibc 2.34 they lie in a library that NEXT may not reach. */
EXPORTED int shm_open(const char *name, int oflag, mode_t mode) {
    char path[PATH_MAX];
    return name_memory(name, path) ? open(path, oflag | O_NOFOLLOW | O_CLOEXEC, mode) : -1;
}

EXPORTED int shm_unlink(const char *name) {
    char path[PATH_MAX];
    return name_memory(name, path) ? unlink(path) : -1;
}

// clang-format off
// NOLINTBEGIN: the names and the parameters are the C library's
OPEN(open, AT_FDCWD, (const char *path, int flags, ...), (path, flags, mode))
OPEN(openat, at, (int at, const char *path, int flags, ...), (at, path, flags, mode))
OPEN(open64, AT_FDCWD, (const char *path, int flags, ...), (path, flags, mode))
OPEN(openat64, at, (int at, const char *path, int flags, ...), (at, path, flags, mode))

GUARDED(int, -1, __open_2, (const char *path, int flags), (path, flags), may_open(AT_FDCWD, path, flags))
GUARDED(int, -1, __openat_2, (int at, const char *path, int flags), (at, path, flags),
        may_open(at, path, flags))
GUARDED(int, -1, creat, (const char *path, mode_t mode), (path, mode), may_open(AT_FDCWD, path, CREAT_FLAGS))
GUARDED(FILE *, NULL, fopen, (const char *path, const char *mode), (path, mode),
        may_open(AT_FDCWD, path, flags_of_mode(mode)))
GUARDED(FILE *, NULL, freopen, (const char *path, const char *mode, FILE *file), (path, mode, file),
        may_open(AT_FDCWD, path, flags_of_mode(mode)))
GUARDED(int, -1, __open64_2, (const char *path, int flags), (path, flags), may_open(AT_FDCWD, path, flags))
GUARDED(int, -1, __openat64_2, (int at, const char *path, int flags), (at, path, flags),
        may_open(at, path, flags))
GUARDED(int, -1, creat64, (const char *path, mode_t mode), (path, mode),
        may_open(AT_FDCWD, path, CREAT_FLAGS))
GUARDED(FILE *, NULL, fopen64, (const char *path, const char *mode), (path, mode),
        may_open(AT_FDCWD, path, flags_of_mode(mode)))
GUARDED(FILE *, NULL, freopen64, (const char *path, const char *mode, FILE *file), (path, mode, file),
        may_open(AT_FDCWD, path, flags_of_mode(mode)))
GUARDED(int, errno, posix_spawn_file_actions_addopen, (posix_spawn_file_actions_t *actions, int file, const char *path, int flags, mode_t mode),
        (actions, file, path, flags, mode),
        may_open(AT_FDCWD, path, flags))

UNIQUE(mkstemp, (char *pattern), 0, 0)
UNIQUE(mkostemp, (char *pattern, int flags), 0, flags)
UNIQUE(mkstemps, (char *pattern, int suffix), suffix, 0)
UNIQUE(mkostemps, (char *pattern, int suffix, int flags), suffix, flags)
UNIQUE(mkstemp64, (char *pattern), 0, 0)
UNIQUE(mkostemp64, (char *pattern, int flags), 0, flags)
UNIQUE(mkstemps64, (char *pattern, int suffix), suffix, 0)
UNIQUE(mkostemps64, (char *pattern, int suffix, int flags), suffix, flags)
// NOLINTEND
