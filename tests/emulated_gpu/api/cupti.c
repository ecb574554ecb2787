#include "tests/emulated_gpu/api/cupti.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

typedef void Subscriber(void *context, int domain, uint32_t identity, const void *data);

static struct {
    bool has_injected;
    Subscriber *subscriber;
    void *context;
    unsigned domains;
} cupti;

int cuptiSubscribe(void **handle, Subscriber *subscriber, void *context) {
    *handle = &cupti;
    cupti.subscriber = subscriber;
    cupti.context = context;
    return 0;
}

int cuptiEnableDomain(uint32_t is_enabled, void *handle, int domain) {
    (void)handle;
    cupti.domains = is_enabled ? cupti.domains | 1U << domain : cupti.domains & ~(1U << domain);
    return 0;
}

static void inject(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialise)(void) = NULL;
    *(void **)&initialise = tool ? dlsym(tool, "InitializeInjection") : NULL;
    if (initialise) {
        initialise();
    }
}

void cupti_tell(int domain, uint32_t identity, const void *data) {
    if (!cupti.has_injected) {
        cupti.has_injected = true;
        inject();
    }
    if (cupti.domains >> domain & 1) {
        cupti.subscriber(cupti.context, domain, identity, data);
    }
}
