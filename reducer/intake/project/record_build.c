/* Sets the context for the user's build. */
#include "intake/project/record_build.h"

#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/shim/record.h"

enum { SHOWN_LINES = 20, SHOWN_LINE_BYTES = 300, SHOWN_BUILDS = 8 };

#define ERROR_LINE "error( #?[\\w-]+)? *:|Error at|fatal +:|undefined reference"

/* A cache would answer in the compiler's place. */
static const char *const settings[] = {"CCACHE_DISABLE=1", "PYTHONDONTWRITEBYTECODE=1",
                                       "GIT_OPTIONAL_LOCKS=0"};
/* What a make that started cured leaves for its own children. Without one, MAKEFLAGS is the user's. */
static const char *const outer_make[] = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL"};
static const struct {
    const char *variable, *folder;
} private_folders[] = {{RECORD_FOLDER_VARIABLE, "records"},
                       {"TMPDIR", "tmp"},
                       {"XDG_CACHE_HOME", "cache"},
                       {"CCACHE_DIR", "cache"},
                       {"CCACHE_TEMPDIR", "cache"}};

static void prepend(Strings *environment, const char *variable, const char *value) {
    const char *old = getenv(variable);
    strings_take(environment,
                 string_format("%s=%s%s%s", variable, value, old && *old ? ":" : "", old ? old : ""));
}

/* LD_PRELOAD cannot hold a path with a space, but the loader can search for the name. */
static void preload(Strings *environment, const char *shim) {
    if (strchr(shim, ' ')) {
        char *folder = path_folder(shim);
        prepend(environment, "LD_LIBRARY_PATH", folder);
        free(folder);
    }
    prepend(environment, "LD_PRELOAD", strchr(shim, ' ') ? path_name(shim) : shim);
    /* A generator built with AddressSanitizer would refuse to start behind the shim. */
    prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

static Strings build_environment(const Workspace *workspace, const Machine *machine, const char *shim) {
    Strings environment = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        strings_add(&environment, settings[i]);
    }
    for (size_t i = 0; getenv("MAKELEVEL") && i < COUNT_OF(outer_make); i++) {
        strings_add(&environment, outer_make[i]);
    }
    for (size_t i = 0; i < COUNT_OF(private_folders); i++) {
        char *folder = path_join(workspace->scratch, private_folders[i].folder);
        folder_make(folder, NULL);
        strings_take(&environment, string_format("%s=%s", private_folders[i].variable, folder));
        free(folder);
    }
    strings_take(&environment, string_format("PWD=%s", workspace->copy));
    preload(&environment, shim);
    char *found = path_find_program("nvcc");
    if (machine->nvcc && !string_equal(found, machine->nvcc)) {
        string_set(&found, path_folder(machine->nvcc));
        prepend(&environment, "PATH", found);
    }
    free(found);
    return environment;
}

static Outcome run_script(const Workspace *workspace, const char *script, const Strings *environment,
                          const Cancel *cancel) {
    Strings words = {0}, writable = {0};
    strings_add(&words, "sh");
    strings_add(&words, script);
    strings_add(&writable, workspace->scratch);
    Strings kept = project_kept_paths(workspace->project);
    array_each (alias, &workspace->aliases.entries) {
        strings_take(&kept, path_absolute(alias->key));
    }
    Outcome outcome = process_run(&(Command){.words = &words,
                                             .folder = workspace->copy,
                                             .environment = environment,
                                             .writable = &writable,
                                             .outside = OUTSIDE_ALL_TEMPORARY,
                                             .kept = &kept,
                                             .has_links = process_can_intercept(),
                                             .cancel = cancel});
    strings_free(&kept);
    strings_free(&writable);
    strings_free(&words);
    return outcome;
}

typedef struct BuildWatch {
    const CaptureOptions *options;
    char *tally;
    Cancel ended;
} BuildWatch;

