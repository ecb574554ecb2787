/* Removes each #include that provides nothing that is used, which makes every later build cheaper; or puts
 * the lighter headers that are really needed in the place of a heavy one. */
#include "analysis/gate/wrapper_files.h"
#include "analysis/graph/graph.h"
#include "base/map.h"
#include "base/path.h"
#include "passes/pass.h"
#include "program/includes.h"
#include "program/lexical.h"

/* The file that declares a thing, and the smallest header that is meant to be included for it. */
static const struct {
    const char *file, *header;
} light_headers[] = {
    {"stdio.h", "cstdio"},
    {"stdlib.h", "cstdlib"},
    {"string.h", "cstring"},
    {"mathcalls.h", "cmath"},
    {"stddef.h", "cstddef"},
    {"__stddef_size_t.h", "cstddef"},
    {"c++config.h", "cstddef"},
    {"stdint-intn.h", "cstdint"},
    {"stdint-uintn.h", "cstdint"},
    {"move.h", "utility"},
    {"stl_pair.h", "utility"},
    {"stl_vector.h", "vector"},
    {"basic_string.h", "string"},
    {"stringfwd.h", "string"},
    {"cuda_runtime.h", "cuda_runtime.h"},
    {"cuda_runtime_api.h", "cuda_runtime.h"},
    {"driver_types.h", "cuda_runtime.h"},
    {"vector_types.h", "cuda_runtime.h"},
    {"host_defines.h", "cuda_runtime.h"},
};

static const char *light_header_of(const SystemUse *use) {
    for (size_t i = 0; i < COUNT_OF(light_headers); i++) {
        if (string_equal(path_name(use->file), light_headers[i].file)) {
            return light_headers[i].header;
        }
    }
    return NULL;
}

static bool is_light(const char *header) {
    for (size_t i = 0; i < COUNT_OF(light_headers); i++) {
        if (string_equal(header, light_headers[i].header) || string_equal(header, light_headers[i].file)) {
            return true;
        }
    }
    return false;
}

static bool names(const Source *source, const Include *include, const char *header) {
    size_t size = include->name.end - include->name.start;
    return size == strlen(header) && memcmp(source->text + include->name.start, header, size) == 0;
}

/* nvcc declares exit unasked, but std::exit only with <cstdlib>. */
static void unqualify_uses(const DeclGraph *graph, const Source *source, const char *header, Proposals *out) {
    array_each (use, &graph->system_uses) {
        size_t at = lexical_index(source, use->span.start);
        if (use->source == source && !use->provider && string_equal(light_header_of(use), header) &&
            lexical_is(source, at - 1, "::") && lexical_is(source, at - 2, "std") &&
            !lexical_is(source, at - 3, "using")) {
            proposals_delete(out, source, lexical_span(source, at - 2, at));
        }
    }
}

static bool is_repeated(const Source *source, const Include *include, const char *header) {
    for (const Include *earlier = includes_of(source)->items; earlier < include; earlier++) {
        if (names(source, earlier, header)) {
            return true;
        }
    }
    return false;
}

/* The light headers are C++'s. */
static bool is_read_as_c(const DeclGraph *graph, const Source *source) {
    array_each (unit, &graph->units) {
        if (!unit->is_cuda && string_ends(unit->source->path, ".c") && unit_reads(unit, source)) {
            return true;
        }
    }
    return false;
}

/* Whether `user` may get the header through `source`, as it does not include it itself. */
static bool relies_on(const DeclGraph *graph, const Source *user, const Source *source, const char *header) {
    array_each (include, includes_of(user)) {
        if (names(user, include, header)) {
            return false;
        }
    }
    array_each (unit, &graph->units) {
        if (unit_reads(unit, user) && unit_reads(unit, source)) {
            return true;
        }
    }
    return false;
}

/* An include may be needed for more than it is seen to provide, but only while as many files are used. */
static Hash files_in_use(const DeclGraph *graph, const Source *source) {
    Map files = {0};
    array_each (use, &graph->system_uses) {
        if (use->source == source) {
            map_put(&files, use->file, NULL);
        }
    }
    Hash hash = hash_add_number((Hash){0}, files.entries.count);
    map_free(&files, NULL);
    return hash;
}

/* clang declares uint8_t and its like unasked, and nvcc does not. Only a build shows whether another header
 * brings them, so that is left until builds are cheap. */
