/* Moves the files into one folder, under their base names. */
#include "base/path.h"
#include "passes/present/relocate.h"

static const char *free_name(Map *taken, const char *stem, const char *extension, Arena *arena) {
    const char *name = arena_format(arena, "%s%s", stem, extension);
    for (size_t number = 2; map_has(taken, name); number++) {
        name = arena_format(arena, "%s_%zu%s", stem, number, extension);
    }
    map_put(taken, name, NULL);
    return name;
}

/* Data may name other data, so it is left where it is if moving it does not work. */
static void propose_moving(const Program *program, bool with_data, Proposals *out) {
    Map paths = {0}, taken = relocate_taken_paths(program);
    bool moves_data = false;
    array_each (source, &program->sources) {
        const char *name = path_name((*source)->path), *extension = path_extension(name);
        bool is_data = (*source)->kind != SOURCE_CODE;
        if (name != (*source)->path && (with_data || !is_data) && relocate_can_move(program, *source)) {
            const char *stem = arena_copy(&out->arena, name, strlen(name) - strlen(extension));
            map_put(&paths, (*source)->path, (void *)free_name(&taken, stem, extension, &out->arena));
            moves_data = moves_data || is_data;
        }
    }
    if (moves_data == with_data) {
        relocate(program, &paths, out);
    }
    map_free(&taken, NULL);
    map_free(&paths, NULL);
}

static void propose(const PassInput *input, Proposals *out) {
    propose_moving(input->program, true, out);
    propose_moving(input->program, false, out);
}

const Pass pass_flat_paths = {.name = "flat-paths",
                              .style = PASS_CHOOSE,
                              .preserves = PRESERVES_MEANING,
                              .may_grow = true,
                              .propose = propose};
