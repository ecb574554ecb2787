#include "in_place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

struct LentFile {
    int file;
    struct stat status;
    LentFile *next;
};

static bool is_locked(int file) {
    struct flock range = {.l_type = F_WRLCK};
    return (fcntl(file, F_GETLK, &range) == 0 && range.l_type != F_UNLCK) ||
           (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK);
}

/* Only the sole user of a file gets a lease on it, whatever container the others are in. */
FileUse file_use(const char *path) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return FILE_USE_UNKNOWN;
    }
    int refusal = fcntl(file, F_SETLEASE, F_WRLCK) == 0 ? 0 : errno;
    FileUse use = !refusal            ? FILE_UNUSED
                  : is_locked(file)   ? FILE_LOCKED
                  : refusal == EAGAIN ? FILE_OPEN
                                      : FILE_USE_UNKNOWN;
    close(file);
    return use;
}

bool lent_files_add(LentFile **list, const char *path) {
    LentFile *lent = malloc(sizeof *lent);
    int file = lent ? open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0 || fstat(file, &lent->status) != 0 || lent->status.st_size != 0) {
        if (file >= 0) {
            close(file);
        }
        free(lent);
        return false;
    }
    lent->file = file;
    lent->next = *list;
    *list = lent;
    return true;
}

bool lent_files_hold(const LentFile *list, const struct stat *status) {
    while (list && (list->status.st_ino != status->st_ino || list->status.st_dev != status->st_dev)) {
        list = list->next;
    }
    return list != NULL;
}

void lent_files_restore(LentFile *list) {
    for (LentFile *next; list; list = next) {
        next = list->next;
        if (ftruncate(list->file, 0) == 0) {
            fchmod(list->file, list->status.st_mode & ALLPERMS);
            futimens(list->file, (struct timespec[]){list->status.st_atim, list->status.st_mtim});
        }
        close(list->file);
        free(list);
    }
}
