/* The PTX of the kernels that the model has loaded. */
#pragma once

#include "analysis/emulation/ptx/module.h"
#include "oracles/injected/model/gpu.h"

/* NULL if it has no PTX. It lasts as long as the process. */
const DecodedModule *code_decode(Kernel *kernel);
size_t code_parameter_offset(Kernel *kernel, size_t index);
