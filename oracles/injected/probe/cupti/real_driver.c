/* Finds functions in the driver that the program has loaded. */
#include "real_driver.h"

#include <dlfcn.h>
#include <stdbool.h>

#define FIND(member, name) (*(void **)&driver.member = dlsym(library, name))

const RealDriver *real_driver(void) {
    static RealDriver driver;
    void *library = driver.load_module ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        FIND(device_name, "cuDeviceGetName");
        FIND(device_attribute, "cuDeviceGetAttribute");
        FIND(context_device, "cuCtxGetDevice");
        FIND(function_attribute, "cuFuncGetAttribute");
        FIND(set_function_attribute, "cuFuncSetAttribute");
        FIND(is_capturing, "cuStreamIsCapturing");
        FIND(function_name, "cuFuncGetName");
        FIND(function_parameter, "cuFuncGetParamInfo");
        FIND(kernel_attribute, "cuKernelGetAttribute");
        FIND(kernel_name, "cuKernelGetName");
        FIND(kernel_parameter, "cuKernelGetParamInfo");
        FIND(fill, "cuMemsetD8Async");
        FIND(wait, "cuStreamSynchronize");
        FIND(wait_for_all, "cuCtxSynchronize");
        FIND(current_context, "cuCtxGetCurrent");
        FIND(set_context, "cuCtxSetCurrent");
        FIND(retain_context, "cuDevicePrimaryCtxRetain");
        FIND(release_context, "cuDevicePrimaryCtxRelease_v2");
        FIND(create_linker, "cuLinkCreate_v2");
        FIND(add_to_linker, "cuLinkAddData_v2");
        FIND(complete_linker, "cuLinkComplete");
        FIND(destroy_linker, "cuLinkDestroy");
        FIND(unload_module, "cuModuleUnload");
        FIND(load_module, "cuModuleLoadDataEx");
    }
    return driver.load_module ? &driver : NULL;
}
