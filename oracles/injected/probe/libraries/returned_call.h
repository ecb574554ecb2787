/* Gives the recorder a call of one of NVIDIA's libraries, once it has returned. */
#pragma once

#include "signature.h"

typedef struct ReturnedCall {
    const char *name;
    LibraryArguments arguments;
    bool is_as_declared; /* the library has the major version of the headers, so its results may be read */
    int status;
    int code;            /* as catalog.h numbers it; 0 for success */
    const char *message; /* may be NULL */
} ReturnedCall;

typedef void ReturnedCallNoter(const ReturnedCall *call);
ReturnedCallNoter returned_call_note;

/* Defined by the preloaded probe alone. The model has a recorder of its own, which knows the allocations. */
__attribute__((weak, visibility("default"))) void cured_watch_libraries(ReturnedCallNoter *own);
