/* ptxas runs in a temporary folder of its own. Its success is read from the cubin that it leaves, not from
 * its status, which a program that ignores SIGCHLD never gets. */
#include "ptxas.h"

#include "../../probe/files.h"
#include "state.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The log calls it what the driver's does. */
#define INPUT_NAME "application ptx input"
#define CUBIN_NAME "cubin"
#define LOG_NAME "log"

static char *join(Bytes folder, const char *name) {
    char *path = gpu_new(folder.size + strlen(name) + 2);
    sprintf(path, "%.*s/%s", (int)folder.size, folder.data, name);
    return path;
}

static char *take_file(const char *folder, const char *name, size_t *size) {
    char *path = join(bytes_of(folder), name);
    char *contents = read_whole_file(path, size);
    unlink(path);
    free(path);
    return contents;
}

static bool write_input(const char *path, Bytes ptx) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return false;
    }
    bool written = fwrite(ptx.data, 1, ptx.size, file) == ptx.size;
    return fclose(file) == 0 && written;
}

/* Beside the file that $CURED_REAL_NVCC really is, else from PATH. */
static char *find_ptxas(void) {
    const char *nvcc = getenv(MODEL_NVCC_VARIABLE);
    char *real = nvcc ? realpath(nvcc, NULL) : NULL;
    char *path = real ? join((Bytes){real, (size_t)(strrchr(real, '/') - real)}, "ptxas") : NULL;
    free(real);
    if (path && access(path, X_OK) == 0) {
        return path;
    }
    free(path);
    return gpu_copy_text(bytes_of("ptxas"));
}

static bool run_in(const char *folder, const char *architecture, bool relocatable) {
    char *ptxas = find_ptxas();
    const char *arguments[] = {
        ptxas, INPUT_NAME, "-o", CUBIN_NAME, "-arch", architecture, relocatable ? "-c" : NULL, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, LOG_NAME, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    /* Its own temporary files must go here too: a candidate may not write in /tmp. */
    char *const environment[] = {"TMPDIR=.", NULL};
    bool started = posix_spawnp(&child, ptxas, &actions, NULL, (char *const *)arguments, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    free(ptxas);
    int status = 0;
    while (started && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return started && !WIFSIGNALED(status);
}

Assembly ptxas_run(Bytes ptx, const char *architecture, bool relocatable) {
    const char *temporary = getenv("TMPDIR");
    char *folder = join(bytes_of(temporary && *temporary ? temporary : "/tmp"), "cured-ptx-XXXXXX");
    Assembly assembly = {0};
    if (mkdtemp(folder)) {
        char *input = join(bytes_of(folder), INPUT_NAME);
        bool ran = write_input(input, ptx) && run_in(folder, architecture, relocatable);
        size_t log_size = 0;
        assembly.log = take_file(folder, LOG_NAME, &log_size);
        assembly.cubin = take_file(folder, CUBIN_NAME, &assembly.size);
        if (!ran) {
            assembly_free(&assembly);
        }
        unlink(input);
        free(input);
        rmdir(folder);
    }
    free(folder);
    return assembly;
}

void assembly_free(Assembly *assembly) {
    free(assembly->cubin);
    free(assembly->log);
    *assembly = (Assembly){0};
}
