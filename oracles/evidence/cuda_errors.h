/* CUDA's errors in all their spellings. The runtime and the driver give one error the same number.
 * The statuses of cuBLAS and the other libraries count among them, as probe/libraries/catalog.h numbers them.
 */
#pragma once

#include "program/failure.h"

/* One name, and the message, may be NULL. A library's status has its name in `runtime`. */
typedef struct CudaError {
    int code;
    bool sticky; /* every later call returns it too */
    const char *runtime, *driver, *message;
} CudaError;

/* The numbers that the oracles treat specially. They are part of CUDA's ABI. */
enum {
    CODE_INVALID_VALUE = 1,
    CODE_OUT_OF_MEMORY = 2,
    CODE_NOT_INITIALIZED = 3,
    CODE_UNLOADING = 4,
    CODE_INVALID_CONFIGURATION = 9,
    CODE_INVALID_PITCH = 12,
    CODE_INVALID_SYMBOL = 13,
    CODE_INVALID_DEVICE_FUNCTION = 98,
    CODE_INVALID_DEVICE = 101,
    CODE_INVALID_IMAGE = 200,
    CODE_INVALID_CONTEXT = 201,
    CODE_ALREADY_MAPPED = 208,
    CODE_NO_KERNEL_IMAGE = 209,
    CODE_INVALID_PTX = 218,
    CODE_UNSUPPORTED_PTX_VERSION = 222,
    CODE_FILE_NOT_FOUND = 301,
    CODE_INVALID_HANDLE = 400,
    CODE_SYMBOL_NOT_FOUND = 500,
    CODE_OUT_OF_RESOURCES = 701,
    CODE_PEER_ALREADY_ENABLED = 704,
    CODE_CONTEXT_DESTROYED = 709,
    CODE_ASSERT = 710,
    CODE_ALREADY_REGISTERED = 712,
    CODE_MISALIGNED_ADDRESS = 716,
    CODE_NOT_SUPPORTED = 801,
    CODE_CAPTURE_UNSUPPORTED = 900,
    CODE_CAPTURE_INVALIDATED = 901,
    CODE_CAPTURE_WRONG_THREAD = 908,
};

/* A look-up by name fails although the sources define that kernel. */
#define REASON_OTHER_NAME "kernel under another name"

typedef enum ErrorClass {
    ERROR_OF_CALL,    /* the call that returns it caused it */
    ERROR_OF_CODE,    /* the same, and it depends only on how the code was built and registered */
    ERROR_OF_KERNEL,  /* a kernel faulted; every later call returns it too */
    ERROR_OF_MACHINE, /* no driver, no device, a broken device */
    ERROR_STATUS,     /* an answer, not a failure */
} ErrorClass;

bool code_is_of_library(int code);
bool code_concerns_capture(int code);
ErrorClass cuda_error_class(int code);
/* The Traits of the error with this name; none for a name that is not CUDA's. */
unsigned cuda_error_traits(const char *name);
/* By either name with or without its prefix, in any case and with any separators; by number; or by message.
 * NULL if there is none. */
const CudaError *cuda_error_find(const char *spelling);
/* The number of the error with this name; 0 if there is none. */
int cuda_error_code(const char *name);
/* Whether two `error`s of a Failure are one, in the runtime's name or the driver's. */
bool errors_agree(const char *one, const char *other);
/* The name that this API gives it. The caller frees it. */
char *cuda_error_name(int code, bool driver);
/* NULL if the toolkit has none. */
const char *cuda_error_message(int code);
/* "no-kernel-image". The caller frees it. */
char *cuda_error_short_name(const CudaError *error);
/* Every name and short name, for suggestions. */
void cuda_error_spellings(Strings *out);

/* Where the text last gives a name or the message of the error; NULL if it does not. */
const char *cuda_error_mention(int code, const char *text);
/* The error of CUDA's own that the text mentions last, or NULL. */
const CudaError *cuda_error_in_text(const char *text);
