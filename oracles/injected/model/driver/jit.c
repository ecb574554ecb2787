/* The driver's compiler, as far as it refuses PTX. ptxas judges the syntax and the version. It disagrees with
 * the driver about targets and static shared memory, and cannot compile for every device, so those two are
 * judged from the device table. */
#include "../../facts/ptx_header.h"
#include "ptxas.h"
#include "state.h"

#include <stdio.h>
#include <stdlib.h>

#define UNKNOWN_ARCHITECTURE "is not defined for option 'gpu-name'"
#define CANNOT_WRITE "Could not open output file"
#define TOO_MUCH_SHARED "uses too much shared data"
enum { OLDEST_ALWAYS_COMPILED = 75 };

/* For the device if ptxas knows it, else for the nearest that shows the same faults. */
static Assembly assemble(Bytes ptx, Target target, bool relocatable, unsigned *architecture) {
    const Target choices[] = {{gpu_device()->number, target.suffix}, target, {OLDEST_ALWAYS_COMPILED, 0}};
    Assembly assembly = {0};
    for (size_t index = 0; index < sizeof choices / sizeof *choices; index++) {
        char name[24];
        snprintf(name, sizeof name, "sm_%u%.1s", choices[index].number, &choices[index].suffix);
        assembly_free(&assembly);
        assembly = ptxas_run(ptx, name, relocatable);
        *architecture = choices[index].number;
        if (!assembly.log || !strstr(assembly.log, UNKNOWN_ARCHITECTURE)) {
            break;
        }
    }
    return assembly;
}

static Status check_shared(const Module *module, char **log) {
    unsigned most = gpu_device()->shared_kib_per_block << 10;
    for (const Kernel *kernel = module->kernels; kernel; kernel = kernel->next) {
        if ((unsigned)kernel->static_shared > most) {
            if (asprintf(log,
                         "ptxas error   : Entry function '%s' " TOO_MUCH_SHARED " (0x%x bytes, 0x%x max)",
                         kernel->name, (unsigned)kernel->static_shared, most) < 0) {
                *log = NULL;
            }
            return CUDA_ERROR_INVALID_PTX;
        }
    }
    return 0;
}

/* The driver takes the version first, and that only ptxas can judge. */
static Status refuse_target(Bytes ptx, Target target, char **log) {
    unsigned architecture = 0;
    Bytes header = ptx;
    const char *line = memmem(ptx.data, ptx.size, "\n.target", strlen("\n.target"));
    if (line) {
        header.size = (size_t)(line + 1 - ptx.data);
        header.size += bytes_until(bytes_from(ptx, header.size), '\n').size;
    }
    Assembly assembly = assemble(header, (Target){target.number, 0}, true, &architecture);
    bool too_new = assembly.log && strstr(assembly.log, "Unsupported .version");
    const char *fault =
        target.number > gpu_device()->number
            ? "ptxas fatal   : SM version specified by .target is higher than default SM version assumed"
            : "ptxas fatal   : Program with this .target cannot be compiled to future architecture";
    *log = gpu_copy_text(bytes_of(too_new ? assembly.log : fault));
    assembly_free(&assembly);
    return too_new ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_ERROR_INVALID_PTX;
}

Status jit_load(Module *module, Bytes ptx, bool relocatable, char **log) {
    PtxHeader header;
    ptx_header_read(ptx, &header);
    if (!device_runs_ptx(gpu_device(), header.target)) {
        return refuse_target(ptx, header.target, log);
    }
    unsigned architecture = 0;
    Assembly assembly = assemble(ptx, header.target, relocatable, &architecture);
    if (!relocatable && assembly.log && strstr(assembly.log, TOO_MUCH_SHARED)) {
        /* Unlinked code is not held to ptxas's own limit. */
        assembly_free(&assembly);
        assembly = assemble(ptx, header.target, true, &architecture);
    }
    Status status = 0;
    if (assembly.cubin) {
        status = THEN(cubin_load(module, (Bytes){assembly.cubin, assembly.size}, architecture),
                      check_shared(module, log));
    } else if (!assembly.log || !assembly.log[0] || strstr(assembly.log, UNKNOWN_ARCHITECTURE) ||
               strstr(assembly.log, CANNOT_WRITE)) {
        status = gpu_unmodelled("PTX is checked by the toolkit's ptxas, which could not be run");
    } else {
        *log = gpu_copy_text(bytes_of(assembly.log));
        status = strstr(*log, "Unsupported .version") ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                                                      : CUDA_ERROR_INVALID_PTX;
    }
    assembly_free(&assembly);
    return status;
}
