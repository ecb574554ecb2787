/* Removes whole files of a library: units that the link can do without, and, where a test script owns the
 * build and no recipe says what is read, the headers that no #include could mean. */
#include "base/map.h"
#include "base/path.h"
#include "passes/kit/units.h"

/* Which units are needed changes as the project's code shrinks. */
static Hash premise_of(const Program *program) {
    size_t magnitude = 0;
    for (size_t tokens = program_size(program).tokens; tokens; tokens /= 2) {
        magnitude++;
    }
    return hash_add_number((Hash){0}, magnitude);
}

static void propose_units(const Program *program, Proposals *out) {
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_LIBRARY &&
            (program->recipe.steps.count ? units_has(program, *source) : name_is_unit((*source)->path))) {
            proposals_begin(out);
            proposals_premise(out, premise_of(program));
            proposals_remove_file(out, (*source)->path);
        }
    }
}

static bool may_be_named(const Source *source, const Map *names) {
    bool named = map_has(names, source->path);
    for (const char *slash = strchr(source->path, '/'); slash && !named; slash = strchr(slash + 1, '/')) {
        named = map_has(names, slash + 1);
    }
    return named;
}

static void add_names(const Source *source, Map *names) {
    array_each (include, includes_of(source)) {
        char *name = source_slice(source, include->name);
        const char *up = strstr(name, "../"), *rest = name;
        for (; up; up = strstr(rest, "../")) {
            rest = up + strlen("../");
        }
        map_put(names, string_starts(rest, "./") ? rest + strlen("./") : rest, NULL);
        free(name);
    }
}

/* The paths of the code that the script may read. */
static Map find_reached(const Program *program) {
    Map names = {0}, reached = {0};
    for (size_t known = SIZE_MAX; known != reached.entries.count;) {
        known = reached.entries.count;
        array_each (item, &program->sources) {
            const Source *source = *item;
            if (source_is_compiled(source) && !map_has(&reached, source->path) &&
                (source->kind == SOURCE_CODE || name_is_unit(source->path) || may_be_named(source, &names))) {
                map_put(&reached, source->path, NULL);
                add_names(source, &names);
            }
        }
    }
    map_free(&names, NULL);
    return reached;
}

/* The licence goes only with the last file. */
static void propose_unreached(const Program *program, const Source *library, const Map *reached,
                              Proposals *out) {
    bool stays = false;
    array_each (source, &program->sources) {
        stays |= source_shares_library(library, *source) && map_has(reached, (*source)->path);
    }
    proposals_begin(out);
    array_each (source, &program->sources) {
        if (source_shares_library(library, *source) && !map_has(reached, (*source)->path) &&
            !(stays && (*source)->library.is_licence)) {
            proposals_remove_file(out, (*source)->path);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    Sources libraries = program_libraries(program);
    if (libraries.count && program->recipe.steps.count == 0) {
        Map reached = find_reached(program);
        array_each (library, &libraries) {
            propose_unreached(program, *library, &reached, out);
        }
        map_free(&reached, NULL);
    }
    propose_units(program, out);
    array_free(&libraries);
}

const Pass pass_library_files = {.name = "library-files", .propose = propose};
