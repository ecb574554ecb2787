/* Preloaded into every process of the user's build. A process that turns out to be a compiler driver or an
 * archiver is recorded, and run again as a child with the trace flags added. Tools are known by their
 * executable, so it does not matter which wrapper, link or path led to them. What a tool starts in turn is
 * no step of the build, and only tells which files it reads. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "intake/project/shim/record.h"
#include "program/recipe.h"

/* Set for all that a recorded tool starts: the path of its record. */
#define INSIDE_VARIABLE "CURED_CAPTURE_RECORD"

static const struct {
    const char *name, *tool;
} tools[] = {
    {"nvcc", RECORD_NVCC},     {"gcc", RECORD_GCC}, {"g++", RECORD_GCC},
    {"cc", RECORD_GCC},        {"c++", RECORD_GCC}, {"clang", RECORD_CLANG},
    {"clang++", RECORD_CLANG}, {"ar", RECORD_AR},   {"ptxas", RECORD_PTXAS},
};
/* These would hand the compile to a server, out of sight. */
static const char *const launchers[] = {"sccache", "distcc", "icecc", "buildcache", NULL};
static const char *const preprocessors[] = {"cc1", "cc1plus", "clang", "clang++", NULL};
static const char *const flag_variables[] = {
    "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",  "NVCC_CCBIN",   "CPATH",
    "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", NULL};
static const char *const signs_of_a_compile[] = {"-c", "-dc", ".cu", ".cpp", ".cc", ".cxx", ".c", NULL};

/* The library's one state: in a preprocessor, the record that its reads go to. */
static const char *reads_record;

static bool among(const char *word, const char *const *table) {
    for (; word && *table; table++) {
        if (strcmp(word, *table) == 0) {
            return true;
        }
    }
    return false;
}

static bool starts(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static bool has_extension(const char *word, const char *extension) {
    const char *dot = strrchr(word, '.');
    return dot && strcmp(dot, extension) == 0;
}

__attribute__((noreturn)) static void give_up(const char *what) {
    fprintf(stderr, "cured: cannot record the build: %s: %s\n", what, strerror(errno));
    _exit(EXIT_FAILURE);
}

__attribute__((format(printf, 1, 2))) static char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    int size = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    if (size < 0) {
        give_up(pattern);
    }
    return text;
}

static int open_directly(const char *path, int flags, mode_t mode) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* One write, as several processes may add to a record at once. */
static void note(const char *record, const char *key, const char *value) {
    struct iovec parts[] = {{(void *)key, strlen(key) + 1}, {(void *)value, strlen(value) + 1}};
    int file = open_directly(record, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || writev(file, parts, 2) != (ssize_t)(parts[0].iov_len + parts[1].iov_len)) {
        give_up(record);
    }
    close(file);
}

static int open_and_note(const char *path, int flags, va_list rest) {
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    int file = open_directly(path, flags, creates ? va_arg(rest, mode_t) : 0);
    if (file >= 0 && reads_record && (flags & O_ACCMODE) == O_RDONLY && !starts(path, "/usr/include/") &&
        !starts(path, "/usr/lib/") && !strstr(path, "tmpxft_")) {
        char *read = format("%d %s", getpid(), path);
        note(reads_record, RECORD_READ, read);
        free(read);
    }
    return file;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = open_and_note(path, flags, rest);
    va_end(rest);
    return file;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = open_and_note(path, flags | O_LARGEFILE, rest);
    va_end(rest);
    return file;
}

/* "/usr/bin/aarch64-linux-gnu-g++-12" gives "g++". The caller frees the result. */
static char *plain_name(const char *program) {
    char *name = format("%s", strrchr(program, '/') + 1);
    char *dash = strrchr(name, '-');
    if (dash && (dash[1 + strspn(dash + 1, "0123456789.")] == '\0')) {
        *dash = '\0';
        dash = strrchr(name, '-');
    }
    if (dash) {
        memmove(name, dash + 1, strlen(dash + 1) + 1);
    }
    return name;
}

static const char *tool_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (strcmp(name, tools[i].name) == 0) {
            return tools[i].tool;
        }
    }
    return NULL;
}

/* Builds often remove a response file as soon as it is used. */
static void note_files(const char *record, const char *list) {
    char *names = format("%s", list), *rest = names;
    for (const char *name; (name = strsep(&rest, ","));) {
        FILE *file = fopen(name, "re");
        if (!file) {
            continue;
        }
        char *text = NULL;
        size_t capacity = 0;
        note(record, RECORD_FILE_NAME, name);
        note(record, RECORD_FILE_TEXT, getdelim(&text, &capacity, '\0', file) > 0 ? text : "");
        free(text);
        fclose(file);
    }
    free(names);
}

static void note_words(const char *record, char **words) {
    const char *previous = "";
    for (; *words; previous = *words++) {
        note(record, RECORD_WORD, *words);
        if (**words == '@') {
            note_files(record, *words + 1);
        } else if (strcmp(previous, "--options-file") == 0 || strcmp(previous, "-optf") == 0) {
            note_files(record, *words);
        } else if (starts(*words, "--options-file=") || starts(*words, "-optf=")) {
            note_files(record, strchr(*words, '=') + 1);
        } else if (has_extension(*words, ".a") && access(*words, F_OK) == 0) {
            note(record, RECORD_EXISTED, *words);
        }
    }
}

