/* A hash is replaced only where it is that of a command which the user's build files hold today. */
#include "intake/project/files/ninja_logs.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/files/ninja_hash.h"

/* CMake may write one for each configuration. */
#define MANIFEST "^build(-.+)?\\.ninja$"
#define LOG_SIGNATURE "# ninja log v"
#define DEPS_SIGNATURE "# ninjadeps\n"
/* In a record's size: it lists dependencies. Any other is a padded path and a check word. */
#define LISTS_DEPENDENCIES 0x80000000U

enum { WORD = sizeof(uint32_t) };

static void list_commands(const Workspace *workspace, const char *original, const char *manifest,
                          Strings *commands) {
    /* A folder may have changed its generator, and to make these words mean something else. */
    char *generator = cmake_cache_value(original, "CMAKE_GENERATOR");
    char *ninja =
        generator && strstr(generator, "Ninja") ? cmake_cache_value(original, "CMAKE_MAKE_PROGRAM") : NULL;
    Strings words = {0}, writable = {0};
    strings_add(&words, ninja ? ninja : "ninja");
    strings_add(&words, "-f");
    strings_add(&words, manifest);
    strings_add(&words, "-t");
    strings_add(&words, "commands");
    strings_add(&writable, workspace->scratch);
    Outcome outcome = process_run(
        &(Command){.words = &words, .folder = original, .separate_errors = true, .writable = &writable});
    Strings lines = strings_split(text_string(&outcome.output), "\n");
    array_each (line, &lines) {
        strings_add(commands, *line);
    }
    strings_free(&lines);
    outcome_free(&outcome);
    strings_free(&writable);
    strings_free(&words);
    free(ninja);
    free(generator);
}

/* From the hash of each command to that of the same command in the copy, as the log writes them. */
static Map new_hashes(const Workspace *workspace, const char *original, long version) {
    Map hashes = {0};
    Strings commands = {0}, names = folder_list(original);
    array_each (name, &names) {
        if (pattern_search(MANIFEST, *name, NULL)) {
            list_commands(workspace, original, *name, &commands);
        }
    }
    strings_free(&names);
    array_each (command, &commands) {
        char *redirected = workspace_redirect(workspace, *command);
        char *old = string_format("%" PRIx64, ninja_hash(version, *command));
        if (!map_has(&hashes, old)) {
            map_put(&hashes, old, string_format("%" PRIx64, ninja_hash(version, redirected)));
        }
        free(old);
        free(redirected);
    }
    strings_free(&commands);
    return hashes;
}

static void redirect_log(const Workspace *workspace, const char *original, const char *file) {
    Text log = {0}, out = {0};
    if (file_read(file, &log, NULL) && string_starts(text_string(&log), LOG_SIGNATURE)) {
        Map hashes = new_hashes(workspace, original, strtol(log.bytes + strlen(LOG_SIGNATURE), NULL, 10));
        Strings lines = strings_split(log.bytes, "\n");
        array_each (line, &lines) {
            const char *tab = strrchr(*line, '\t'), *hash = tab ? map_get(&hashes, tab + 1) : NULL;
            text_append(&out, *line, hash ? (size_t)(tab + 1 - *line) : strlen(*line));
            text_format(&out, "%s\n", hash ? hash : "");
        }
        file_replace(file, text_string(&out), out.size, NULL);
        strings_free(&lines);
        map_free(&hashes, free);
    }
    text_free(&out);
    text_free(&log);
}

static void add_path_record(const Workspace *workspace, const char *body, size_t size, Text *out) {
    char *path = string_slice(body, size - WORD);
    string_set(&path, workspace_redirect(workspace, path));
    size_t padding = (WORD - strlen(path) % WORD) % WORD;
    uint32_t new_size = (uint32_t)(strlen(path) + padding + WORD);
    text_append(out, (const char *)&new_size, WORD);
    text_add(out, path);
    text_append(out, "\0\0\0", padding);
    text_append(out, body + size - WORD, WORD);
    free(path);
}

static void redirect_deps(const Workspace *workspace, const char *file) {
    Text deps = {0}, out = {0};
    size_t at = strlen(DEPS_SIGNATURE) + WORD;
    if (file_read(file, &deps, NULL) && deps.size >= at && string_starts(deps.bytes, DEPS_SIGNATURE)) {
        text_append(&out, deps.bytes, at);
        while (at + WORD <= deps.size) {
            uint32_t head;
            memcpy(&head, deps.bytes + at, WORD);
            size_t size = head & ~LISTS_DEPENDENCIES;
            if (size < WORD || size > deps.size - at - WORD) {
                break;
            }
            if (head & LISTS_DEPENDENCIES) {
                text_append(&out, deps.bytes + at, WORD + size);
            } else {
                add_path_record(workspace, deps.bytes + at + WORD, size, &out);
            }
            at += WORD + size;
        }
        file_replace(file, out.bytes, out.size, NULL);
    }
    text_free(&out);
    text_free(&deps);
}

void ninja_logs_redirect(const Workspace *workspace, const char *folder) {
    char *original = path_join(workspace->project, folder), *copied = path_join(workspace->copy, folder);
    char *log = path_join(copied, NINJA_LOG), *deps = path_join(copied, NINJA_DEPS);
    redirect_log(workspace, original, log);
    redirect_deps(workspace, deps);
    free(deps);
    free(log);
    free(copied);
    free(original);
}
