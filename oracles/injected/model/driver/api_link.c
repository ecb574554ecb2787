/* The driver API: linking. Every input is checked as it is added. One that needs no other is its own result,
 * and several go to the toolkit's nvlink. How the driver fails where nvlink does has not been measured. */
#include "../../facts/ptx_header.h"
#include "../../probe/files.h"
#include "entry.h"
#include "ptxas.h"

#include <stdio.h>
#include <stdlib.h>

/* By CUjitInputType. */
static const char *const extensions[] = {"cubin", "ptx", "fatbin", "o", "a"};

struct CUlinkState_st {
    JitOptions jit;
    ToolInput *inputs;
    size_t count;
    Assembly linked;
};

static Status link_create(CUlinkState *state, JitOptions jit) {
    if (!state) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *state = gpu_new(sizeof **state);
    (*state)->jit = jit;
    return 0;
}

static Status link_add(CUlinkState state, CUjitInputType type, Bytes input) {
    if (!state || !input.data) {
        return state ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_HANDLE;
    }
    if ((size_t)type >= sizeof extensions / sizeof *extensions) {
        return gpu_unmodelled("linking this type of input");
    }
    char *copy = gpu_copy_text(input);
    Module *module = module_new();
    Status status = type < CU_JIT_INPUT_OBJECT ? module_add(module, copy, true, &state->jit) : 0;
    module_delete(module);
    ToolInput *more = status == 0 ? reallocarray(state->inputs, state->count + 1, sizeof *more) : NULL;
    if (!more) {
        free(copy);
        return THEN(status, CUDA_ERROR_OUT_OF_MEMORY);
    }
    state->inputs = more;
    more[state->count++] =
        (ToolInput){extensions[type], type == CU_JIT_INPUT_PTX ? bytes_of(copy) : (Bytes){copy, input.size}};
    return 0;
}

static bool is_ptx(const ToolInput *input) {
    return input->extension == extensions[CU_JIT_INPUT_PTX];
}

static bool stands_alone(const ToolInput *input) {
    return input->extension != extensions[CU_JIT_INPUT_OBJECT] &&
           input->extension != extensions[CU_JIT_INPUT_LIBRARY] &&
           !strstr(input->contents.data, ".extern .func");
}

/* The device's, with the suffix that some PTX asks for. */
static void name_architecture(CUlinkState state, char *name, size_t size) {
    char suffix = 0;
    for (size_t index = 0; index < state->count; index++) {
        PtxHeader header = {0};
        if (ptx_header_read(state->inputs[index].contents, &header) && header.target.suffix) {
            suffix = header.target.suffix;
        }
    }
    snprintf(name, size, "sm_%u%.1s", gpu_device()->number, &suffix);
}

static bool assemble_inputs(CUlinkState state, const char *architecture) {
    for (ToolInput *input = state->inputs; input < state->inputs + state->count; input++) {
        if (is_ptx(input)) {
            Assembly assembly = ptxas_run(input->contents, architecture, true);
            free(assembly.log);
            if (!assembly.cubin) {
                return false;
            }
            free((char *)input->contents.data);
            *input = (ToolInput){extensions[CU_JIT_INPUT_CUBIN], {assembly.cubin, assembly.size}};
        }
    }
    return true;
}

static Status link_complete(CUlinkState state, void **image, size_t *size) {
    if (!state) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (state->count == 1 && stands_alone(state->inputs)) {
        (void)GIVE(size, state->inputs->contents.size + is_ptx(state->inputs));
        return GIVE(image, (void *)state->inputs->contents.data);
    }
    char architecture[24];
    name_architecture(state, architecture, sizeof architecture);
    assembly_free(&state->linked);
    if (assemble_inputs(state, architecture)) {
        state->linked = nvlink_run(state->inputs, state->count, architecture);
    }
    if (!state->linked.cubin || !state->linked.log || state->linked.log[0]) {
        return gpu_unmodelled("the toolkit's nvlink does not link these inputs");
    }
    (void)GIVE(size, state->linked.size);
    return GIVE(image, state->linked.cubin);
}

static Status link_destroy(CUlinkState state) {
    if (!state) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    for (size_t index = 0; index < state->count; index++) {
        free((char *)state->inputs[index].contents.data);
    }
    assembly_free(&state->linked);
    free(state->inputs);
    free(state);
    return 0;
}

ENTRY_POINT(cuLinkCreate, unsigned count, CUjit_option *options, void **values, CUlinkState *state) {
    return IN_CONTEXT(link_create(state, (JitOptions){count, options, values}));
}

ENTRY_POINT(cuLinkAddData, CUlinkState state, CUjitInputType type, void *data, size_t size, const char *name,
            unsigned count, CUjit_option *options, void **values) {
    (void)name, (void)count, (void)options, (void)values;
    return IN_CONTEXT(link_add(state, type, (Bytes){data, size}));
}

ENTRY_POINT(cuLinkAddFile, CUlinkState state, CUjitInputType type, const char *path, unsigned count,
            CUjit_option *options, void **values) {
    (void)count, (void)options, (void)values;
    size_t size = 0;
    char *input = path ? read_whole_file(path, &size) : NULL;
    CUresult result =
        IN_CONTEXT(input ? link_add(state, type, (Bytes){input, size}) : CUDA_ERROR_FILE_NOT_FOUND);
    free(input);
    return result;
}

ENTRY_POINT(cuLinkComplete, CUlinkState state, void **image, size_t *size) {
    return IN_CONTEXT(link_complete(state, image, size));
}

ENTRY_POINT(cuLinkDestroy, CUlinkState state) {
    return ANSWER(NEEDS_INIT, link_destroy(state));
}
