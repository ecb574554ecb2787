/* Real launches. The runtime's call gives the geometry, even if it goes no further; the driver's, which it
 * makes, gives the function, and so the kernel's limits and the sizes of its parameters. */
#include "real_launch.h"

#include "real_driver.h"
#include "shared_fill.h"

#include <stdlib.h>

/* The arguments of cudaLaunchKernel, cuLaunchKernel, and their cooperative and extended forms. */
typedef struct RuntimeLaunch {
    void *function;
    uint32_t grid[3], block[3];
    void **arguments;
    size_t shared;
    void *stream;
} RuntimeLaunch;

typedef struct RuntimeConfiguration {
    uint32_t grid[3], block[3];
    size_t shared;
    void *stream;
} RuntimeConfiguration;

typedef struct DriverLaunch {
    void *function;
    DriverConfiguration configuration;
    void **arguments, **extra; /* a cooperative launch has no `extra` */
} DriverLaunch;

typedef struct ExtendedLaunch {
    const void *configuration;
    void *function;
    void **arguments, **extra; /* nor has the runtime's */
} ExtendedLaunch;

enum {
    ATTRIBUTE_MAX_THREADS = 0,
    ATTRIBUTE_SHARED = 1,
    ATTRIBUTE_REGISTERS = 4,
    ATTRIBUTE_MAX_DYNAMIC_SHARED = 8
};
enum { MOST_PARAMETERS = 4096 };

#define LAUNCH_FROM(call, configuration)                                                                \
    ((AnyLaunch){                                                                                       \
        .function = (call)->function,                                                                   \
        .stream = (configuration)->stream,                                                              \
        .arguments = (call)->arguments,                                                                 \
        .geometry = {{(configuration)->grid[0], (configuration)->grid[1], (configuration)->grid[2]},    \
                     {(configuration)->block[0], (configuration)->block[1], (configuration)->block[2]}, \
                     (configuration)->shared}})

static void read_attributes(const Watched *call, AnyLaunch *launch) {
    const ExtendedLaunch *extended = call->arguments;
    size_t size = call->api == API_RUNTIME ? sizeof(RuntimeConfiguration) : sizeof(DriverConfiguration);
    const RealAttributes *attributes = (const void *)((const char *)extended->configuration + size);
    for (unsigned index = 0; attributes->items && index < attributes->count; index++) {
        const RealAttribute *attribute = &attributes->items[index];
        launch->cluster = attribute->kind == LAUNCH_ATTRIBUTE_CLUSTER ? attribute->value : launch->cluster;
        launch->is_cooperative |= attribute->kind == LAUNCH_ATTRIBUTE_COOPERATIVE && attribute->value[0];
    }
}

bool launch_read(const Watched *call, AnyLaunch *launch) {
    const char *found = call->arguments ? strstr(call->name, "Launch") : NULL;
    Bytes name = found ? (Bytes){found, call_name_length(found)} : bytes_of("");
    const ExtendedLaunch *extended = call->arguments;
    if (bytes_equal(name, "LaunchKernel") || bytes_equal(name, "LaunchCooperativeKernel")) {
        const RuntimeLaunch *runtime = call->arguments;
        const DriverLaunch *driver = call->arguments;
        *launch = call->api == API_RUNTIME ? LAUNCH_FROM(runtime, runtime)
                                           : LAUNCH_FROM(driver, &driver->configuration);
        launch->is_cooperative = !bytes_equal(name, "LaunchKernel");
        launch->extra = call->api == API_DRIVER && !launch->is_cooperative ? driver->extra : NULL;
    } else if (bytes_equal(name, "LaunchKernelExC") && extended->configuration) {
        *launch = LAUNCH_FROM(extended, (const RuntimeConfiguration *)extended->configuration);
        read_attributes(call, launch);
    } else if (bytes_equal(name, "LaunchKernelEx") && extended->configuration) {
        *launch = LAUNCH_FROM(extended, (const DriverConfiguration *)extended->configuration);
        launch->extra = extended->extra;
        read_attributes(call, launch);
    } else {
        return false;
    }
    return true;
}

