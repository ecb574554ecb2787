#include "oracles/experiments/one_block.h"

#include "oracles/evidence/trace.h"
#include "program/lexical.h"

enum { MANY_BLOCKS = 32 };

static bool has_large_launch(const Evidence *evidence) {
    bool has = false;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index), *grid = json_object_get(event, "grid");
        double blocks = event_is(event, "launch");
        for (size_t axis = 0; axis < json_array_size(grid); axis++) {
            blocks *= json_number_value(json_array_get(grid, axis));
        }
        has |= blocks >= MANY_BLOCKS;
    }
    return has;
}

static const Source *with_one_block(const Source *source) {
    Text text = {0};
    uint32_t copied = 0;
    for (size_t at = 0; source->kind == SOURCE_CODE && at < tokens_of(source)->count; at++) {
        Spans sizes = lexical_is(source, at, "<<<") ? lexical_items(source, at, false) : (Spans){0};
        Span grid = sizes.count > 1 ? sizes.items[0] : (Span){0};
        if (grid.start > copied && !memchr(source->text + grid.start, '\n', grid.end - grid.start)) {
            text_append(&text, source->text + copied, grid.start - copied);
            text_add(&text, "1");
            copied = grid.end;
        }
        array_free(&sizes);
    }
    if (!copied) {
        return source_retain(source);
    }
    text_append(&text, source->text + copied, source->size - copied);
    const Source *changed = source_new(source->path, source->kind, text.bytes, text.size);
    text_free(&text);
    return changed;
}

const Program *one_block_variant(const Evidence *evidence) {
    const Program *program = evidence->request.program;
    if (!has_large_launch(evidence)) {
        return NULL;
    }
    Sources sources = {0};
    array_each (source, &program->sources) {
        array_push(&sources, with_one_block(*source));
    }
    const Program *variant = program_new(sources, recipe_copy(&program->recipe));
    if (hash_equal(variant->hash, program->hash)) {
        program_release(variant);
        return NULL;
    }
    return variant;
}
