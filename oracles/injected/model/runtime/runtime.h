/* The stand-in runtime. As with the real one, each executable or library that links it statically has a copy
 * of its own, with its own registered kernels and last error; all copies share the one GPU.
 *
 * Entry points are declared here in plain types, not by the toolkit's headers, so that one source serves
 * programs built with any release; trailing parameters that change nothing here are left out.
 * Whatever is not defined gets a weak definition that reports it. */
#pragma once

#include "../gpu.h"

/* The release whose behaviour and layouts this copy has: 11040, 12000, 12010 (for 12.1 and later) or 13000.
 */
extern const int runtime_release;

/* Errors that only the runtime has. */
enum {
    ERROR_UNLOADING = 4,
    ERROR_INVALID_SYMBOL = 13,
    ERROR_INVALID_DIRECTION = 21,
    ERROR_MISSING_CONFIGURATION = 52,
};

typedef struct Dim3 {
    uint32_t x, y, z;
} Dim3;

/* Loads the stand-in driver if need be. */
const GpuServices *gpu(void);
void runtime_enter(const char *name);
/* Keeps an error as the thread's last. */
Status runtime_leave(Status status);
/* Whether any call but a registration has been made. */
bool runtime_has_started(void);
/* It shuts down before the destructors of all that was constructed before its first call. */
bool runtime_has_ended(void);
int runtime_unmodelled(const char *name);
/* As cuGetProcAddress; `result` may be NULL. */
Status find_in_driver(const char *name, void **function, int version, int *result);

#define ENTRY_RESULT Status
#define ANSWER(status) \
    (runtime_enter(__func__), runtime_leave(runtime_has_ended() ? ERROR_UNLOADING : (status)))
#define IN_STREAM(stream, status) ANSWER(THEN(gpu()->handle_check(HANDLE_STREAM, stream), status))
/* Notes an argument for the event. */
#define WITH(number, status) (gpu()->call_number(#number, (int64_t)(number)), (status))

/* registration.c; both load the module when it is first needed. `function` is a kernel's host function or its
 * handle. */
Status find_kernel(Kernel **kernel, const void *function);
Status find_variable(uint64_t *address, size_t *size, const void *variable);
