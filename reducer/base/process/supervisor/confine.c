/* Landlock's interface is restated here, so that a supervisor built with old kernel headers
 * still uses it where it runs. Its numbers are the same on every architecture that has CUDA. */
#include "confine.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALL_CREATE_RULESET = 444, CALL_ADD_RULE = 445, CALL_RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum {
    RIGHT_WRITE = 1 << 1,
    RIGHT_MAKE_DEVICE = 1 << 6,
    RIGHT_MAKE_LINK = 1 << 12,
    RIGHTS_MAKE_AND_REMOVE = 0x1ff0,
    RIGHT_MOVE = 1 << 13,     /* since version 2 */
    RIGHT_TRUNCATE = 1 << 14, /* since version 3 */
    RIGHTS_ALL = RIGHT_WRITE | RIGHTS_MAKE_AND_REMOVE | RIGHT_MOVE | RIGHT_TRUNCATE,
};

typedef struct __attribute__((packed)) PathRule {
    uint64_t rights;
    int32_t folder;
} PathRule;

static const struct {
    const char *folder;
    uint64_t rights;
} system_folders[] = {
    {"/dev", RIGHT_WRITE | RIGHT_TRUNCATE | RIGHT_MAKE_DEVICE | RIGHT_MAKE_LINK},
    {"/dev/shm", RIGHTS_ALL},
    {"/proc", RIGHT_WRITE | RIGHT_TRUNCATE},
};

static long landlock_version(void) {
    return syscall(CALL_CREATE_RULESET, NULL, 0, ASK_VERSION);
}

bool landlock_is_offered(void) {
    return landlock_version() >= 2;
}

/* A folder that is missing, or whose file system takes no rule, stays closed. */
static void allow(int ruleset, const char *folder, uint64_t rights) {
    PathRule rule = {.rights = rights, .folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC)};
    if (rule.folder >= 0) {
        syscall(CALL_ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0);
        close(rule.folder);
    }
}

bool landlock_confine(char *const *folders) {
    uint64_t known = landlock_version() >= 3 ? RIGHTS_ALL : RIGHTS_ALL & ~RIGHT_TRUNCATE;
    int ruleset = (int)syscall(CALL_CREATE_RULESET, &known, sizeof known, 0);
    if (ruleset < 0) {
        return false;
    }
    for (size_t i = 0; i < sizeof system_folders / sizeof *system_folders; i++) {
        allow(ruleset, system_folders[i].folder, system_folders[i].rights & known);
    }
    for (; *folders; folders++) {
        allow(ruleset, *folders, known);
    }
    bool confined =
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(CALL_RESTRICT_SELF, ruleset, 0) == 0;
    int reason = errno;
    close(ruleset);
    errno = reason;
    return confined;
}

bool run_quietly(char *const *words) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int status = 1;
    if (posix_spawnp(&child, words[0], &files, NULL, words, environ) == 0) {
        waitpid(child, &status, 0);
    }
    posix_spawn_file_actions_destroy(&files);
    return status == 0;
}

#define BUBBLEWRAP "bwrap", "--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc"

bool bubblewrap_works(void) {
    return run_quietly((char *[]){BUBBLEWRAP, "true", NULL});
}

static size_t length_of(char *const *list) {
    size_t length = 0;
    while (list[length]) {
        length++;
    }
    return length;
}

void bubblewrap_execute(char *const *folders, char *const *words) {
    char *const head[] = {BUBBLEWRAP, NULL};
    size_t count = length_of(head);
    char **all = calloc(count + 3 * length_of(folders) + length_of(words) + 1, sizeof(char *));
    if (!all) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        all[i] = head[i];
    }
    for (; *folders; folders++) {
        all[count++] = "--bind-try";
        all[count++] = *folders;
        all[count++] = *folders;
    }
    for (; *words; words++) {
        all[count++] = *words;
    }
    execvp(head[0], all);
    free((void *)all);
}
