/* Frees launches and the failing call from the code that computes their arguments, so that option parsing
 * and data files can go: an argument becomes 1, or else the value that the probe saw. */
#include <ctype.h>
#include <inttypes.h>

#include "base/pattern.h"
#include "passes/kit/origin_call.h"
#include "passes/pass.h"
#include "program/lexical.h"

/* The parameters that take a plain number, by their names in CUDA's headers. "_" stands for any other,
 * and "kernel" for a kernel's name. */
static const struct {
    const char *call, *parameters;
} signatures[] = {
    {"cudaMalloc", "_ size"},
    {"cudaMallocAsync", "_ size"},
    {"cudaMallocHost", "_ size"},
    {"cudaMallocManaged", "_ size flags"},
    {"cudaMallocPitch", "_ _ width height"},
    {"cudaHostAlloc", "_ size flags"},
    {"cudaHostRegister", "_ size flags"},
    {"cudaMemcpy", "_ _ count"},
    {"cudaMemcpyAsync", "_ _ count"},
    {"cudaMemcpy2D", "_ dpitch _ spitch width height"},
    {"cudaMemcpyToSymbol", "_ _ count offset"},
    {"cudaMemcpyToSymbolAsync", "_ _ count offset"},
    {"cudaMemcpyFromSymbol", "_ _ count offset"},
    {"cudaMemcpyFromSymbolAsync", "_ _ count offset"},
    {"cudaMemset", "_ value count"},
    {"cudaMemsetAsync", "_ value count"},
    {"cudaSetDevice", "device"},
    {"cudaGetDeviceProperties", "_ device"},
    {"cudaDeviceSetLimit", "_ value"},
    {"cudaFuncSetAttribute", "_ _ value"},
    {"cuDeviceGet", "_ ordinal"},
    {"cuMemAlloc", "_ bytesize"},
    {"cuMemcpyHtoD", "_ _ ByteCount"},
    {"cuMemcpyDtoH", "_ _ ByteCount"},
    {"cuFuncSetAttribute", "_ _ value"},
    {"cuModuleGetFunction", "_ _ kernel"},
    {"cuLibraryGetKernel", "_ _ kernel"},
    {"cuLaunchKernel", "_ gridDimX gridDimY gridDimZ blockDimX blockDimY blockDimZ sharedMemBytes"},
};

enum { GRID, BLOCK, SHARED_BYTES };

static bool is_literal(const Source *source, Span span) {
    char *text = source_slice(source, span);
    bool literal = pattern_search("\\A(-?\\d\\w*|dim3\\([\\d, ]+\\)|\"\\w*\")\\z", text, NULL);
    free(text);
    return literal;
}

static void propose_value(const Source *source, Span span, const char *value, Proposals *out) {
    if (value && !is_literal(source, span)) {
        proposals_begin(out);
        proposals_replace(out, source, span, value);
    }
}

static void propose_plain_launch(const Source *source, size_t open, size_t last, Proposals *out) {
    Spans items = lexical_items(source, open, false);
    for (size_t index = 0; index < items.count && index <= last; index++) {
        Span item = items.items[index];
        if (index > BLOCK) {
            proposals_begin(out);
            proposals_delete(out, source, (Span){items.items[index - 1].end, array_last(&items)->end});
        } else if (last == GRID
                       ? !lexical_is_only(source, item, "1")
                       : !isdigit((unsigned char)source->text[item.start]) || !is_literal(source, item)) {
            proposals_begin(out);
            proposals_replace(out, source, item, "1");
        }
    }
    array_free(&items);
}

static void propose_launches(const PassInput *input, size_t last, Proposals *out) {
    array_each (item, &input->program->sources) {
        const Source *source = *item;
        for (size_t index = 0; source->kind == SOURCE_CODE && index < tokens_of(source)->count; index++) {
            if (lexical_is(source, index, "<<<")) {
                propose_plain_launch(source, index, last, out);
            }
        }
    }
}

static void propose_plain(const PassInput *input, Proposals *out) {
    propose_launches(input, SIZE_MAX, out);
}

/* A run under compute-sanitizer takes as long as its grid is large, so this is worth trying early. */
static void propose_one_block(const PassInput *input, Proposals *out) {
    if (input->failure->wrapper.count) {
        propose_launches(input, GRID, out);
    }
}

static void propose_geometry(const Source *source, const Spans *items, const Launch *launch, Proposals *out) {
    const char *values[] = {
        [GRID] = origin_extent(&out->arena, launch->grid),
        [BLOCK] = origin_extent(&out->arena, launch->block),
        [SHARED_BYTES] = arena_format(&out->arena, "%" PRIu64, launch->shared_bytes),
    };
    for (size_t index = 0; launch->known && index < items->count && index < COUNT_OF(values); index++) {
        propose_value(source, items->items[index], values[index], out);
    }
}

static void propose_arguments(const Source *source, const Spans *items, const Failure *failure,
                              Proposals *out) {
    for (size_t row = 0; row < COUNT_OF(signatures); row++) {
        if (string_equal(signatures[row].call, failure->call)) {
            Strings names = strings_split(signatures[row].parameters, " ");
            for (size_t index = 0; index < names.count && index < items->count; index++) {
                bool is_name = string_equal(names.items[index], "kernel") && failure->kernel;
                propose_value(source, items->items[index],
                              is_name ? arena_format(&out->arena, "\"%s\"", failure->kernel)
                                      : origin_value(failure, names.items[index]),
                              out);
            }
            strings_free(&names);
        }
    }
}

static void propose_seen(const PassInput *input, Proposals *out) {
    size_t open = 0;
    const Source *source = origin_call(input->program, input->failure, &open);
    if (!source) {
        return;
    }
    Spans items = lexical_items(source, open, false);
    if (lexical_is(source, open, "<<<")) {
        propose_geometry(source, &items, &input->failure->launch, out);
    } else {
        propose_arguments(source, &items, input->failure, out);
    }
    array_free(&items);
}

const Pass pass_plain_launches = {.name = "plain-launches", .style = PASS_COMBINE, .propose = propose_plain};
const Pass pass_one_block = {.name = "one-block", .style = PASS_COMBINE, .propose = propose_one_block};
const Pass pass_seen_values = {
    .name = "seen-values", .style = PASS_COMBINE, .may_grow = true, .propose = propose_seen};
