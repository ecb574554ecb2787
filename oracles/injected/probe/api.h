/* CUDA's two interfaces and NVIDIA's libraries, and the errors that the recorder knows by number. */
#pragma once

/* Where the runtime and the driver both have one of these, they number it alike. */
enum {
    ERROR_INVALID_VALUE = 1,
    ERROR_INVALID_CONFIGURATION = 9,
    ERROR_INVALID_PITCH = 12,
    ERROR_INVALID_DEVICE_FUNCTION = 98,
    ERROR_INVALID_IMAGE = 200,
    ERROR_INVALID_CONTEXT = 201,
    ERROR_INVALID_PTX = 218,
    ERROR_PTX_VERSION = 222,
    ERROR_INVALID_HANDLE = 400,
    ERROR_NOT_READY = 600,
    ERROR_OUT_OF_RESOURCES = 701,
    ERROR_CONTEXT_DESTROYED = 709,
};

typedef enum Api { API_RUNTIME, API_DRIVER, API_LIBRARY } Api;

/* The handle of a thread's own default stream. */
enum { STREAM_PER_THREAD = 2 };