static bool may_give_integers(const DeclGraph *graph, const Source *source, const char *header) {
    enum { MOST_TOKENS_FOR_A_TRIAL = 300 };
    if (program_size(graph->program).tokens <= MOST_TOKENS_FOR_A_TRIAL) {
        return false;
    }
    const char *named = string_equal(header, "stdint.h") ? header : "cstdint";
    array_each (use, &graph->system_uses) {
        if (!use->provider && string_starts(path_name(use->file), "stdint") &&
            ((use->source == source && string_equal(header, named)) ||
             relies_on(graph, use->source, source, named))) {
            return true;
        }
    }
    return false;
}

static void propose_doors(const Source *source, const Include *include, const Strings *doors,
                          Proposals *out) {
    char *lines = strings_join(doors, ">\n#include <");
    proposals_begin(out);
    proposals_replace(out, source, (Span){include->name.start - 1, include->name.end + 1},
                      arena_format(&out->arena, "<%s>", lines));
    free(lines);
}

static void propose_system(const DeclGraph *graph, const Source *source, const Include *include,
                           Proposals *out) {
    char *header = source_slice(source, include->name);
    bool is_needed = false, has_lighter = !is_light(header) && !is_read_as_c(graph, source);
    bool has_doors = true;
    const char *lighter = NULL;
    Strings doors = {0};
    array_each (use, &graph->system_uses) {
        if ((!is_needed || has_lighter || has_doors) &&
            (string_equal(use->provider, header) || wrapper_files_need(use, header)) &&
            (use->source == source || relies_on(graph, use->source, source, header))) {
            has_lighter &=
                light_header_of(use) && (!is_needed || string_equal(lighter, light_header_of(use)));
            lighter = light_header_of(use);
            is_needed = true;
            has_doors &= use->door != NULL;
            strings_add_new(&doors, use->door ? use->door : header);
        }
    }
    if (!is_needed && may_give_integers(graph, source, header) && (has_lighter || strstr(header, "stdint"))) {
        is_needed = true;
        has_doors = false;
        lighter = "cstdint";
    }
    if (!is_needed || is_repeated(source, include, header)) {
        proposals_begin(out);
        proposals_premise(out, files_in_use(graph, source));
        proposals_delete(out, source, include->line);
        if (!is_repeated(source, include, header)) {
            unqualify_uses(graph, source, header, out);
        }
    } else if (has_lighter && lighter) {
        proposals_begin(out);
        proposals_replace(out, source, include->name, lighter);
    } else if (has_doors) {
        propose_doors(source, include, &doors, out);
    }
    strings_free(&doors);
    free(header);
}

enum { GUARD_TOKENS = 8 }; /* #ifndef A, #define A, #endif */

/* Nothing but #pragma once or a guard. */
static bool is_hollow(const Source *header) {
    const Tokens *tokens = tokens_of(header);
    size_t defines = 0;
    array_each (token, tokens) {
        defines += token_is(header, token, "define");
        if (!token->in_directive || token->kind == TOKEN_HEADER || defines > 1) {
            return false;
        }
    }
    return tokens->count <= GUARD_TOKENS;
}

static void propose_in(const DeclGraph *graph, const Unit *unit, const Source *source, Proposals *out) {
    Step no_flags = {0};
    array_each (include, includes_of(source)) {
        if (include->computed) {
            continue;
        }
        const Source *header =
            includes_resolve(graph->program, unit->step ? unit->step : &no_flags, source, include);
        if (!header || header->kind == SOURCE_LIBRARY) {
            propose_system(graph, source, include, out);
        } else if (header->text && is_hollow(header)) {
            proposals_begin(out);
            proposals_delete(out, source, include->line);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const DeclGraph *graph = analysis_graph(input->analysis);
    array_each (source, &input->program->sources) {
        const Unit *reader = NULL;
        bool understood = true;
        array_each (unit, &graph->units) {
            if (unit_reads(unit, *source)) {
                reader = reader ? reader : unit;
                understood &= unit->understood;
            }
        }
        if (reader && understood && (*source)->kind == SOURCE_CODE) {
            propose_in(graph, reader, *source, out);
        }
    }
}

const Pass pass_unused_includes = {
    .name = "unused-includes", .style = PASS_TIDY, .prunes = true, .may_grow = true, .propose = propose};
