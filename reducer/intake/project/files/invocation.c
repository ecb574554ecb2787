/* Reads the shim's records. */
#include "intake/project/files/invocation.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/shim/record.h"

static const char *const tool_names[] = {[TOOL_NVCC] = RECORD_NVCC,
                                         [TOOL_GCC] = RECORD_GCC,
                                         [TOOL_CLANG] = RECORD_CLANG,
                                         [TOOL_AR] = RECORD_AR,
                                         [TOOL_PTXAS] = RECORD_PTXAS};
/* Parts of the paths at which CMake, Autoconf and Meson try a compiler out. */
static const char *const trial_marks[] = {"/CMakeScratch/", "/CMakeTmp",     "CompilerId",
                                          "CompilerABI",    "/cmTC_",        "_CMakeLTOTest",
                                          "conftest",       "meson-private", "__cmake_determine_"};

static void read_variable(Invocation *invocation, const char *variable) {
    size_t length = strcspn(variable, "=");
    char *name = string_slice(variable, length);
    if (variable[length] && !map_has(&invocation->variables, name)) {
        map_put(&invocation->variables, name, string_copy(variable + length + 1));
    }
    free(name);
}

static void add_read(Invocation *invocation, const char *value) {
    char *path;
    long process = strtol(value, &path, 10);
    size_t index = invocation->readings.count;
    while (index && invocation->readings.items[index - 1].process != process) {
        index--;
    }
    if (!index) {
        array_push(&invocation->readings, (FileRead){.process = process});
        index = invocation->readings.count;
    }
    strings_add(&invocation->readings.items[index - 1].reads, path + (*path == ' '));
}

/* `previous` is the value of the field before. */
static void read_field(Invocation *invocation, const char *key, const char *value, const char *previous) {
    const struct {
        const char *key;
        char **one;
        Strings *many;
    } fields[] = {
        {RECORD_PROGRAM, &invocation->program, NULL},
        {RECORD_FOLDER, &invocation->folder, NULL},
        {RECORD_LINEAGE, &invocation->lineage, NULL},
        {RECORD_IDENTITY, &invocation->identity, NULL},
        {RECORD_EXISTED, NULL, &invocation->existed},
        {RECORD_OBJECT, NULL, &invocation->objects},
        {RECORD_WORD, invocation->name ? NULL : &invocation->name, &invocation->words},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (string_equal(key, fields[i].key) && fields[i].one) {
            string_set(fields[i].one, string_copy(value));
        } else if (string_equal(key, fields[i].key)) {
            strings_add(fields[i].many, value);
        }
    }
    for (Tool tool = 0; string_equal(key, RECORD_TOOL) && tool < COUNT_OF(tool_names); tool++) {
        invocation->tool = string_equal(value, tool_names[tool]) ? tool : invocation->tool;
    }
    if (string_equal(key, RECORD_FILE_TEXT) && !map_has(&invocation->files, previous)) {
        map_put(&invocation->files, previous, string_copy(value));
    } else if (string_equal(key, RECORD_VARIABLE)) {
        read_variable(invocation, value);
    } else if (string_equal(key, RECORD_READ)) {
        add_read(invocation, value);
    }
    invocation->succeeded |= string_equal(key, RECORD_SUCCEEDED);
}

static Invocation read_record(const char *file) {
    Invocation invocation = {0};
    Text text = {0};
    file_read(file, &text, NULL);
    const char *key = text_string(&text), *end = key + text.size, *previous = "";
    while (key < end && key + strlen(key) < end) {
        const char *value = key + strlen(key) + 1;
        read_field(&invocation, key, value, previous);
        previous = value;
        key = value + strlen(value) + 1;
    }
    text_free(&text);
    return invocation;
}

/* People write to /dev/null too, when all they want is to see a compile fail. */
static bool is_trial(const Invocation *invocation) {
    char *words = strings_join(&invocation->words, " ");
    bool found = pattern_search(invocation->succeeded ? "/dev/null" : "(?<!-o |-o|=)/dev/null", words, NULL);
    for (size_t i = 0; i < COUNT_OF(trial_marks); i++) {
        found |= strstr(words, trial_marks[i]) || strstr(invocation->folder, trial_marks[i]);
    }
    free(words);
    return found;
}

Invocations invocations_read(const char *folder) {
    Invocations invocations = {0};
    Strings names = folder_list(folder);
    array_each (name, &names) {
        if (!string_ends(*name, RECORD_EXTENSION)) {
            continue;
        }
        char *file = path_join(folder, *name);
        Invocation invocation = read_record(file);
        if (invocation.program && invocation.folder && invocation.lineage && invocation.name &&
            !is_trial(&invocation)) {
            array_push(&invocations, invocation);
        } else {
            invocation_free(&invocation);
        }
        free(file);
    }
    strings_free(&names);
    return invocations;
}

void invocation_free(Invocation *invocation) {
    free(invocation->program);
    free(invocation->folder);
    free(invocation->lineage);
    free(invocation->identity);
    free(invocation->name);
    strings_free(&invocation->words);
    map_free(&invocation->variables, free);
    map_free(&invocation->files, free);
    strings_free(&invocation->existed);
    array_each (reading, &invocation->readings) {
        strings_free(&reading->reads);
    }
    array_free(&invocation->readings);
    strings_free(&invocation->objects);
}

void invocations_free(Invocations *invocations) {
    array_each (invocation, invocations) {
        invocation_free(invocation);
    }
    array_free(invocations);
}
