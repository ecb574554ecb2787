/* The driver loads the probe and calls InitializeInjection as it starts. That loads the machine's own CUPTI,
 * and subscribes to every call. */
#include "../event.h"
#include "../python/packages.h"
#include "../snapshot/calls.h"
#include "callback.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

/* Where toolkits and distributions keep it. */
static const char *const usual_folders =
    "/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64:/usr/local/cuda/targets/*/lib:"
    "/usr/lib/*-linux-gnu:/usr/local/cuda-*/lib64:/usr/local/cuda-*/extras/CUPTI/lib64:/opt/cuda/extras/"
    "CUPTI/lib64";
static const char *const usual_names[] = {"libcupti.so", "libcupti.so.13", "libcupti.so.12",
                                          "libcupti.so.11.8", "libcupti.so.11.4"};

typedef struct Attempts {
    bool subscribed;
    int refusal; /* CUPTI's last result, if one was found */
} Attempts;

static void try_library(Attempts *attempts, const char *path, int flags) {
    void *library = attempts->subscribed ? NULL : dlopen(path, RTLD_NOW | flags);
    int (*subscribe)(void **, __typeof__(probe_callback) *, void *) = NULL;
    int (*enable)(uint32_t, void *, int) = NULL;
    if (library) {
        *(void **)&subscribe = dlsym(library, "cuptiSubscribe");
        *(void **)&enable = dlsym(library, "cuptiEnableDomain");
    }
    if (subscribe && enable) {
        void *subscriber = NULL;
        int result = subscribe(&subscriber, probe_callback, NULL);
        result = result ? result : enable(1, subscriber, CUPTI_DOMAIN_RUNTIME);
        result = result ? result : enable(1, subscriber, CUPTI_DOMAIN_DRIVER);
        result = result || !snapshot_is_wanted() ? result : enable(1, subscriber, CUPTI_DOMAIN_RESOURCE);
        *attempts = (Attempts){result == 0, result};
    }
}

static void try_names(Attempts *attempts, int flags) {
    for (size_t index = 0; index < sizeof usual_names / sizeof *usual_names; index++) {
        try_library(attempts, usual_names[index], flags);
    }
}

static void try_folders(Attempts *attempts, const char *folders) {
    for (Bytes rest = bytes_of(folders ? folders : ""); rest.size > 0 && !attempts->subscribed;) {
        Bytes folder = bytes_until(rest, ':');
        rest = bytes_from(rest, folder.size + 1);
        char *pattern = NULL;
        if (asprintf(&pattern, "%.*s/libcupti.so*", (int)folder.size, folder.data) < 0) {
            return;
        }
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t index = 0; index < found.gl_pathc; index++) {
            try_library(attempts, found.gl_pathv[index], 0);
        }
        globfree(&found);
        free(pattern);
    }
}

/* CUDA 12's packages have a folder each, and later ones share one. An environment may hold both. */
static void try_packages(Attempts *attempts) {
    glob_t found = {0};
    if (!attempts->subscribed) {
        packages_find(dlopen("libcudart.so.12", RTLD_LAZY | RTLD_NOLOAD)
                          ? "nvidia/{cuda_cupti,cu[0-9]*}/lib/libcupti.so*"
                          : "nvidia/{cu[0-9]*,cuda_cupti}/lib/libcupti.so*",
                      &found);
    }
    for (size_t index = 0; index < found.gl_pathc; index++) {
        try_library(attempts, found.gl_pathv[index], 0);
    }
    globfree(&found);
}

/* One that the program has loaded itself, as PyTorch does, comes first: a process can have only one. Only in
 * Python are pip's packages likelier to fit than the system's. */
static Attempts subscribe(void) {
    static Attempts attempts;
    try_names(&attempts, RTLD_NOLOAD);
    try_folders(&attempts, getenv(EVENTS_CUPTI_VARIABLE));
    bool is_python = !attempts.subscribed && dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (is_python) {
        try_packages(&attempts);
    }
    try_names(&attempts, 0);
    try_folders(&attempts, usual_folders);
    if (!is_python) {
        try_packages(&attempts);
    }
    return attempts;
}

__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void) {
    if (!event_file()) {
        return 1;
    }
    Attempts attempts = subscribe();
    if (!attempts.subscribed) {
        char why[96];
        snprintf(why, sizeof why, "CUPTI refused with error %d; another tool may be using it",
                 attempts.refusal);
        Event event = event_begin("blind");
        event_text(&event, "why",
                   attempts.refusal
                       ? why
                       : "libcupti.so was not found; pip install nvidia-cuda-cupti (for CUDA 12, "
                         "nvidia-cuda-cupti-cu12), or set " EVENTS_CUPTI_VARIABLE " to its folder");
        event_end(&event);
    }
    return 1;
}
