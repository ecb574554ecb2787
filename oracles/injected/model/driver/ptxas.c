/* A tool runs in a temporary folder of its own. Its success is read from the cubin that it leaves, not from
 * its status, which a program that ignores SIGCHLD never gets. */
#include "ptxas.h"

#include "../../probe/files.h"
#include "../../probe/python/packages.h"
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

static bool write_input(const char *path, Bytes contents) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return false;
    }
    bool written = fwrite(contents.data, 1, contents.size, file) == contents.size;
    return fclose(file) == 0 && written;
}

/* Beside the file that $CURED_REAL_NVCC really is, else from pip's packages, else from PATH. */
static char *find_tool(const char *name) {
    const char *nvcc = getenv(MODEL_NVCC_VARIABLE);
    char *real = nvcc ? realpath(nvcc, NULL) : NULL;
    char *path = real ? join((Bytes){real, (size_t)(strrchr(real, '/') - real)}, name) : NULL;
    free(real);
    if (path && access(path, X_OK) == 0) {
        return path;
    }
    free(path);
    char *pattern = join(bytes_of("{nvidia/cu[0-9]*,nvidia/cuda_nvcc,triton/backends/nvidia}/bin"), name);
    glob_t found = {0};
    if (!nvcc) {
        packages_find(pattern, &found);
    }
    path = found.gl_pathc ? realpath(found.gl_pathv[0], NULL) : NULL;
    globfree(&found);
    free(pattern);
    return path ? path : gpu_copy_text(bytes_of(name));
}

static bool run_in(const char *folder, char *const *arguments) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, LOG_NAME, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    /* Its own temporary files must go here too: a candidate may not write in /tmp. */
    char *const environment[] = {"TMPDIR=.", NULL};
    bool started = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    while (started && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return started && !WIFSIGNALED(status);
}

static char *name_input(const ToolInput *input, size_t index) {
    if (!input->extension) {
        return gpu_copy_text(bytes_of(INPUT_NAME));
    }
    char name[32];
    snprintf(name, sizeof name, "%zu.%s", index, input->extension);
    return gpu_copy_text(bytes_of(name));
}

/* `flag` may be NULL. */
static Assembly run_tool(const char *tool, const ToolInput *inputs, size_t count, const char *architecture,
                         const char *flag) {
    const char *temporary = getenv("TMPDIR");
    char *folder = join(bytes_of(temporary && *temporary ? temporary : "/tmp"), "cured-ptx-XXXXXX");
    const char *options[] = {"-o", CUBIN_NAME, "-arch", architecture, flag, NULL};
    char **arguments = (char **)gpu_new((1 + count) * sizeof(char *) + sizeof options);
    arguments[0] = find_tool(tool);
    memcpy((void *)(arguments + 1 + count), (void *)options, sizeof options);
    bool made = mkdtemp(folder), ran = made;
    for (size_t index = 0; index < count; index++) {
        arguments[1 + index] = name_input(&inputs[index], index);
        char *path = join(bytes_of(folder), arguments[1 + index]);
        ran = ran && write_input(path, inputs[index].contents);
        free(path);
    }
    ran = ran && run_in(folder, arguments);
    Assembly assembly = {0};
    size_t unused = 0;
    if (made) {
        assembly.log = take_file(folder, LOG_NAME, &unused);
        assembly.cubin = take_file(folder, CUBIN_NAME, &assembly.size);
        for (size_t index = 0; index < count; index++) {
            free(take_file(folder, arguments[1 + index], &unused));
        }
        rmdir(folder);
    }
    if (!ran) {
        assembly_free(&assembly);
    }
    for (size_t index = 0; index <= count; index++) {
        free(arguments[index]);
    }
    free((void *)arguments);
    free(folder);
    return assembly;
}

Assembly ptxas_run(Bytes ptx, const char *architecture, bool relocatable) {
    return run_tool("ptxas", &(ToolInput){NULL, ptx}, 1, architecture, relocatable ? "-c" : NULL);
}

Assembly nvlink_run(const ToolInput *inputs, size_t count, const char *architecture) {
    return run_tool("nvlink", inputs, count, architecture, NULL);
}

void assembly_free(Assembly *assembly) {
    free(assembly->cubin);
    free(assembly->log);
    *assembly = (Assembly){0};
}
