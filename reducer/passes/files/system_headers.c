/* With --deep, copies a system header and all that it includes into the Program, so that it is reduced too.
 * What nvcc includes by itself stays outside: the compiler would read it whatever the Program says. */
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "passes/kit/units.h"

static const char copies_folder[] = "system";

/* The C library's own headers lie in /usr/include itself, and are left alone; see is_c_library. */
static Strings search_folders(const Program *program, const Machine *machine) {
    Strings folders = {0};
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            if (argument->role == ARGUMENT_INCLUDE_FOLDER && argument->value[0] == '/') {
                strings_add_new(&folders, argument->value);
            }
        }
    }
    if (machine->toolkit) {
        strings_take(&folders, path_join(machine->toolkit, "include/cccl"));
        strings_take(&folders, path_join(machine->toolkit, "include"));
    }
    const char *version = machine->host_compiler ? strrchr(machine->host_compiler, ' ') : NULL;
    if (version) {
        strings_take(&folders,
                     string_format("/usr/include/c++/%.*s", (int)strcspn(version + 1, "."), version + 1));
    }
    strings_add(&folders, "/usr/local/include");
    strings_add(&folders, "/usr/include");
    return folders;
}

static bool is_c_library(const char *folder, const char *name) {
    return string_equal(folder, "/usr/include") && (!strchr(name, '/') || string_starts(name, "linux/"));
}

/* NULL if there is no such header, or if it passes on to another of its name, which a copy could not. */
static const Source *read_header(const Strings *folders, const char *name) {
    const Source *header = NULL;
    for (size_t i = 0; !header && i < folders->count && path_stays_inside(name); i++) {
        char *file = path_join(folders->items[i], name);
        if (file_is_regular(file) && !is_c_library(folders->items[i], name)) {
            header = source_read(name, SOURCE_CODE, file, NULL);
        }
        free(file);
    }
    if (header && strstr(header->text, "include_next")) {
        source_release(header);
        return NULL;
    }
    return header;
}

static void release_header(void *header) {
    if (header) {
        source_release(header);
    }
}

/* Says whether it is a header, and was or is now in `headers`, unless it is in `excluded`. */
static bool reach(const Strings *folders, const char *name, const Map *excluded, Map *headers) {
    if (!map_has(excluded, name) && !map_has(headers, name)) {
        map_put(headers, name, (void *)read_header(folders, name));
    }
    return map_get(excluded, name) || map_get(headers, name);
}

/* The header and all that it includes, by name; a name that is no header maps to NULL. */
static Map read_closure(const Strings *folders, const char *root, const Map *excluded) {
    Map headers = {0};
    reach(folders, root, excluded, &headers);
    for (size_t i = 0; i < headers.entries.count; i++) {
        const Source *header = headers.entries.items[i].value;
        for (size_t j = 0; header && j < includes_of(header)->count; j++) {
            const Include *include = &includes_of(header)->items[j];
            char *name = source_slice(header, include->name), *folder = path_folder(header->path);
            char *beside = path_join(folder, name);
            if (include->angled || !reach(folders, beside, excluded, &headers)) {
                reach(folders, name, excluded, &headers);
            }
            free(beside);
            free(folder);
            free(name);
        }
    }
    return headers;
}

static void search_copies_first(const Program *program, Proposals *out) {
    Recipe *recipe = proposals_change_recipe(out, &program->recipe);
    Argument folder = argument_new(ARGUMENT_INCLUDE_FOLDER, "-I", copies_folder, false, NULL);
    array_each (step, &recipe->steps) {
        if (step_unit(step) && !step_has(step, &folder)) {
            array_insert(&step->arguments, 0, argument_copy(&folder));
        }
    }
    argument_free(&folder);
}

static void propose_header(const Program *program, const Map *headers, Proposals *out) {
    proposals_begin(out);
    array_each (entry, &headers->entries) {
        const Source *header = entry->value;
        const char *path = arena_format(&out->arena, "%s/%s", copies_folder, entry->key);
        if (header && !program_source(program, path)) {
            proposals_create_file(out, path, SOURCE_CODE);
            proposals_write(out, header->text);
        }
    }
    if (array_last(&out->list)->edits.count > 0) {
        search_copies_first(program, out);
    } else {
        proposals_abandon(out);
    }
}

static Strings find_system_includes(const Program *program) {
    Strings names = {0};
    UnitTexts units = units_of(program);
    array_each (unit, &units) {
        Sources closure = units_closure(program, *unit);
        array_each (source, &closure) {
            array_each (include, includes_of(*source)) {
                char *name = source_slice(*source, include->name);
                if (!include->computed && !includes_resolve(program, unit->step, *source, include)) {
                    strings_add_new(&names, name);
                }
                free(name);
            }
        }
        array_free(&closure);
    }
    array_free(&units);
    return names;
}

static void propose(const PassInput *input, Proposals *out) {
    /* What was taken in before is reduced first: most of its includes will go. */
    enum { MOST_TOKENS = 20000 };
    if (!input->deep || input->program->recipe.steps.count == 0 ||
        program_size(input->program).tokens > MOST_TOKENS) {
        return;
    }
    Strings folders = search_folders(input->program, input->machine);
    Strings names = find_system_includes(input->program);
    Map implicit = read_closure(&folders, "cuda_runtime.h", &(Map){0});
    array_each (name, &names) {
        Map headers = read_closure(&folders, *name, &implicit);
        propose_header(input->program, &headers, out);
        map_free(&headers, release_header);
    }
    map_free(&implicit, release_header);
    strings_free(&names);
    strings_free(&folders);
}

const Pass pass_system_headers = {
    .name = "system-headers", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose};
