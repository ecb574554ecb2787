#include "driver.h"

#include <dlfcn.h>
#include <stdbool.h>

#define FIND(member, name) (is_whole &= (*(void **)&driver.member = dlsym(library, name)) != NULL)

const SnapshotDriver *snapshot_driver(void) {
    static SnapshotDriver driver;
    static bool is_whole;
    void *library = driver.synchronize ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        is_whole = dlsym(library, "cuFuncGetParamInfo") != NULL;
        FIND(synchronize, "cuCtxSynchronize");
        FIND(copy, "cuMemcpy");
        FIND(address_range, "cuMemGetAddressRange_v2");
        FIND(kernel_function, "cuKernelGetFunction");
        FIND(function_module, "cuFuncGetModule");
        FIND(library_module, "cuLibraryGetModule");
        FIND(module_variable, "cuModuleGetGlobal_v2");
        FIND(load_module, "cuModuleLoadData");
        FIND(module_function, "cuModuleGetFunction");
        FIND(context_number, "cuCtxGetId");
        FIND(texture_resource, "cuTexObjectGetResourceDesc");
        FIND(texture_sampling, "cuTexObjectGetTextureDesc");
        FIND(array_shape, "cuArray3DGetDescriptor_v2");
        FIND(copy_box, "cuMemcpy3D_v2");
        FIND(create_graph, "cuGraphCreate");
        FIND(clone_graph, "cuGraphClone");
        FIND(destroy_graph, "cuGraphDestroy");
        FIND(graph_nodes, "cuGraphGetNodes");
        FIND(node_in_clone, "cuGraphNodeFindInClone");
        FIND(node_type, "cuGraphNodeGetType");
        FIND(node_dependencies, "cuGraphNodeGetDependencies_v2");
        FIND(child_graph, "cuGraphChildGraphNodeGetGraph");
        FIND(get_kernel_node, "cuGraphKernelNodeGetParams_v2");
        FIND(set_kernel_node, "cuGraphKernelNodeSetParams_v2");
        FIND(kernel_node_attribute, "cuGraphKernelNodeGetAttribute");
        FIND(get_copy_node, "cuGraphMemcpyNodeGetParams");
        FIND(get_fill_node, "cuGraphMemsetNodeGetParams");
        FIND(get_host_node, "cuGraphHostNodeGetParams");
        FIND(add_copy_node, "cuGraphAddMemcpyNode");
        FIND(add_fill_node, "cuGraphAddMemsetNode");
        FIND(instantiate, "cuGraphInstantiateWithFlags");
        FIND(launch_graph, "cuGraphLaunch");
        FIND(destroy_executable, "cuGraphExecDestroy");
        FIND(launch, "cuLaunchKernelEx");
    }
    return is_whole ? &driver : NULL;
}
