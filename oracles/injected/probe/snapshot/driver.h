/* The driver's functions that only a snapshot needs, declared here so that the probe builds without a
 * toolkit.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* As CUDA_KERNEL_NODE_PARAMS. */
typedef struct KernelNode {
    void *function;
    uint32_t grid[3], block[3], shared;
    void **arguments, **extra;
    void *kernel, *context;
} KernelNode;

typedef struct SnapshotDriver {
    int (*synchronize)(void);
    int (*copy)(uint64_t to, uint64_t from, size_t size);
    int (*address_range)(uint64_t *start, size_t *size, uint64_t address);
    int (*kernel_function)(void **function, void *kernel);
    int (*function_module)(void **module, void *function);
    int (*library_module)(void **module, void *library);
    int (*module_variable)(uint64_t *address, size_t *size, void *module, const char *name);
    int (*load_module)(void **module, const void *image);
    int (*module_function)(void **function, void *module, const char *name);
    int (*context_number)(void *context, unsigned long long *number);
    int (*texture_resource)(void *description, uint64_t texture);
    int (*texture_sampling)(void *description, uint64_t texture);
    int (*array_shape)(void *description, void *array);
    int (*copy_box)(const void *description);
    int (*create_graph)(void **graph, unsigned flags);
    int (*clone_graph)(void **clone, void *graph);
    int (*destroy_graph)(void *graph);
    int (*graph_nodes)(void *graph, void **nodes, size_t *count);
    int (*node_in_clone)(void **found, void *node, void *clone);
    int (*node_type)(void *node, int *type);
    int (*node_dependencies)(void *node, void **nodes, uint64_t *edges, size_t *count);
    int (*child_graph)(void *node, void **graph);
    int (*get_kernel_node)(void *node, KernelNode *parameters);
    int (*set_kernel_node)(void *node, const KernelNode *parameters);
    int (*kernel_node_attribute)(void *node, int attribute, void *value);
    int (*get_copy_node)(void *node, void *parameters);
    int (*get_fill_node)(void *node, void *parameters);
    int (*get_host_node)(void *node, void *parameters);
    int (*add_copy_node)(void **node, void *graph, void **after, size_t count, const void *parameters,
                         void *context);
    int (*add_fill_node)(void **node, void *graph, void **after, size_t count, const void *parameters,
                         void *context);
    int (*instantiate)(void **executable, void *graph, unsigned long long flags);
    int (*launch_graph)(void *executable, void *stream);
    int (*destroy_executable)(void *executable);
    int (*launch)(const void *configuration, void *function, void **arguments, void **extra);
} SnapshotDriver;

/* NULL unless the program has loaded a driver that has them all, and tells a kernel's parameters: 12.4 or
 * later. */
const SnapshotDriver *snapshot_driver(void);