static void note_surroundings(const char *record) {
    char *folder = getcwd(NULL, 0);
    if (!folder) {
        give_up("the current folder");
    }
    note(record, RECORD_FOLDER, folder);
    free(folder);
    for (const char *const *name = flag_variables; *name; name++) {
        const char *value = getenv(*name);
        if (value) {
            char *variable = format("%s=%s", *name, value);
            note(record, RECORD_VARIABLE, variable);
            free(variable);
        }
    }
}

/* Returns the parent, or 0, and puts when the process began before `lineage`. Ids order those of one tick. */
static long add_ancestor(const char *process, char **lineage) {
    char *path = format("/proc/%s/stat", process), *line = NULL;
    FILE *file = fopen(path, "re");
    size_t capacity = 0;
    char *rest = file && getdelim(&line, &capacity, '\0', file) > 0 ? strrchr(line, ')') : NULL;
    enum { NAME_FIELD = 2, PARENT_FIELD = 4, START_FIELD = 22 };
    long parent = 0;
    const char *value;
    for (int field = NAME_FIELD; field <= START_FIELD && (value = strsep(&rest, " ")); field++) {
        if (field == PARENT_FIELD) {
            parent = strtol(value, NULL, 10);
        } else if (field == START_FIELD) {
            char *longer = format("%20s%10ld%s", value, strtol(line, NULL, 10), *lineage);
            free(*lineage);
            *lineage = longer;
        }
    }
    if (file) {
        fclose(file);
    }
    free(line);
    free(path);
    return parent;
}

static void note_lineage(const char *record) {
    char *lineage = format("%s", "");
    for (long parent = add_ancestor("self", &lineage); parent > 0;) {
        char *process = format("%ld", parent);
        parent = add_ancestor(process, &lineage);
        free(process);
    }
    note(record, RECORD_LINEAGE, lineage);
    free(lineage);
}

static void add_to_tally(const char *folder) {
    char *path = format("%s/" RECORD_TALLY, folder);
    int file = open_directly(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, ".", 1) != 1) {
        give_up(path);
    }
    close(file);
    free(path);
}

static void note_output(const char *record, char **words) {
    for (; *words && words[1]; words++) {
        struct stat status;
        if (strcmp(*words, "-o") == 0 && stat(words[1], &status) == 0) {
            char *identity = format(RECORD_IDENTITY_FORMAT, RECORD_IDENTITY_OF(status));
            note(record, RECORD_IDENTITY, identity);
            free(identity);
        }
    }
}

static bool compiles(char **words) {
    for (words++; *words; words++) {
        if (among(*words, signs_of_a_compile) || among(strrchr(*words, '.'), signs_of_a_compile)) {
            return true;
        }
    }
    return false;
}

__attribute__((noreturn)) static void run_traced(const char *tool, const char *program, int count,
                                                 char **words) {
    static const char *const flags[] = {RECIPE_TRACE_FLAGS};
    const char **traced = calloc((size_t)count + 2 * COUNT_OF(flags) + 1, sizeof *traced);
    if (!traced) {
        give_up(program);
    }
    memcpy((void *)traced, (void *)words, (size_t)count * sizeof *words);
    bool wanted = strcmp(tool, RECORD_AR) != 0 && strcmp(tool, RECORD_PTXAS) != 0 && compiles(words);
    for (size_t i = 0; wanted && i < COUNT_OF(flags); i++) {
        if (strcmp(tool, RECORD_NVCC) == 0) {
            traced[count++] = "-Xcompiler";
        }
        traced[count++] = flags[i];
    }
    execv(program, (char *const *)traced);
    give_up(program);
}

__attribute__((noreturn)) static void record_tool(const char *folder, const char *tool, const char *program,
                                                  int count, char **words) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char *record =
        format("%s/%012jd%09ld-%d" RECORD_EXTENSION, folder, (intmax_t)now.tv_sec, now.tv_nsec, getpid());
    note(record, RECORD_TOOL, tool);
    note(record, RECORD_PROGRAM, program);
    note_surroundings(record);
    note_lineage(record);
    note_words(record, words);
    setenv(INSIDE_VARIABLE, record, 1);
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        run_traced(tool, program, count, words);
    }
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
        give_up(program);
    }
    if (status == 0) {
        note_output(record, words);
        note(record, RECORD_SUCCEEDED, "");
    }
    if (compiles(words)) {
        add_to_tally(folder);
    }
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

/* When nvcc compiles and links in one call, its objects exist only while the linker runs. */
static void save_objects(const char *record, char **words) {
    for (size_t i = 1; words[i]; i++) {
        if (strstr(words[i], "tmpxft_") && has_extension(words[i], ".o") && strcmp(words[i - 1], "-o") != 0) {
            char *saved = format("%s.%s", record, strstr(words[i], "tmpxft_"));
            if (link(words[i], saved) == 0) {
                note(record, RECORD_OBJECT, saved);
            }
            free(saved);
        }
    }
}

/* glibc passes a constructor the arguments of main. */
__attribute__((constructor)) static void start(int count, char **words) {
    const char *folder = getenv(RECORD_FOLDER_VARIABLE), *record = getenv(INSIDE_VARIABLE);
    char *program = folder && count > 0 ? realpath("/proc/self/exe", NULL) : NULL;
    if (!program) {
        return;
    }
    char *name = plain_name(program);
    const char *tool = tool_named(name);
    if (record) {
        reads_record = among(name, preprocessors) ? record : NULL;
        if (tool) {
            save_objects(record, words);
        }
    } else if (tool) {
        record_tool(folder, tool, program, count, words);
    } else if (among(name, launchers) && strstr(words[0], name) && count > 1 && words[1][0] != '-') {
        execvp(words[1], words + 1);
    }
    free(name);
    free(program);
}
