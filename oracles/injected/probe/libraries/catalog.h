/* NVIDIA's libraries whose statuses are recorded. generate.sh reads their statuses and functions from the
 * headers that cured is built with, so a library may have none. */
#pragma once

#include <stddef.h>
#include <string.h>

typedef enum MathLibrary {
    LIBRARY_CUBLAS, /* with cuBLASLt */
    LIBRARY_CUFFT,
    LIBRARY_CUSPARSE,
    LIBRARY_CUSOLVER,
    LIBRARY_CURAND,
    LIBRARY_CUDNN,
    LIBRARY_NCCL,
    LIBRARY_NONE,
} MathLibrary;

typedef struct LibraryFacts {
    const char *name;
    const char *file;      /* how the names of its files start */
    const char *describer; /* the function that gives a status in words; may be NULL */
} LibraryFacts;

static inline const LibraryFacts *library_facts(MathLibrary library) {
    static const LibraryFacts facts[LIBRARY_NONE] = {
        {"cuBLAS", "libcublas", "cublasGetStatusString"},
        {"cuFFT", "libcufft", NULL},
        {"cuSPARSE", "libcusparse", "cusparseGetErrorString"},
        {"cuSOLVER", "libcusolver", NULL},
        {"cuRAND", "libcurand", NULL},
        {"cuDNN", "libcudnn", "cudnnGetErrorString"},
        {"NCCL", "libnccl", "ncclGetErrorString"},
    };
    return &facts[library];
}

/* `path` may be NULL. */
static inline MathLibrary library_of_file(const char *path) {
    const char *name = path && strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (MathLibrary library = 0; name && library < LIBRARY_NONE; library++) {
        if (strncmp(name, library_facts(library)->file, strlen(library_facts(library)->file)) == 0) {
            return library;
        }
    }
    return LIBRARY_NONE;
}

/* Statuses share one numbering with CUDA's errors, which lie below the first step. */
enum { LIBRARY_CODE_STEP = 100000 };
#define LIBRARY_CODE(library, status) (((int)(library) + 1) * LIBRARY_CODE_STEP + (status))

static inline MathLibrary library_of_code(int code) {
    int step = code / LIBRARY_CODE_STEP;
    return step >= 1 && step <= LIBRARY_NONE ? (MathLibrary)(step - 1) : LIBRARY_NONE;
}

typedef struct LibraryStatus {
    MathLibrary library;
    int status;
    const char *name;
} LibraryStatus;

/* Ends with a NULL name. */
static inline const LibraryStatus *library_statuses(void) {
    static const LibraryStatus statuses[] = {
#define STATUS(library, status, name) {library, status, name},
#include "library_statuses.inc"
#undef STATUS
        {LIBRARY_NONE, 0, NULL},
    };
    return statuses;
}

/* NULL if the headers have none. */
static inline const char *library_status_name(int code) {
    const LibraryStatus *known = library_statuses();
    while (known->name && LIBRARY_CODE(known->library, known->status) != code) {
        known++;
    }
    return known->name;
}

/* 0 if no status has this name. */
static inline int library_status_code(const char *name) {
    for (const LibraryStatus *known = library_statuses(); name && known->name; known++) {
        if (strcmp(known->name, name) == 0) {
            return LIBRARY_CODE(known->library, known->status);
        }
    }
    return 0;
}
