#include "oracles/experiments/one_block.h"

#include "analysis/text/bodies.h"
#include "oracles/evidence/trace.h"
#include "program/lexical.h"

enum { MANY_BLOCKS = 32 };

typedef struct GridCutter {
    const Program *program;
    NamedBodies bodies;
    Strings kernels; /* whose grids are cut */
} GridCutter;

static bool has_shared_memory(const GridCutter *cutter, const char *kernel) {
    array_each (source, &cutter->program->sources) {
        for (size_t at = 0; (*source)->kind == SOURCE_CODE && at < tokens_of(*source)->count; at++) {
            if (lexical_is(*source, at, "__shared__") &&
                named_bodies_may_reach(&cutter->bodies, kernel, *source, lexical_span(*source, at, at + 1))) {
                return true;
            }
        }
    }
    return false;
}

/* Empty unless a launch opens there, with its grid on one line, and its kernel has shared memory. */
static Span grid_to_cut(GridCutter *cutter, const Source *source, size_t open) {
    Spans sizes = lexical_is(source, open, "<<<") ? lexical_items(source, open, false) : (Spans){0};
    Span grid = sizes.count > 1 ? sizes.items[0] : (Span){0};
    array_free(&sizes);
    if (span_is_empty(grid) || memchr(source->text + grid.start, '\n', grid.end - grid.start)) {
        return (Span){0};
    }
    size_t name = lexical_is(source, open - 1, ">") ? lexical_opening(source, open - 1) - 1 : open - 1;
    char *kernel = source_slice(source, lexical_span(source, name, name + 1));
    bool is_cut = strings_have(&cutter->kernels, kernel) || has_shared_memory(cutter, kernel);
    if (is_cut) {
        strings_add_new(&cutter->kernels, kernel);
    }
    free(kernel);
    return is_cut ? grid : (Span){0};
}

static const Source *with_one_block(GridCutter *cutter, const Source *source) {
    Text text = {0};
    uint32_t copied = 0;
    for (size_t at = 0; source->kind == SOURCE_CODE && at < tokens_of(source)->count; at++) {
        Span grid = grid_to_cut(cutter, source, at);
        if (grid.start > copied) {
            text_append(&text, source->text + copied, grid.start - copied);
            text_add(&text, "1");
            copied = grid.end;
        }
    }
    if (!copied) {
        return source_retain(source);
    }
    text_append(&text, source->text + copied, source->size - copied);
    const Source *changed = source_new(source->path, source->kind, text.bytes, text.size);
    text_free(&text);
    return changed;
}

/* NULL unless one of the kernels has many blocks. */
static char *first_launched(const Evidence *evidence, const Strings *kernels) {
    char *first = NULL;
    bool is_large = false;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index), *grid = json_object_get(event, "grid");
        char *kernel = event_is(event, "launch") ? event_kernel(event) : NULL;
        double blocks = kernel && strings_have(kernels, kernel);
        for (size_t axis = 0; axis < json_array_size(grid); axis++) {
            blocks *= json_number_value(json_array_get(grid, axis));
        }
        first = !first && blocks > 0 ? string_copy(kernel) : first;
        is_large |= blocks >= MANY_BLOCKS;
        free(kernel);
    }
    if (!is_large) {
        string_set(&first, NULL);
    }
    return first;
}

const Program *one_block_variant(const Evidence *evidence, char **first) {
    const Program *program = evidence->request.program;
    GridCutter cutter = {.program = program, .bodies = named_bodies_of(program)};
    Sources sources = {0};
    array_each (source, &program->sources) {
        array_push(&sources, with_one_block(&cutter, *source));
    }
    const Program *variant = program_new(sources, recipe_copy(&program->recipe));
    *first = first_launched(evidence, &cutter.kernels);
    strings_free(&cutter.kernels);
    array_free(&cutter.bodies);
    if (!*first) {
        program_release(variant);
        return NULL;
    }
    return variant;
}
