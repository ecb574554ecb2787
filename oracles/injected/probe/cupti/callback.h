/* What CUPTI calls around every runtime and driver call. Its types are declared here, as they have been since
 * long before 11.4, so that the probe builds without a toolkit. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CUPTI_DOMAIN_DRIVER = 1, CUPTI_DOMAIN_RUNTIME = 2, CUPTI_DOMAIN_RESOURCE = 3 };
enum { CUPTI_MODULE_LOADED = 6 };

/* What the callback is given in place of a call, when a module is loaded. */
typedef struct CuptiResource {
    void *context, *stream;
    const struct {
        uint32_t number;
        size_t size;
        const char *cubin;
    } * module;
} CuptiResource;

typedef struct CuptiCall {
    int leaving;
    const char *name;
    const void *arguments;
    const void *result;
    const char *kernel;
    void *context;
} CuptiCall;

void probe_callback(void *unused, int domain, uint32_t identity, const CuptiCall *call);