/* The driver's launch takes a CUfunction or a CUkernel, and each has its own calls. */
static int ask_attribute(const RealDriver *driver, void *function, int attribute) {
    int value = 0;
    int device = 0;
    if (driver->function_attribute(&value, attribute, function) != 0 && driver->kernel_attribute &&
        driver->context_device(&device) == 0) {
        driver->kernel_attribute(&value, attribute, function, device);
    }
    return value;
}

/* An older driver cannot be asked, and CUPTI's name for it must do. */
static const char *ask_name(const RealDriver *driver, void *function, const char *reported) {
    if (!driver->function_name) {
        return ask_attribute(driver, function, ATTRIBUTE_MAX_THREADS) > 0 ? reported : NULL;
    }
    const char *name = NULL;
    bool known = driver->function_name(&name, function) == 0 ||
                 (driver->kernel_name && driver->kernel_name(&name, function) == 0);
    return known ? name : NULL;
}

/* Asking past the last parameter is an invalid value; any other error means that they cannot be known. */
static bool ask_sizes(int (*ask)(void *, size_t, size_t *, size_t *), void *function, uint32_t *sizes,
                      size_t *count) {
    for (*count = 0; ask && *count < MOST_PARAMETERS; ++*count) {
        size_t offset = 0;
        size_t size = 0;
        int error = ask(function, *count, &offset, &size);
        if (error != 0) {
            return error == ERROR_INVALID_VALUE;
        }
        sizes[*count] = (uint32_t)size;
    }
    return false;
}

static void record_launch(const RealDriver *driver, const AnyLaunch *launch) {
    static uint32_t sizes[MOST_PARAMETERS];
    Parameters parameters = {launch->arguments, sizes, 0};
    bool known = ask_sizes(driver->function_parameter, launch->function, sizes, &parameters.count) ||
                 ask_sizes(driver->kernel_parameter, launch->function, sizes, &parameters.count);
    call_launches(launch->function,
                  known && (launch->arguments || parameters.count == 0) ? &parameters : NULL);
}

void launch_before(const Watched *call) {
    AnyLaunch launch;
    if (!launch_read(call, &launch)) {
        return;
    }
    call_geometry(&launch.geometry);
    if (call_depth() == 1) {
        call_structure(STRUCTURE_CLUSTER, launch.cluster);
    }
    call_uses_handle(HANDLE_STREAM, (uintptr_t)launch.stream);
    const RealDriver *driver = real_driver();
    if (call->api == API_RUNTIME || !driver || !launch.function) {
        call_kernel(NULL, call->api == API_RUNTIME ? launch.function : NULL);
        return;
    }
    const char *name = ask_name(driver, launch.function, call->kernel);
    call_kernel(name, NULL);
    int byte = name ? recorder_fill() : -1;
    if (byte >= 0 && (launch.geometry.shared || ask_attribute(driver, launch.function, ATTRIBUTE_SHARED))) {
        bool is_per_thread = !launch.stream && strstr(call->name, "_ptsz");
        shared_fill_before_launch(is_per_thread ? (void *)STREAM_PER_THREAD : launch.stream,
                                  (unsigned char)byte);
    }
    /* The runtime passes on a function that it does not know, which is no kernel. */
    if (name || !driver->function_name) {
        record_launch(driver, &launch);
    }
}

void launch_failed(const Watched *call) {
    AnyLaunch launch;
    const RealDriver *driver = real_driver();
    if (call->api == API_DRIVER && driver && launch_read(call, &launch) && launch.function) {
        KernelLimits limits = {
            .max_threads = ask_attribute(driver, launch.function, ATTRIBUTE_MAX_THREADS),
            .registers = ask_attribute(driver, launch.function, ATTRIBUTE_REGISTERS),
            .static_shared = ask_attribute(driver, launch.function, ATTRIBUTE_SHARED),
            .max_dynamic_shared = ask_attribute(driver, launch.function, ATTRIBUTE_MAX_DYNAMIC_SHARED),
        };
        call_kernel_limits(&limits);
    }
}
