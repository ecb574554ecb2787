#include "oracles/evidence/python_frames.h"

#include "base/file.h"
#include "base/pattern.h"

#define PACKAGES "/(?:site|dist)-packages/"
#define STANDARD_LIBRARY "/lib(?:64)?/python3[\\d.]+t?(?:\\.zip)?/"

/* Names that only pass a call on, and so do not say which operation it is. */
static const char plumbing_pattern[] = "(^|\\.)(_(?!_(init|del|[gs]etitem)__$)\\w*|<\\w+>|inner|run|call|"
                                       "launch|apply|\\w*(wrap|decorat|dispatch|_call)\\w*)$";

/* The path within its package folder, or NULL. */
static char *installed_path(const char *file) {
    Strings groups = {0};
    char *path = pattern_search(".*" PACKAGES "(.+)", file, &groups) ? string_copy(groups.items[1]) : NULL;
    strings_free(&groups);
    return path;
}

/* Besides the standard library, the short programs that pip puts beside the interpreter. */
static bool is_interpreters(const char *file) {
    char *beside = pattern_replace("(/bin/)[^/.]+$", file, "$1python3");
    bool is_entry_point = !string_equal(beside, file) && file_exists(beside);
    free(beside);
    return is_entry_point || pattern_search(STANDARD_LIBRARY "|^<frozen ", file, NULL);
}

static Frames without_interpreter(const json_t *stack) {
    Frames frames = {0};
    for (size_t index = 0; index < json_array_size(stack); index++) {
        const json_t *frame = json_array_get(stack, index);
        const char *file = json_get_string(frame, "file"), *own = json_get_string(frame, "relative");
        char *installed = file ? installed_path(file) : NULL;
        if (installed || (file && !is_interpreters(file))) {
            array_push(
                &frames,
                (Frame){.function = json_get_copy(frame, "function"),
                        .file = installed ? installed : string_copy(own ? own : file),
                        .line = (uint32_t)json_get_integer(frame, "line"),
                        .module = installed ? string_slice(installed, strcspn(installed, "/.")) : NULL});
        }
    }
    return frames;
}

Frames python_frames_of(const json_t *event) {
    Frames all = without_interpreter(json_object_get(event, "python"));
    if (!frames_users_python(&all)) {
        return all;
    }
    Frames shown = {0};
    array_each (frame, &all) {
        bool names_operation =
            !shown.count && frame->function && !pattern_search(plumbing_pattern, frame->function, NULL);
        if (!frame->module || names_operation) {
            array_push(&shown, frame_copy(frame));
        }
    }
    frames_free(&all);
    return shown;
}

static bool has(const json_t *frame, const char *member, const char *pattern) {
    const char *text = json_get_string(frame, member);
    return text && pattern_search(pattern, text, NULL);
}

bool python_owns_frame(const json_t *frame) {
    return has(frame, "module", "^(lib)?python(3[\\d.]*[a-z]*)?(\\.so[\\d.]*)?$|^libffi[.-]") ||
           has(frame, "path", "/lib-dynload/");
}

/* A module that a package writes and compiles for itself lies in some cache, but has a reserved name. */
static bool is_generated(const json_t *frame) {
    return has(frame, "module", "^__\\w+\\.(cpython-[\\w-]+\\.|abi3\\.)?so$");
}

bool python_hides_frame(const json_t *frame) {
    const char *file = json_get_string(frame, "file");
    return python_owns_frame(frame) || is_generated(frame) ||
           (has(frame, "path", PACKAGES) &&
            (!file || has(frame, "file", PACKAGES) || !file_is_regular(file)));
}

bool python_installed_frame(const json_t *stack, const json_t *frame) {
    const char *path = json_get_string(frame, "path"), *interpreter = NULL;
    for (size_t index = 0; index < json_array_size(stack); index++) {
        const json_t *other = json_array_get(stack, index);
        interpreter = python_owns_frame(other) ? json_get_string(other, "path") : interpreter;
    }
    char *libraries = interpreter ? pattern_replace("^(.*)/(bin|lib|lib64)/.*", interpreter, "$1/lib") : NULL;
    bool is_installed = path && libraries && string_starts(path, libraries);
    free(libraries);
    return is_installed || python_hides_frame(frame);
}
