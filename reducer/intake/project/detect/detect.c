/* A project is built by the first of these that it has: a build system, a script, setup.py,
 * compile_commands.json, source files alone, or PTX alone. */
#include "intake/project/detect/detect.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "base/shell.h"
#include "intake/project/detect/presets.h"
#include "intake/project/files/copy.h"

/* Many makefiles are not safe to run in parallel, so a failure gets a second, serial try. */
#define MAKE "{ make -j{jobs} || make; }"
#define CALLS_NVCC "^[^#\\n]*((?i:nvcc)[^\\n]* -o |(?i:ptxas)\\W[^\\n]*\\.ptx)"

static const struct {
    const char *file, *script, *summary;
} systems[] = {
    {"GNUmakefile", MAKE, "make -j{jobs}"},
    {"makefile", MAKE, "make -j{jobs}"},
    {"Makefile", MAKE, "make -j{jobs}"},
    {"build.ninja", "ninja -j{jobs}", NULL},
    {"meson.build", "meson setup build && ninja -C build -j{jobs}", NULL},
    {"configure", "./configure && " MAKE, "./configure && make -j{jobs}"},
};
static const char *const script_names[] = {"build.sh", "compile.sh", "make.sh", "scripts/build.sh", "build"};

static bool has_file(const Detection *detection, const char *name) {
    char *path = path_join(detection->workspace->copy, name);
    bool found = file_is_regular(path);
    free(path);
    return found;
}

static char *read_copied(const Detection *detection, const char *name) {
    char *path = path_join(detection->workspace->copy, name);
    Text text = {0};
    file_read(path, &text, NULL);
    free(path);
    return text_take(&text);
}

static bool set_build(const Detection *detection, const char *script, const char *summary,
                      DetectedBuild *build) {
    char *jobs = string_format("%zu", detection->jobs);
    *build = (DetectedBuild){.script = string_replace(script, "{jobs}", jobs),
                             .summary = string_replace(summary ? summary : script, "{jobs}", jobs)};
    free(jobs);
    return true;
}

/* CMake lists the presets that apply on this system. One called "default" is preferred to the first. */
static void add_preset(const Detection *detection, Text *script) {
    if (!has_file(detection, "CMakePresets.json") && !has_file(detection, "CMakeUserPresets.json")) {
        return;
    }
    char *list = process_output("cmake", "-S", detection->workspace->copy, "--list-presets", NULL);
    Strings groups = {0};
    if (list && (pattern_search("^ +\"(default)\"", list, &groups) ||
                 pattern_search("^ +\"([^\"]+)\"", list, &groups))) {
        text_add(script, " --preset ");
        shell_quote(script, groups.items[1]);
    }
    strings_free(&groups);
    free(list);
}

/* A generator with several configurations must build the one that the preset's tests run in. */
static void add_configuration(const Detection *detection, Text *script) {
    json_t *presets = presets_read(detection->workspace->copy);
    char *configure = presets_used_by(presets, text_string(script));
    Strings tests = presets_for_testing(presets, configure);
    const char *configuration = json_string_value(
        presets_member(presets, "testPresets", tests.count ? tests.items[0] : NULL, "configuration", NULL));
    if (configuration) {
        text_add(script, " --config ");
        shell_quote(script, configuration);
    }
    strings_free(&tests);
    free(configure);
    json_decref(presets);
}

static bool detect_cmake(const Detection *detection, DetectedBuild *build) {
    if (!has_file(detection, "CMakeLists.txt")) {
        return false;
    }
    const char *folder = has_file(detection, "build") ? "cmake-build" : "build";
    Text script = {0};
    text_format(&script, "cmake -S . -B %s", folder);
    add_preset(detection, &script);
    text_format(&script, " && cmake --build %s -j {jobs}", folder);
    add_configuration(detection, &script);
    set_build(detection, text_string(&script), NULL, build);
    text_free(&script);
    return true;
}

static bool detect_system(const Detection *detection, DetectedBuild *build) {
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        if (has_file(detection, systems[i].file)) {
            return set_build(detection, systems[i].script, systems[i].summary, build);
        }
    }
    return false;
}

static const char *shell_of(const char *script) {
    return pattern_search("\\A#!.*/(env +)?sh\\b", script, NULL) ? "sh" : "bash";
}

/* The script counts only if it matches `sign`. */
static bool try_script(const Detection *detection, const char *name, const char *sign, DetectedBuild *build) {
    char *text = read_copied(detection, name);
    bool found = has_file(detection, name) && pattern_search(sign, text, NULL);
    if (found) {
        Text script = {0};
        text_format(&script, "%s ", shell_of(text));
        shell_quote(&script, name);
        set_build(detection, text_string(&script), NULL, build);
        text_free(&script);
    }
    free(text);
    return found;
}

