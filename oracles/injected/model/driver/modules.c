/* Image selection: of a fat binary, the newest cubin that the device runs, else the newest PTX that it can
 * compile. */
#include "../../facts/elf_file.h"
#include "../../facts/fatbin.h"
#include "../../probe/files.h"
#include "state.h"

#include <stdio.h>
#include <stdlib.h>

/* What nvcc puts around a fat binary in a host object. */
#define WRAPPER_MAGIC "\xb1\x43\x62\x46"
#define RULED_OUT \
    "a variable that forces or disables the JIT rules out all the code that the device could run"

static Ledger modules;

typedef struct ImageChoice {
    bool found;
    bool passed_cubin, passed_ptx; /* which the environment rules out */
    Image image;
} ImageChoice;

static bool is_switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) != 0;
}

static bool is_ruled_out(ImageKind kind) {
    return kind == IMAGE_CUBIN ? is_switched_on("CUDA_FORCE_PTX_JIT") || is_switched_on("CUDA_FORCE_JIT")
                               : is_switched_on("CUDA_DISABLE_PTX_JIT") || is_switched_on("CUDA_DISABLE_JIT");
}

static void consider(void *context, const Image *image) {
    ImageChoice *choice = context;
    const Image *best = &choice->image;
    bool better = !choice->found || (image->kind == best->kind ? image->target.number > best->target.number
                                                               : image->kind == IMAGE_CUBIN);
    if (!better || !image_runs_on(image, gpu_device())) {
        return;
    }
    if (is_ruled_out(image->kind)) {
        *(image->kind == IMAGE_CUBIN ? &choice->passed_cubin : &choice->passed_ptx) = true;
    } else {
        choice->found = true;
        choice->image = *image;
    }
}

