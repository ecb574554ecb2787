/* What CUPTI calls around every runtime and driver call. Its types are declared here, as they have been since
 * long before 11.4, so that the probe builds without a toolkit. */
#pragma once

#include <stdint.h>

enum { CUPTI_DOMAIN_DRIVER = 1, CUPTI_DOMAIN_RUNTIME = 2 };

typedef struct CuptiCall {
    int leaving;
    const char *name;
    const void *arguments;
    const void *result;
    const char *kernel;
    void *context;
} CuptiCall;

void probe_callback(void *unused, int domain, uint32_t identity, const CuptiCall *call);