static bool detect_script(const Detection *detection, DetectedBuild *build) {
    for (size_t i = 0; i < COUNT_OF(script_names); i++) {
        if (try_script(detection, script_names[i], strchr(script_names[i], '.') ? "." : "\\A#!.*sh\\b",
                       build)) {
            return true;
        }
    }
    array_each (entry, detection->entries) {
        if (!strchr(entry->path, '/') && string_ends(entry->path, ".sh") &&
            try_script(detection, entry->path, CALLS_NVCC, build)) {
            return true;
        }
    }
    return false;
}

static bool detect_setup(const Detection *detection, DetectedBuild *build) {
    return has_file(detection, "setup.py") &&
           set_build(detection, "MAX_JOBS={jobs} python3 setup.py build_ext --inplace --force",
                     "python3 setup.py build_ext --inplace", build);
}

bool detect_build(const Detection *detection, DetectedBuild *build, Error *error) {
    static bool (*const detectors[])(const Detection *, DetectedBuild *) = {
        detect_cmake, detect_system, detect_script, detect_setup, detect_compile_commands};
    for (size_t i = 0; !detection->workspace->single_file && i < COUNT_OF(detectors); i++) {
        if (detectors[i](detection, build)) {
            return true;
        }
    }
    return detect_loose_units(detection, build) || detect_ptx(detection, build) ||
           error_set(error,
                     "found no way to build %s\n"
                     "  it has no CMakeLists.txt, Makefile, build.sh, setup.py, compile_commands.json or "
                     "source file\n"
                     "  say how it is built: --build='COMMAND'",
                     detection->workspace->project);
}

/* The command that this file offers to build CUDA code with, or NULL. */
static char *offered_build(const Detection *detection, const char *path) {
    const char *name = path_name(path);
    bool is_makefile = string_equal(name, "Makefile") || string_equal(name, "makefile");
    bool is_list = string_equal(name, "CMakeLists.txt");
    if (!is_makefile && !is_list && !string_ends(name, ".sh")) {
        return NULL;
    }
    char *text = read_copied(detection, path), *folder = path_folder(path), *command = NULL;
    if (is_makefile && pattern_search("(?i)nvcc", text, NULL)) {
        command = shell_format("make -C %s", folder);
    } else if (is_list && pattern_search("(?i)^\\s*project\\s*\\(", text, NULL) && strstr(text, "CUDA")) {
        command = shell_format("cmake -S %s -B build && cmake --build build", folder);
    } else if (!is_makefile && !is_list && pattern_search(CALLS_NVCC, text, NULL)) {
        command = shell_format("cd %s && %s %s", folder, shell_of(text), name);
    }
    free(folder);
    free(text);
    return command;
}

Strings detect_builds_in_folders(const Detection *detection) {
    Strings commands = {0};
    array_each (entry, detection->entries) {
        bool counts =
            !detection->workspace->single_file && entry->kind == ENTRY_FILE && strchr(entry->path, '/');
        char *command = counts ? offered_build(detection, entry->path) : NULL;
        if (command) {
            strings_take(&commands, command);
        }
    }
    strings_sort(&commands);
    return commands;
}

/* A command such as `cmake --build build` relies on a folder that was configured for the user's tree.
 * It is configured again for the copy, with the same settings. */
static void add_reconfiguration(const Detection *detection, const SurveyEntry *cache, const char *command,
                                Text *script) {
    char *folder = path_folder(cache->path);
    bool is_used = string_equal(folder, ".") || strstr(command, folder) || strstr(command, "--preset") ||
                   !path_stays_inside(folder);
    if (is_used && copy_text_file(detection->workspace, cache->path, NULL)) {
        char *text = read_copied(detection, cache->path),
             *file = path_join(detection->workspace->copy, cache->path);
        /* These two name where the project was when it was configured, which may be elsewhere. */
        string_set(&text, pattern_replace("^CMAKE_(HOME_DIRECTORY|CACHEFILE_DIR):.*\\n", text, ""));
        file_write(file, text, strlen(text), NULL);
        text_add(script, "cmake -S . -B ");
        shell_quote(script, folder);
        text_add(script, " || exit\n");
        free(file);
        free(text);
    }
    free(folder);
}

DetectedBuild adapt_build(const Detection *detection, const char *command) {
    Text script = {0};
    bool configures = pattern_search("\\bcmake\\s+(?!\\s|--build|--install|-E)", command, NULL);
    array_each (entry, detection->entries) {
        if (entry->kind == ENTRY_CMAKE_CACHE && !configures && has_file(detection, "CMakeLists.txt")) {
            add_reconfiguration(detection, entry, command, &script);
        }
    }
    char *redirected = workspace_redirect(detection->workspace, command);
    text_add(&script, redirected);
    free(redirected);
    return (DetectedBuild){.script = text_take(&script), .summary = string_copy(command)};
}

void build_free(DetectedBuild *build) {
    free(build->script);
    free(build->summary);
    *build = (DetectedBuild){0};
}
