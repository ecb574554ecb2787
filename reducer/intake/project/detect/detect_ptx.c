/* Assembles PTX files that come with no build: for the GPU at hand, as its driver would, and for the target
 * that each names. */
#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "base/shell.h"
#include "intake/project/detect/detect.h"
#include "intake/project/steps/translate.h"

#define TARGET "^\\s*\\.target\\s[^\\n]*?\\b(sm_\\d+[a-z]?)\\b"

/* The caller frees the result, which is NULL if the file names none. */
static char *read_target(const Detection *detection, const char *path) {
    char *file = path_join(detection->workspace->copy, path);
    Text text = {0};
    Strings groups = {0};
    file_read(file, &text, NULL);
    char *target = pattern_search(TARGET, text_string(&text), &groups) ? string_copy(groups.items[1]) : NULL;
    strings_free(&groups);
    text_free(&text);
    free(file);
    return target;
}

/* A target with a letter, as sm_90a, is for no later GPU. */
static bool gpu_takes(const char *architecture, const char *target) {
    char *letter;
    long wanted = strtol(target + strlen("sm_"), &letter, 10);
    return !*letter && strtol(architecture + strlen("sm_"), NULL, 10) >= wanted;
}

/* `help` lists the architectures that ptxas knows. */
static Strings architectures_for(const char *gpu, const char *target, const char *help) {
    Strings architectures = {0};
    char *listed = string_format("'%s'", target ? target : "");
    if (gpu && (!target || gpu_takes(gpu, target))) {
        strings_add(&architectures, gpu);
    }
    if (target && (!architectures.count || (help && strstr(help, listed)))) {
        strings_add_new(&architectures, target);
    }
    free(listed);
    return architectures;
}

/* The toolkit's, by its name alone if a shell finds it so. The caller frees the result. */
static char *find_ptxas(const Machine *machine) {
    char *own = machine->toolkit ? path_join(machine->toolkit, "bin/ptxas") : NULL;
    if (!own || !file_exists(own) || translate_is_default_ptxas(own)) {
        string_set(&own, string_copy("ptxas"));
    }
    return own;
}

static void add_calls(const Detection *detection, const char *ptxas, const char *help, const char *path,
                      Strings *calls) {
    char *target = read_target(detection, path),
         *input = string_format("%s%s", *path == '-' ? "./" : "", path);
    Strings architectures = architectures_for(detection->machine->gpu.architecture, target, help);
    char *output = string_format("%.*s.cubin", (int)(strlen(input) - strlen(".ptx")), input);
    array_each (architecture, &architectures) {
        strings_take(calls, shell_format("%s -arch=%s %s -o %s", ptxas, *architecture, input, output));
    }
    strings_free(&architectures);
    free(output);
    free(input);
    free(target);
}

bool detect_ptx(const Detection *detection, DetectedBuild *build) {
    char *ptxas = find_ptxas(detection->machine), *help = process_output(ptxas, "--help", NULL);
    Strings calls = {0};
    array_each (entry, detection->entries) {
        if (entry->kind == ENTRY_FILE && string_ends(entry->path, ".ptx")) {
            add_calls(detection, ptxas, help, entry->path, &calls);
        }
    }
    bool found = calls.count > 0;
    if (found) {
        *build = (DetectedBuild){.script = strings_join(&calls, " && "), .only_assembles = true};
        build->summary =
            calls.count <= 2 ? string_copy(build->script) : string_format("%s, on each PTX file", ptxas);
    }
    strings_free(&calls);
    free(help);
    free(ptxas);
    return found;
}
