/* How an entry point of the stand-in driver is written. cuda.h gives each its current name, such as
 * cuMemAlloc_v2. Whatever is not defined so gets a weak definition that reports it as unmodelled. */
#pragma once

#include "state.h"

#define ENTRY_RESULT CUresult
#define ANSWER(need, status) \
    (gpu_enter(API_DRIVER, __func__), (CUresult)gpu_leave(THEN(gpu_require(need), status)))
#define IN_CONTEXT(status) ANSWER(NEEDS_CONTEXT, status)
#define IN_STREAM(stream, status) IN_CONTEXT(THEN(handle_check(HANDLE_STREAM, stream), status))
#define ON_DEVICE(device, status) ANSWER(NEEDS_INIT, THEN(gpu_check_device(device), status))
/* Notes an argument for the event. */
#define WITH(number, status) (call_number(#number, (int64_t)(number)), (status))