/* What ruled-out images come to was measured only for a linked fat binary, under one variable. */
static Status refuse(const ImageChoice *choice, Bytes binary, bool relocatable) {
    bool measured = fatbin_size(binary) && !relocatable && choice->passed_cubin != choice->passed_ptx;
    if ((choice->passed_cubin || choice->passed_ptx) && !measured) {
        return gpu_unmodelled(RULED_OUT);
    }
    return choice->passed_ptx ? CUDA_ERROR_JIT_COMPILATION_DISABLED : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static Status add_binary(Module *module, Bytes binary, bool relocatable, char **log) {
    ImageChoice choice = {0};
    images_visit(binary, consider, &choice);
    if (!choice.found) {
        return refuse(&choice, binary, relocatable);
    }
    size_t size = 0;
    char *contents = image_unpack(&choice.image, &size);
    Status status = !contents ? gpu_unmodelled("an image that could not be unpacked")
                    : choice.image.kind == IMAGE_PTX
                        ? jit_load(module, bytes_of(contents), relocatable, log)
                        : cubin_load(module, (Bytes){contents, size}, choice.image.target.number);
    free(contents);
    return status;
}

/* The caller gives no size, so nothing is read past the first byte that differs. */
static Status add_image(Module *module, const char *image, bool relocatable, char **log) {
    if (strncmp(image, WRAPPER_MAGIC, 4) == 0) {
        memcpy((void *)&image, image + 8, sizeof image);
    }
    if (strncmp(image, "\x50\xed\x55\xba", 4) == 0) {
        return add_binary(module, (Bytes){image, fatbin_size((Bytes){image, 16})}, relocatable, log);
    }
    if (strncmp(image, "\177ELF", 4) == 0) {
        Bytes cubin = {image, elf_file_size((Bytes){image, ELF_HEADER_SIZE})};
        return elf_file_is_cubin(cubin) ? add_binary(module, cubin, relocatable, log)
                                        : CUDA_ERROR_INVALID_IMAGE;
    }
    call_payload(bytes_of(image));
    if (!strstr(image, ".version")) {
        *log = gpu_copy_text(bytes_of("error   : Binary format for key='0', ident='' is not recognized"));
        return CUDA_ERROR_INVALID_IMAGE;
    }
    return is_ruled_out(IMAGE_PTX) ? gpu_unmodelled(RULED_OUT)
                                   : jit_load(module, bytes_of(image), relocatable, log);
}

static void **option_value(const JitOptions *jit, CUjit_option option) {
    for (unsigned index = 0; jit && jit->options && jit->values && index < jit->count; index++) {
        if (jit->options[index] == option) {
            return &jit->values[index];
        }
    }
    return NULL;
}

static void give_log(const JitOptions *jit, CUjit_option buffer_option, CUjit_option size_option,
                     const char *log) {
    void **buffer = option_value(jit, buffer_option);
    void **size = option_value(jit, size_option);
    if (buffer && *buffer && size && (unsigned)(uintptr_t)*size > 0) {
        snprintf(*buffer, (unsigned)(uintptr_t)*size, "%s", log);
        *size = (void *)strlen(*buffer);
    }
}

Module *module_new(void) {
    Module *module = gpu_new(sizeof *module);
    ledger_add(&modules, (uintptr_t)module, 1);
    return module;
}

bool module_is_live(const Module *module) {
    const Allocation *entry = ledger_find(&modules, (uintptr_t)module);
    return entry && !entry->freed;
}

Status module_add(Module *module, const void *image, bool relocatable, const JitOptions *jit) {
    char *log = NULL;
    Status status = image ? add_image(module, image, relocatable, &log) : CUDA_ERROR_INVALID_VALUE;
    call_log(log ? log : "");
    give_log(jit, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log ? log : "");
    give_log(jit, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    free(log);
    return status;
}

void module_delete(Module *module) {
    for (Kernel *kernel = module->kernels, *next = NULL; kernel; kernel = next) {
        next = kernel->next;
        kernel_delete(kernel);
    }
    for (Variable *variable = module->variables, *next = NULL; variable; variable = next) {
        next = variable->next;
        memory_undefine(variable->address);
        free(variable->name);
        free(variable);
    }
    ledger_release(&modules, (uintptr_t)module);
    free(module->refused_text);
    free(module);
}

/* A library's image is refused only when something in it is asked for. */
Status module_load(void *result, const void *image, const JitOptions *jit, Loading loading) {
    Module *module = module_new();
    Status status = result ? module_add(module, image, false, jit) : CUDA_ERROR_INVALID_VALUE;
    bool bad_ptx = status == CUDA_ERROR_INVALID_PTX || status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (loading == LAZILY && (bad_ptx || status == CUDA_ERROR_NO_BINARY_FOR_GPU)) {
        module->refusal = status;
        module->refused_text = strstr(image, ".version") ? gpu_copy_text(bytes_of(image)) : NULL;
        status = 0;
    }
    if (status == 0) {
        memcpy(result, (void *)&module, sizeof(Module *));
    } else {
        module_delete(module);
    }
    return status;
}

Status module_load_file(void *result, const char *path, const JitOptions *jit, Loading loading) {
    size_t size = 0;
    char *image = path ? read_whole_file(path, &size) : NULL;
    Status status = image  ? module_load(result, image, jit, loading)
                    : path ? CUDA_ERROR_FILE_NOT_FOUND
                           : CUDA_ERROR_INVALID_VALUE;
    free(image);
    return status;
}

Status module_unload(Module *module) {
    if (!module_is_live(module)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    module_delete(module);
    return 0;
}

Status module_check(const Module *module) {
    if (!module_is_live(module)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (module->refused_text) {
        /* Loading it again gives this call the text and the log. */
        Module *scratch = module_new();
        module_add(scratch, module->refused_text, false, NULL);
        module_delete(scratch);
    }
    return module->refusal;
}

static Status check_lookup(const Module *module, const char *name) {
    return name ? module_check(module) : CUDA_ERROR_INVALID_VALUE;
}

Status module_kernel(Kernel **kernel, Module *module, const char *name) {
    call_kernel(name, NULL);
    Status status = check_lookup(module, name);
    for (Kernel *found = status == 0 ? module->kernels : NULL; found; found = found->next) {
        if (strcmp(found->name, name) == 0) {
            return GIVE(kernel, found);
        }
    }
    return THEN(status, kernel ? CUDA_ERROR_NOT_FOUND : gpu_unmodelled(TWO_FAULTS));
}

Status module_count_kernels(unsigned *count, Module *module) {
    Status status = module_check(module);
    unsigned found = 0;
    for (const Kernel *kernel = status == 0 ? module->kernels : NULL; kernel; kernel = kernel->next) {
        found++;
    }
    return THEN(status, GIVE(count, found));
}

Status module_variable(void *address, size_t *size, Module *module, const char *name) {
    Status status = check_lookup(module, name);
    for (const Variable *found = status == 0 ? module->variables : NULL; found; found = found->next) {
        if (strcmp(found->name, name) == 0) {
            if (address) {
                memcpy(address, &found->address, sizeof found->address);
            }
            (void)GIVE(size, found->size);
            return 0;
        }
    }
    return THEN(status, CUDA_ERROR_NOT_FOUND);
}
