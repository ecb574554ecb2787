/* Renames files and outputs: file1.cu, file2.o, libfile3.so. */
#include "base/path.h"
#include "base/pattern.h"
#include "passes/present/relocate.h"

typedef struct Namer {
    Map paths, taken;
    size_t count;
    Arena *arena;
} Namer;

static void rename_path(Namer *namer, const char *path) {
    const char *name = path_name(path);
    if (pattern_search("^((lib)?file[0-9]+(\\.\\w+)?|app)$", path, NULL)) {
        return;
    }
    bool is_shared = strstr(name, ".so."),
         is_library = is_shared || pattern_search("^lib.*\\.(a|so)$", name, NULL);
    const char *renamed;
    do {
        renamed = arena_format(namer->arena, "%sfile%zu%s", is_library ? "lib" : "", ++namer->count,
                               is_shared ? ".so" : path_extension(name));
    } while (map_has(&namer->taken, renamed));
    map_put(&namer->paths, path, (void *)renamed);
}

/* A command that cured cannot read may name data and outputs, so the later rivals leave those alone. */
typedef enum NameExtent { EXTENT_ALL, EXTENT_OBJECTS, EXTENT_CODE } NameExtent;

static void propose_extent(const Program *program, NameExtent extent, Proposals *out) {
    Namer namer = {.taken = relocate_taken_paths(program), .arena = &out->arena};
    array_each (source, &program->sources) {
        if (((*source)->kind == SOURCE_CODE || extent == EXTENT_ALL) && relocate_can_move(program, *source)) {
            rename_path(&namer, (*source)->path);
        }
    }
    array_each (step, &program->recipe.steps) {
        bool is_object =
            step->kind == STEP_COMPILE || step->kind == STEP_ARCHIVE || step->kind == STEP_DEVICE_LINK;
        if (extent == EXTENT_ALL || (extent == EXTENT_OBJECTS && is_object)) {
            rename_path(&namer, step->output);
        }
    }
    relocate(program, &namer.paths, out);
    map_free(&namer.taken, NULL);
    map_free(&namer.paths, NULL);
}

static void propose(const PassInput *input, Proposals *out) {
    for (NameExtent extent = EXTENT_ALL; extent <= EXTENT_CODE; extent++) {
        propose_extent(input->program, extent, out);
    }
}

const Pass pass_anonymous_files = {.name = "anonymous-files",
                                   .style = PASS_CHOOSE,
                                   .preserves = PRESERVES_MEANING,
                                   .may_grow = true,
                                   .propose = propose};
