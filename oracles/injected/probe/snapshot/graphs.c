#include "graphs.h"

#include "../cupti/real_driver.h"
#include "../cupti/real_launch.h"
#include "../tally.h"
#include "taking.h"

#include <stdlib.h>

enum { NODE_KERNEL, NODE_COPY, NODE_FILL, NODE_HOST, NODE_GRAPH };

static Tally copies;

static void **copy_of(void *executable) {
    return (void **)&tally_find(&copies, key_mix(0, (uintptr_t)executable))->known;
}

void graphs_note(void *executable, void *graph) {
    void **copy = copy_of(executable);
    if (*copy) {
        snapshot_driver()->destroy_graph(*copy);
    }
    if (snapshot_driver()->clone_graph(copy, graph) != 0) {
        *copy = NULL;
    }
}

void graphs_note_kernel(void *executable, void *node, const KernelNode *parameters) {
    void *copy = *copy_of(executable), *found = NULL;
    if (copy && snapshot_driver()->node_in_clone(&found, node, copy) == 0) {
        snapshot_driver()->set_kernel_node(found, parameters);
    }
}

typedef struct GraphWalk {
    const SnapshotDriver *driver;
    LaunchNumber number;
    Tally done;
} GraphWalk;

static void run_kernel(GraphWalk *walk, void *node) {
    PendingLaunch launch = {.number = {walk->number.launch, ++walk->number.node}};
    RealAttribute attributes[2] = {{.kind = LAUNCH_ATTRIBUTE_COOPERATIVE},
                                   {.kind = LAUNCH_ATTRIBUTE_CLUSTER}};
    if (walk->driver->get_kernel_node(node, &launch.node) != 0) {
        return;
    }
    walk->driver->kernel_node_attribute(node, attributes[0].kind, attributes[0].value);
    walk->driver->kernel_node_attribute(node, attributes[1].kind, attributes[1].value);
    launch.is_cooperative = attributes[0].value[0] != 0;
    memcpy(launch.cluster, attributes[1].value, sizeof launch.cluster);
    struct {
        DriverConfiguration configuration;
        RealAttributes attributes;
    } extended = {{.shared = launch.node.shared}, {attributes, launch.cluster[0] ? 2 : 1}};
    memcpy(extended.configuration.grid, launch.node.grid, sizeof launch.node.grid);
    memcpy(extended.configuration.block, launch.node.block, sizeof launch.node.block);
    taking_before(&launch);
    walk->driver->launch(&extended, launch.node.function ? launch.node.function : launch.node.kernel,
                         launch.node.arguments, launch.node.arguments ? NULL : launch.node.extra);
    taking_after(launch.number);
}

static void run_copy_or_fill(const SnapshotDriver *driver, void *node, bool is_copy) {
    uint64_t parameters[32] = {0}; /* more than either structure */
    void *graph = NULL, *added = NULL, *executable = NULL, *context = NULL;
    real_driver()->current_context(&context);
    if ((is_copy ? driver->get_copy_node : driver->get_fill_node)(node, parameters) != 0 ||
        driver->create_graph(&graph, 0) != 0) {
        return;
    }
    if ((is_copy ? driver->add_copy_node : driver->add_fill_node)(&added, graph, NULL, 0, parameters,
                                                                  context) == 0 &&
        driver->instantiate(&executable, graph, 0) == 0) {
        driver->launch_graph(executable, NULL);
        driver->synchronize();
        driver->destroy_executable(executable);
    }
    driver->destroy_graph(graph);
}

static void run_graph(GraphWalk *walk, void *graph);

static void run_alone(GraphWalk *walk, void *node) {
    struct {
        void (*function)(void *);
        void *data;
    } host = {0};
    void *child = NULL;
    int type = -1;
    walk->driver->node_type(node, &type);
    if (type == NODE_KERNEL) {
        run_kernel(walk, node);
    } else if (type == NODE_COPY || type == NODE_FILL) {
        run_copy_or_fill(walk->driver, node, type == NODE_COPY);
    } else if (type == NODE_HOST && walk->driver->get_host_node(node, &host) == 0) {
        host.function(host.data);
    } else if (type == NODE_GRAPH && walk->driver->child_graph(node, &child) == 0) {
        run_graph(walk, child);
    }
}

/* After all that it depends on. Nodes come in the order of their making, so this hardly recurses. */
static void run_node(GraphWalk *walk, void *node) {
    size_t count = 0;
    if (tally_find(&walk->done, key_mix(0, (uintptr_t)node))->times++ > 0) {
        return;
    }
    walk->driver->node_dependencies(node, NULL, NULL, &count);
    void **before = calloc(count + 1, sizeof *before);
    uint64_t *edges = calloc(count + 1, sizeof *edges);
    if (before && edges && count && walk->driver->node_dependencies(node, before, edges, &count) == 0) {
        for (size_t index = 0; index < count; index++) {
            run_node(walk, before[index]);
        }
    }
    free((void *)before);
    free(edges);
    run_alone(walk, node);
}

static void run_graph(GraphWalk *walk, void *graph) {
    size_t count = 0;
    walk->driver->graph_nodes(graph, NULL, &count);
    void **nodes = calloc(count + 1, sizeof *nodes);
    if (nodes && count && walk->driver->graph_nodes(graph, nodes, &count) == 0) {
        for (size_t index = 0; index < count; index++) {
            run_node(walk, nodes[index]);
        }
    }
    free((void *)nodes);
}

void graphs_run_by_nodes(void *executable, uint64_t launch) {
    GraphWalk walk = {snapshot_driver(), {launch, 0}, {0}};
    if (*copy_of(executable)) {
        run_graph(&walk, *copy_of(executable));
    }
    free(walk.done.slots);
}
