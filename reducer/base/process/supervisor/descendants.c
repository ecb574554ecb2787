/* Finds descendants by reading every /proc/PID/stat, which old kernels and gVisor offer too.
 * Only direct children are signalled: the id of a child that is not reaped cannot have been reused.
 * Their own children then become ours, and go in the next round. */
#include "descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Process {
    pid_t id, parent;
    size_t resident_pages, user_ticks;
} Process;

typedef struct Processes {
    Process *items;
    size_t count;
} Processes;

/* Fields of /proc/PID/stat, counted as in proc(5). */
enum { FIELD_NAME = 2, FIELD_PARENT = 4, FIELD_USER_TIME = 14, FIELD_RESIDENT = 24 };

static bool read_process(pid_t id, Process *out) {
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", id);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = '\0';

    *out = (Process){.id = id};
    const char *at = strrchr(text, ')'); /* the name may hold spaces and brackets */
    for (int field = FIELD_NAME + 1; at && (at = strchr(at + 1, ' ')); field++) {
        if (field == FIELD_PARENT) {
            out->parent = (pid_t)strtol(at, NULL, 10);
        } else if (field == FIELD_USER_TIME) {
            out->user_ticks = strtoul(at, NULL, 10);
        } else if (field == FIELD_RESIDENT) {
            out->resident_pages = strtoul(at, NULL, 10);
            return true;
        }
    }
    return false;
}

static Processes read_processes(void) {
    Processes all = {0};
    DIR *folder = opendir("/proc");
    if (!folder) {
        return all;
    }
    size_t capacity = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        Process process;
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id <= 0 || !read_process(id, &process)) {
            continue;
        }
        if (all.count == capacity) {
            capacity = 2 * capacity + 256;
            Process *grown = realloc(all.items, capacity * sizeof *grown);
            if (!grown) {
                break;
            }
            all.items = grown;
        }
        all.items[all.count++] = process;
    }
    closedir(folder);
    return all;
}

DescendantsUse descendants_use(void) {
    Processes all = read_processes();
    size_t pages = 0, ticks = 0, found = 0;
    /* Descendants move to the front, which is also the queue of parents still to look at. */
    for (size_t next = 0; next <= found && found < all.count; next++) {
        pid_t parent = next == 0 ? getpid() : all.items[next - 1].id;
        for (size_t i = found; i < all.count; i++) {
            if (all.items[i].parent == parent) {
                Process child = all.items[i];
                all.items[i] = all.items[found];
                all.items[found++] = child;
                pages += child.resident_pages;
                ticks += child.user_ticks;
            }
        }
    }
    free(all.items);
    return (DescendantsUse){pages * (size_t)sysconf(_SC_PAGESIZE),
                            (double)ticks / (double)sysconf(_SC_CLK_TCK)};
}

static bool children_are_left(void) {
    pid_t reaped;
    do {
        reaped = waitpid(-1, NULL, WNOHANG);
    } while (reaped > 0);
    return reaped == 0;
}

void descendants_end(void) {
    /* A child that became another user cannot be killed, and must not hold us for ever. */
    for (int idle_rounds = 0; idle_rounds < 3 && children_are_left();) {
        Processes all = read_processes();
        size_t killed = 0;
        for (size_t i = 0; i < all.count; i++) {
            if (all.items[i].parent == getpid() && kill(all.items[i].id, SIGKILL) == 0) {
                killed++;
            }
        }
        free(all.items);
        idle_rounds = killed ? 0 : idle_rounds + 1;
        if (killed) {
            waitpid(-1, NULL, 0);
        }
    }
}
