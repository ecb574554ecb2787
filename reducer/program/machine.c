#include "program/machine.h"

const char *gpu_kind_name(GpuKind kind) {
    static const char *const names[] = {[GPU_NONE] = "none", [GPU_REAL] = "real", [GPU_MODEL] = "model"};
    return names[kind];
}

json_t *gpu_to_json(const Gpu *gpu) {
    return json_pack("{ss so so}", "kind", gpu_kind_name(gpu->kind), "arch", json_text(gpu->architecture),
                     "name", json_text(gpu->name));
}

Strings machine_environment(const Machine *machine) {
    Strings environment = {0};
    if (machine->scratch) {
        strings_take(&environment, string_format("TMPDIR=%s", machine->scratch));
    }
    return environment;
}

Machine machine_copy(const Machine *machine) {
    Machine copy = *machine;
    char **strings[] = {&copy.gpu.architecture, &copy.gpu.name,        &copy.gpu.driver,    &copy.nvcc,
                        &copy.toolkit,          &copy.toolkit_version, &copy.host_compiler, &copy.system};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        *strings[i] = string_copy(*strings[i]);
    }
    copy.gpu.devices = strings_copy(&machine->gpu.devices);
    return copy;
}

void machine_free(Machine *machine) {
    free(machine->gpu.architecture);
    free(machine->gpu.name);
    free(machine->gpu.driver);
    strings_free(&machine->gpu.devices);
    free(machine->nvcc);
    free(machine->toolkit);
    free(machine->toolkit_version);
    free(machine->host_compiler);
    free(machine->system);
    *machine = (Machine){.scratch = machine->scratch};
}