static void *watch_tally(void *context) {
    enum { PAUSE_MICROSECONDS = 50000 };
    const BuildWatch *watch = context;
    for (size_t told = 0; !cancel_is_raised(&watch->ended); usleep(PAUSE_MICROSECONDS)) {
        size_t compiles = file_size(watch->tally);
        if (compiles != told) {
            watch->options->report(watch->options->context, compiles);
            told = compiles;
        }
    }
    return NULL;
}

static Outcome run_watched(const Workspace *workspace, const char *script, const Strings *environment,
                           const CaptureOptions *options) {
    BuildWatch watch = {
        .options = options,
        .tally = string_format("%s/%s/" RECORD_TALLY, workspace->scratch, private_folders[0].folder)};
    pthread_t thread;
    bool is_watched = options->report && pthread_create(&thread, NULL, watch_tally, &watch) == 0;
    Outcome outcome = run_script(workspace, script, environment, options->cancel);
    cancel_raise(&watch.ended);
    if (is_watched) {
        pthread_join(thread, NULL);
    }
    free(watch.tally);
    return outcome;
}

Outcome record_build(const Workspace *workspace, const DetectedBuild *build, const CaptureOptions *options,
                     Invocations *invocations) {
    char *shim = path_installed(RECORD_LIBRARY), *script = path_join(workspace->scratch, "build");
    Strings environment = build_environment(workspace, options->machine, shim);
    Outcome outcome = {.ending = ENDED_UNSTARTED};
    Error error = {0};
    if (!file_exists(shim)) {
        text_format(&outcome.output, "%s is missing: install cured again", shim);
    } else if (!file_write(script, build->script, strlen(build->script), &error)) {
        text_add(&outcome.output, error.message);
    } else {
        outcome = run_watched(workspace, script, &environment, options);
    }
    char *records = path_join(workspace->scratch, private_folders[0].folder);
    *invocations = invocations_read(records);
    free(records);
    error_free(&error);
    strings_free(&environment);
    free(script);
    free(shim);
    return outcome;
}

void record_forget(const Workspace *workspace) {
    char *records = path_join(workspace->scratch, private_folders[0].folder);
    folder_remove(records);
    free(records);
}

/* The last lines, or those from the first error on, where a parallel build went on long after it. */
static void add_excerpt(Text *message, const Workspace *workspace, const Text *output) {
    char *text = string_utf8(text_string(output), output->size);
    string_set(&text, string_replace(text, workspace->copy, workspace->project));
    Strings lines = strings_split(text, "\r\n");
    size_t first = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0, error_line = 0;
    while (error_line < first && !pattern_search(ERROR_LINE, lines.items[error_line], NULL)) {
        error_line++;
    }
    if (error_line < first) {
        text_format(message, "  | %.*s\n  | ...\n", SHOWN_LINE_BYTES, lines.items[error_line]);
    }
    for (size_t i = first; i < lines.count; i++) {
        text_format(message, "  | %.*s\n", SHOWN_LINE_BYTES, lines.items[i]);
    }
    strings_free(&lines);
    free(text);
}

void explain_failed_build(const Workspace *workspace, const DetectedBuild *build, const Outcome *outcome,
                          const Strings *others, Error *error) {
    if (outcome->ending == ENDED_BY_CANCEL) {
        error_set(error, "interrupted");
        return;
    }
    Text message = {0};
    text_format(&message, "the build failed: %s\n", build->summary);
    add_excerpt(&message, workspace, &outcome->output);
    if (outcome->refused) {
        text_format(&message,
                    "  cured kept it from writing %s: the build runs in a private copy of the project, and "
                    "may write only there and in /tmp\n",
                    outcome->refused);
    } else if (pattern_search("Read-only file system|Permission denied", text_string(&outcome->output),
                              NULL)) {
        text_add(&message, "  the build runs in a private copy of the project, and may write only there\n");
    }
    text_add(&message, others ? "  if the project is built another way, say how: --build='COMMAND'"
                              : "  --build runs at the root of a copy of the project");
    for (size_t i = 0; others && i < others->count && i < SHOWN_BUILDS; i++) {
        text_add(&message, "\n    --build=");
        shell_quote(&message, others->items[i]);
    }
    error_set(error, "%s", text_string(&message));
    text_free(&message);
}
