/* A launch that the model has accepted goes into the queue. */
#include "oracles/injected/model/driver/state.h"
#include "tests/emulated_gpu/driver/calls.h"
#include "tests/emulated_gpu/driver/code.h"
#include "tests/emulated_gpu/driver/queue.h"
#include "tests/emulated_gpu/driver/wrap.h"

/* The probe learns of kernels from the driver's call. */
static Status launch_in_driver(Kernel *kernel, const LaunchRequest *request) {
    const uint32_t *grid = request->geometry.grid, *block = request->geometry.block;
    unsigned shared = request->geometry.shared < UINT32_MAX ? (unsigned)request->geometry.shared : UINT32_MAX;
    CUstream stream = (CUstream)request->stream;
    if (request->attribute_count) {
        CUlaunchConfig configuration = {grid[0],
                                        grid[1],
                                        grid[2],
                                        block[0],
                                        block[1],
                                        block[2],
                                        shared,
                                        stream,
                                        (CUlaunchAttribute *)request->attributes,
                                        request->attribute_count};
        return (Status)cuLaunchKernelEx(&configuration, (CUfunction)kernel, request->arguments, NULL);
    }
    if (request->cooperative) {
        return (Status)cuLaunchCooperativeKernel((CUfunction)kernel, grid[0], grid[1], grid[2], block[0],
                                                 block[1], block[2], shared, stream, request->arguments);
    }
    return (Status)cuLaunchKernel((CUfunction)kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                  shared, stream, request->arguments, NULL);
}

static Status enqueue(Kernel *kernel, const LaunchRequest *request) {
    const DecodedModule *module = code_decode(kernel);
    if (capture_is_under_way()) {
        return gpu_unmodelled("a launch in a graph");
    }
    if (!module) {
        return gpu_unmodelled("a kernel without PTX");
    }
    if (kernel->parameter_count && !request->arguments) {
        return gpu_unmodelled("packed arguments");
    }
    LaunchShape shape = {.shared_bytes = (uint32_t)request->geometry.shared};
    memcpy(shape.grid, request->geometry.grid, sizeof shape.grid);
    memcpy(shape.block, request->geometry.block, sizeof shape.block);
    return queue_add(grid_new(module, &shape, request->arguments));
}

WRAPPER(Status, kernel_launch, Kernel *kernel, const LaunchRequest *request) {
    if (calls_current() && calls_current()->is_of_runtime) {
        return launch_in_driver(kernel, request);
    }
    return THEN(__real_kernel_launch(kernel, request), enqueue(kernel, request));
}
