/* Tries to do without a library: its #include lines go, with all code that uses it. A compile with CUTLASS or
 * Eigen takes ten times as long as one without, so this comes before the small cuts. */
#include "passes/kit/dead_code.h"
#include "program/includes.h"
#include "program/lexical.h"

/* Headers that any build has. Code may get them through a library, and must then include them itself. */
static const char standard_headers[] =
    "algorithm array atomic cassert chrono climits cmath complex cstddef cstdint cstdio cstdlib cstring "
    "functional iomanip iostream limits map memory mutex numeric random set sstream stdexcept string tuple "
    "type_traits unordered_map utility vector assert.h math.h stdint.h stdio.h stdlib.h string.h";

/* `library` is one of its files, or NULL for every library. */
static bool is_of(const Source *library, const Source *header) {
    return header && header->kind == SOURCE_LIBRARY && (!library || source_shares_library(library, header));
}

static const Source *declaring_file(const Program *program, const SystemUse *use) {
    const Source *found = program_source(program, use->file);
    for (const char *slash = strchr(use->file, '/'); slash && !found; slash = strchr(slash + 1, '/')) {
        found = program_source(program, slash + 1);
    }
    return found;
}

static const char *standard_includes(const Program *program, const Source *library, Arena *arena) {
    Strings names = {0};
    array_each (source, &program->sources) {
        for (size_t i = 0; is_of(library, *source) && i < includes_of(*source)->count; i++) {
            char *name = source_slice(*source, includes_of(*source)->items[i].name);
            if (spelling_among(name, strlen(name), standard_headers)) {
                strings_add_new(&names, name);
            }
            free(name);
        }
    }
    const char *lines = "";
    array_each (name, &names) {
        lines = arena_format(arena, "%s#include <%s>\n", lines, *name);
    }
    strings_free(&names);
    return lines;
}

/* Says whether the header also brings something that is not the library's, and is still in use. */
static bool cut_uses(Cut *cut, const Source *library, const char *header) {
    const DeclGraph *graph = cut->context->graph;
    bool brings_more = false;
    array_each (use, &graph->system_uses) {
        if (!string_equal(use->provider, header)) {
            continue;
        }
        if (is_of(library, declaring_file(graph->program, use))) {
            cut_use(cut, use->source, use->span);
        } else {
            brings_more |= !cut_has_removed(cut, use->source, use->span);
        }
    }
    return brings_more;
}

static void cut_includes(Cut *cut, const Source *library, const Unit *unit, const Source *file) {
    const Program *program = cut->context->graph->program;
    array_each (include, includes_of(file)) {
        if (!cut_has_removed(cut, file, include->line) &&
            is_of(library, includes_resolve(program, unit->step, file, include))) {
            char *name = source_slice(file, include->name);
            bool brings_more = cut_uses(cut, library, name);
            cut_replace(cut, file, include->line,
                        brings_more ? standard_includes(program, library, &cut->arena) : NULL);
            free(name);
        }
    }
}

static void remove_library_units(Cut *cut, const Source *library) {
    const Program *program = cut->context->graph->program;
    array_each (step, &program->recipe.steps) {
        if (is_of(library, program_source(program, step_unit(step)))) {
            strings_add(&cut->removed_steps, step->output);
        }
    }
}

static void propose_without(const CutContext *context, const Source *library, Proposals *out) {
    Cut cut = {.context = context};
    array_each (unit, &context->graph->units) {
        array_each (file, &unit->closure) {
            if ((*file)->kind == SOURCE_CODE) {
                cut_includes(&cut, library, unit, *file);
            }
        }
    }
    if (cut.changes.count) {
        remove_library_units(&cut, library);
        Liveness *liveness = dead_code_start(&cut, false);
        liveness_close(liveness);
        dead_code_items(&cut, liveness);
        liveness_delete(liveness);
        cut_propose(&cut, out);
    } else {
        cut_free(&cut);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    Sources libraries = program_libraries(input->program);
    if (libraries.count) {
        CutContext context = cut_context_new(input, analysis_graph(input->analysis));
        if (libraries.count > 1) {
            propose_without(&context, NULL, out);
        }
        array_each (library, &libraries) {
            propose_without(&context, *library, out);
        }
        cut_context_free(&context);
    }
    array_free(&libraries);
}

const Pass pass_without_libraries = {
    .name = "without-libraries", .style = PASS_CHOOSE, .may_grow = true, .propose = propose};
