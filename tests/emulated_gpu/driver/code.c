/* The model reads only cubins. So the PTX that it has last looked at is taken to be that of the next kernels.
 */
#include "tests/emulated_gpu/driver/code.h"

#include "analysis/emulation/machine/table.h"
#include "oracles/injected/facts/fatbin.h"
#include "oracles/injected/model/driver/state.h"
#include "oracles/injected/probe/cupti/callback.h"
#include "tests/emulated_gpu/api/cupti.h"
#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/driver/textures.h"
#include "tests/emulated_gpu/driver/wrap.h"

typedef struct KernelCode {
    const char *ptx;
    SnapshotLaunch launch; /* which tells the decoder where the variables are */
    DecodedModule *decoded;
} KernelCode;

static const char *latest_ptx;
static NumberTable codes;     /* by kernel */
static NumberTable relocated; /* the variables, by their records */

static void choose_ptx(void *context, const Image *image) {
    Image *best = context;
    if (image->kind == IMAGE_PTX && image->target.number >= best->target.number &&
        image_runs_on(image, gpu_device())) {
        *best = *image;
    }
}

WRAPPER(void, images_visit, Bytes file, ImageVisitor *visit, void *context) {
    Image best = {0};
    __real_images_visit(file, choose_ptx, &best);
    latest_ptx = best.kind == IMAGE_PTX ? image_unpack(&best, &(size_t){0}) : NULL;
    __real_images_visit(file, visit, context);
}

WRAPPER(Status, jit_load, Module *module, Bytes ptx, bool relocatable, char **log) {
    latest_ptx = gpu_copy_text(ptx);
    return __real_jit_load(module, ptx, relocatable, log);
}

WRAPPER(Status, cubin_load, Module *module, Bytes cubin, unsigned architecture) {
    CuptiResource resource = {0};
    __typeof__(*resource.module) loaded = {.size = cubin.size, .cubin = cubin.data};
    resource.module = &loaded;
    cupti_tell(CUPTI_DOMAIN_RESOURCE, CUPTI_MODULE_LOADED, &resource);
    return __real_cubin_load(module, cubin, architecture);
}

WRAPPER(Kernel *, kernel_new, Module *module, Bytes name) {
    Kernel *kernel = __real_kernel_new(module, name);
    KernelCode *code = memory_new(sizeof *code);
    code->ptx = latest_ptx;
    number_table_put(&codes, (uintptr_t)kernel, (uintptr_t)code);
    return kernel;
}

static bool holds_addresses(const PtxSymbol *variable) {
    for (const PtxLexeme *token = variable->declarator.first + 1; token < variable->declarator.end; token++) {
        if (token->symbol) {
            return true;
        }
    }
    return false;
}

/* A cubin lacks the variables that ptxas has folded, and has relocations in the place of addresses. */
static void complete_variable(const Module *module, PtxSymbol *symbol) {
    Bytes initial = symbol->bytes ? (Bytes){(const char *)symbol->bytes, symbol->size} : bytes_of("");
    const Variable *variable = module->variables;
    while (variable && strcmp(variable->name, symbol->name) != 0) {
        variable = variable->next;
    }
    if (!variable) {
        memory_define(&symbol->address, symbol->size, MEMORY_DEVICE, initial);
    } else if (holds_addresses(symbol) && !number_table_get(&relocated, (uintptr_t)variable)) {
        number_table_put(&relocated, (uintptr_t)variable, true);
        memcpy(device_memory_at(variable->address).bytes, initial.data, initial.size);
    }
}

static void decode(const Kernel *kernel, KernelCode *code) {
    SnapshotLaunch *launch = &code->launch;
    launch->kernel = string_copy(kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        array_push(&launch->parameters, (Text){.size = kernel->parameter_sizes[i]});
    }
    for (const Variable *variable = kernel->module->variables; variable; variable = variable->next) {
        array_push(&launch->regions,
                   (SnapshotRegion){variable->address, variable->size, NULL, variable->name});
    }
    code->decoded = decoded_module_read(code->ptx, launch, NULL);
    for (size_t i = 0; code->decoded && i < code->decoded->variables.count; i++) {
        complete_variable(kernel->module, code->decoded->variables.items[i]);
    }
}

const DecodedModule *code_decode(Kernel *kernel) {
    KernelCode *code = (KernelCode *)number_table_get(&codes, (uintptr_t)kernel);
    if (!code || !code->ptx) {
        return NULL;
    }
    if (!code->launch.kernel) {
        decode(kernel, code);
    }
    textures_give(&code->launch);
    return code->decoded;
}

size_t code_parameter_offset(Kernel *kernel, size_t index) {
    const DecodedModule *module = code_decode(kernel);
    return module ? module->kernel->parameters.items[index]->address : 0;
}
