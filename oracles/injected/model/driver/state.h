/* What the parts of the modelled GPU share among themselves. */
#pragma once

#include "../../facts/devices.h"
#include "../gpu.h"

struct Kernel {
    char *name;
    Kernel *next;
    Module *module;
    int registers, static_shared, local_size;
    int bounds;             /* threads, from __launch_bounds__; 0 without */
    uint32_t required[3];   /* the only block that it takes; zeros without */
    uint32_t cluster[3];    /* from __cluster_dims__; zeros without */
    uint32_t cluster_bound; /* blocks, from __launch_bounds__; 0 without */
    bool needs_cluster, allows_large_clusters;
    int max_dynamic_shared; /* changed by the opt-in */
    int binary_version, ptx_version;
    uint32_t *parameter_sizes;
    size_t parameter_count;
};

typedef struct Variable {
    char *name;
    struct Variable *next;
    uint64_t address;
    size_t size;
} Variable;

struct Module {
    Kernel *kernels;
    Variable *variables;
    Status refusal;     /* of a library whose image cannot be loaded */
    char *refused_text; /* if that is PTX */
};

/* session.c */
const Device *gpu_device(void);
Status gpu_initialise(void);
typedef enum EntryNeed { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } EntryNeed;
Status gpu_require(EntryNeed need);
/* All contexts are the primary one. A thread has it current some number of times. */
CUcontext gpu_context(void);
unsigned *gpu_context_depth(void);
/* Zeroed. The model does not go on without memory of its own. */
void *gpu_new(size_t size);
char *gpu_copy_text(Bytes text);

/* memory.c */
/* A module's variable; `initial` may be empty. */
Status memory_define(uint64_t *address, size_t size, Memory kind, Bytes initial);
/* Either result may be NULL. */
Status memory_range(uint64_t address, void *start, size_t *size);
void memory_undefine(uint64_t address);
/* Whether it is one of the device's addresses, allocated or not. */
bool memory_is_on_device(uint64_t address);
/* A skipped kernel was given this address to write to. */
void memory_note_written(uint64_t address);
void memory_skip_kernel(const char *name);
/* The host has waited for the device, so it may now read what kernels wrote to shared pages. */
void memory_wait(void);
void memory_reset(void);

/* api_graphs.c; the checks pass while no capture is under way. */
bool capture_is_under_way(void);
Status capture_check_allocation(void);
Status capture_check_stream(const void *stream);
/* What becomes of the status with which a call ends. */
Status capture_check_call(const char *call, Status status);
/* A copy or a memset is captured, and not done. */
Status capture_access(uint64_t address, bool writes);

/* streams.c */
Status stream_create(void *stream, unsigned flags, int priority);
Status stream_priority(const void *stream, int *priority);
enum { GREATEST_PRIORITY = -5 };

/* cubin.c */
Status cubin_load(Module *module, Bytes cubin, unsigned architecture);

/* jit.c */
/* Compiles PTX as the driver would, and adds it to the module. `*log` is freed by the caller. */
Status jit_load(Module *module, Bytes ptx, bool relocatable, char **log);

/* kernels.c */
Kernel *kernel_new(Module *module, Bytes name);
void kernel_delete(Kernel *kernel);

/* library_calls.c; ends every handle of cuBLAS and the other libraries. */
void libraries_reset(void);

/* modules.c */
bool module_is_live(const Module *module);
/* Whether it is live and loaded. */
Status module_check(const Module *module);
