/* The driver API: graphs that are captured from one stream, of launches, copies and memsets. To launch one is
 * to skip a kernel. cudaMalloc is refused during a global capture, which then fails. Anything else during a
 * capture, and anything after a call has failed in one, is undecided. */
#include "entry.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Of the calls that add no work, those that may come during a capture. */
#define HARMLESS_CALLS                                                                               \
    "@(cu?(da)@(*LastError|GetError*|GetDevice*|DeviceGetAttribute|Func[GS]et*|Occupancy*|CtxGet*|"  \
    "StreamIsCapturing|StreamGetCaptureInfo|Stream@(Begin|End)Capture|TensorMap*|GetDriverEntry*)*|" \
    "cu@(blas|dnn|fft|rand|sparse)!(*Create*|*Destroy*|*Plan*|*[GS]et@(Matrix|Vector)*))"
#define LAUNCHING_CALLS "?(__)cu?(da)Launch*Kernel*"
#define COPYING_CALLS "cu?(da)@(Memcpy?(2D|[HD]to[HD])|Memset?(2D|D+([0-9])))Async*"

enum { FIRST_HANDLE = 0x2000000, HANDLE_STEP = 16 };

typedef struct CudaGraph {
    bool executable, writes_host;
    size_t count;
    uint64_t addresses[]; /* that its copies and memsets touch */
} CudaGraph;

static struct {
    const void *stream; /* NULL while there is no capture */
    CudaGraph *graph;
    CUstreamCaptureMode mode;
    bool spoilt, invalidated;
} capture;

static _Thread_local CUstreamCaptureMode thread_mode;
static Ledger graphs;
static uint64_t graphs_made;

static bool is_among(const char *call, const char *pattern) {
    return fnmatch(pattern, call, FNM_EXTMATCH) == 0;
}

bool capture_is_under_way(void) {
    return capture.stream != NULL;
}

Status capture_check_stream(const void *stream) {
    return capture.stream && stream != capture.stream ? gpu_unmodelled("another stream during a capture") : 0;
}

Status capture_check_allocation(void) {
    bool is_global =
        capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    return capture.stream && is_global && !capture.spoilt ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : 0;
}

Status capture_check_call(const char *call, Status status) {
    if (!capture.stream || is_among(call, "*@(LastError|GetError)*")) {
        return status;
    }
    if (strcmp(call, "cudaMalloc") == 0 && status == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) {
        capture.invalidated = capture.spoilt = true;
        return status;
    }
    bool launches = is_among(call, LAUNCHING_CALLS);
    bool is_known =
        launches || (status == 0 && (is_among(call, HARMLESS_CALLS) || is_among(call, COPYING_CALLS)));
    if (capture.spoilt || !is_known) {
        status = gpu_unmodelled(capture.spoilt ? "a capture in which a call has failed"
                                               : "this call during a capture");
    }
    capture.spoilt = status != 0;
    return status;
}

static CudaGraph *copy_with_room(const CudaGraph *graph, size_t more) {
    size_t size = sizeof *graph + graph->count * sizeof(uint64_t);
    return memcpy(gpu_new(size + more * sizeof(uint64_t)), graph, size);
}

Status capture_access(uint64_t address, bool writes) {
    Memory kind = memory_kind(address);
    if (kind == MEMORY_NONE || (kind == MEMORY_CONSTANT && writes)) {
        return gpu_unmodelled("capturing a copy of pageable or constant memory");
    }
    CudaGraph *graph = capture.graph;
    if (graph->count == 0 || graph->addresses[graph->count - 1] != address) {
        capture.graph = copy_with_room(graph, 1);
        capture.graph->addresses[capture.graph->count++] = address;
        free(graph);
    }
    capture.graph->writes_host |= writes && kind != MEMORY_DEVICE;
    if (writes) {
        memory_note_written(address);
    }
    return 0;
}

/* Takes the graph. */
static Status give_graph(void *handle, CudaGraph *graph) {
    uint64_t number = FIRST_HANDLE + HANDLE_STEP * graphs_made++;
    ledger_add(&graphs, number, 1)->owner = graph;
    if (!handle) {
        return gpu_unmodelled("there is no place for the graph");
    }
    memcpy(handle, &number, sizeof number);
    return 0;
}

