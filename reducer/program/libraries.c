#include "program/libraries.h"

#include "base/path.h"
#include "base/pattern.h"

static void add_library_folder(Strings *folders, const Recipe *recipe, const char *library) {
    char *folder = path_folder(library);
    string_set(&folder, path_relative(recipe->run_folder ? recipe->run_folder : ".", folder));
    strings_add_new(folders, folder);
    free(folder);
}

Strings program_library_folders(const Program *program) {
    Strings folders = {0};
    array_each (step, &program->recipe.steps) {
        if (step->kind == STEP_SHARED) {
            add_library_folder(&folders, &program->recipe, step->output);
        }
    }
    array_each (source, &program->sources) {
        const char *path = (*source)->path;
        if (strstr(path, ".so") && pattern_search("\\.so(\\.[0-9]+)*$", path, NULL)) {
            add_library_folder(&folders, &program->recipe, path);
        }
    }
    return folders;
}
