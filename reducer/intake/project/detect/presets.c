#include "intake/project/detect/presets.h"

#include "base/path.h"
#include "base/pattern.h"

/* CMake refuses circles, but a build may not have asked it. */
enum { MOST_DEPTH = 32 };

static const char *const kinds[] = {"configurePresets", "buildPresets", "testPresets"};

static void add_file(json_t *presets, const char *folder, const char *name, Strings *seen) {
    char *path = path_join(folder, name), *own_folder = path_folder(path);
    json_t *file = strings_add_new(seen, path) ? json_load_file(path, 0, NULL) : NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        json_array_extend(json_object_get(presets, kinds[i]), json_object_get(file, kinds[i]));
    }
    if (json_get_integer(file, "version") > json_get_integer(presets, "version")) {
        json_object_set(presets, "version", json_object_get(file, "version"));
    }
    Strings included = json_strings_value(json_object_get(file, "include"));
    array_each (other, &included) {
        string_set(other, string_replace(*other, "${fileDir}", own_folder));
        string_set(other, string_replace(*other, "${sourceDir}", json_get_string(presets, "folder")));
        add_file(presets, own_folder, *other, seen);
    }
    strings_free(&included);
    json_decref(file);
    free(own_folder);
    free(path);
}

json_t *presets_read(const char *folder) {
    json_t *presets =
        json_pack("{s[] s[] s[] so}", kinds[0], kinds[1], kinds[2], "folder", json_text(folder));
    Strings seen = {0};
    add_file(presets, folder, PRESETS_USER_FILE, &seen);
    add_file(presets, folder, "CMakePresets.json", &seen);
    strings_free(&seen);
    return presets;
}

static const json_t *inherited(const json_t *list, const char *name, const char *member, const char *inner,
                               int depth) {
    const json_t *preset = NULL;
    for (size_t i = 0; name && depth < MOST_DEPTH && i < json_array_size(list); i++) {
        if (string_equal(json_get_string(json_array_get(list, i), "name"), name)) {
            preset = json_array_get(list, i);
        }
    }
    const json_t *value = json_object_get(preset, member), *parents = json_object_get(preset, "inherits");
    value = inner ? json_object_get(value, inner) : value;
    if (!value && json_is_string(parents)) {
        return inherited(list, json_string_value(parents), member, inner, depth + 1);
    }
    for (size_t i = 0; !value && i < json_array_size(parents); i++) {
        value = inherited(list, json_string_value(json_array_get(parents, i)), member, inner, depth + 1);
    }
    return value;
}

const json_t *presets_member(const json_t *presets, const char *kind, const char *name, const char *member,
                             const char *inner) {
    return inherited(json_object_get(presets, kind), name, member, inner, 0);
}

static const char *configure_preset_of(const json_t *presets, const char *kind, const char *name) {
    return json_string_value(presets_member(presets, kind, name, "configurePreset", NULL));
}

char *presets_used_by(const json_t *presets, const char *command) {
    Strings groups = {0};
    char *name = NULL;
    if (pattern_search("\\bcmake\\b([^;&|\\n]*)--preset[ =]+(?|'([^']*)'|\"([^\"]*)\"|([^\\s;&|)]+))",
                       command, &groups)) {
        bool builds = pattern_search("--build\\s", groups.items[1], NULL);
        name = string_copy(builds ? configure_preset_of(presets, "buildPresets", groups.items[2])
                                  : groups.items[2]);
    }
    strings_free(&groups);
    return name;
}

Strings presets_for_testing(const json_t *presets, const char *configure) {
    const json_t *list = json_object_get(presets, "testPresets");
    const char *const preferred[] = {configure, "default", NULL};
    Strings names = {0};
    for (size_t rank = 0; configure && rank < COUNT_OF(preferred); rank++) {
        for (size_t i = 0; i < json_array_size(list); i++) {
            const char *name = json_get_string(json_array_get(list, i), "name");
            if (name && (!preferred[rank] || string_equal(name, preferred[rank])) &&
                !json_get_flag(json_array_get(list, i), "hidden") &&
                string_equal(configure_preset_of(presets, "testPresets", name), configure)) {
                strings_add_new(&names, name);
            }
        }
    }
    return names;
}