static Status find_graph(CudaGraph **graph, const void *handle, bool executable) {
    const Allocation *entry = ledger_find(&graphs, (uintptr_t)handle);
    *graph = entry && !entry->freed ? entry->owner : NULL;
    return *graph && (*graph)->executable == executable
               ? 0
               : gpu_unmodelled("the graph was destroyed, or was not captured");
}

static Status begin(CUstream stream, CUstreamCaptureMode mode) {
    if (capture.stream || !stream || stream == CU_STREAM_LEGACY || mode > CU_STREAM_CAPTURE_MODE_RELAXED) {
        return gpu_unmodelled("capturing the default stream, or twice at once");
    }
    capture.stream = stream;
    capture.mode = mode;
    capture.graph = gpu_new(sizeof(CudaGraph));
    return 0;
}

static Status end(CUgraph *handle) {
    if (capture.invalidated && handle) {
        free(capture.graph);
        capture = (__typeof__(capture)){0};
        *handle = NULL;
        return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    }
    if (!capture.stream || capture.spoilt) {
        return gpu_unmodelled("ending a capture that has failed, or has not begun");
    }
    capture.stream = NULL;
    return give_graph((void *)handle, capture.graph);
}

static Status instantiate(CUgraphExec *result, CUgraph handle, unsigned long long flags) {
    CudaGraph *graph = NULL;
    Status status = flags ? gpu_unmodelled("these flags") : find_graph(&graph, handle, false);
    if (status != 0 || !graph) {
        return status;
    }
    CudaGraph *copy = copy_with_room(graph, 0);
    copy->executable = true;
    return give_graph((void *)result, copy);
}

static Status launch(CUgraphExec handle) {
    CudaGraph *graph = NULL;
    Status status = find_graph(&graph, handle, true);
    if (status != 0 || !graph) {
        return status;
    }
    for (size_t index = 0; index < graph->count; index++) {
        if (memory_kind(graph->addresses[index]) == MEMORY_NONE) {
            return gpu_unmodelled("the graph copies freed memory");
        }
    }
    memory_skip_kernel("graph");
    if (graph->writes_host) {
        call_stale(NULL);
    }
    return 0;
}

static Status destroy(const void *handle, bool executable) {
    CudaGraph *graph = NULL;
    Status status = find_graph(&graph, handle, executable);
    if (status == 0) {
        free(graph);
        ledger_release(&graphs, (uintptr_t)handle);
    }
    return status;
}

ENTRY_POINT(cuStreamBeginCapture, CUstream stream, CUstreamCaptureMode mode) {
    return IN_STREAM(stream, begin(stream, mode));
}

ENTRY_POINT(cuStreamEndCapture, CUstream stream, CUgraph *graph) {
    return IN_STREAM(stream, end(graph));
}

ENTRY_POINT(cuStreamIsCapturing, CUstream stream, CUstreamCaptureStatus *status) {
    return IN_STREAM(stream, GIVE(status, capture.stream ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                         : CU_STREAM_CAPTURE_STATUS_NONE));
}

ENTRY_POINT(cuThreadExchangeStreamCaptureMode, CUstreamCaptureMode *mode) {
    CUstreamCaptureMode before = thread_mode;
    thread_mode = mode ? *mode : thread_mode;
    return ANSWER(NEEDS_INIT, GIVE(mode, before));
}

ENTRY_POINT(cuGraphInstantiateWithFlags, CUgraphExec *result, CUgraph graph, unsigned long long flags) {
    return IN_CONTEXT(instantiate(result, graph, flags));
}

ENTRY_POINT(cuGraphLaunch, CUgraphExec graph, CUstream stream) {
    return IN_STREAM(stream, launch(graph));
}

ENTRY_POINT(cuGraphUpload, CUgraphExec handle, CUstream stream) {
    CudaGraph *graph = NULL;
    return IN_STREAM(stream, find_graph(&graph, handle, true));
}

ENTRY_POINT(cuGraphDestroy, CUgraph graph) {
    return ANSWER(NEEDS_INIT, destroy(graph, false));
}

ENTRY_POINT(cuGraphExecDestroy, CUgraphExec graph) {
    return ANSWER(NEEDS_INIT, destroy(graph, true));
}
