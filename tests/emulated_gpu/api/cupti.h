/* The stand-in libcupti.so. The driver links it, so the probe finds it before any real one. */
#pragma once

#include <stdint.h>

/* Calls the subscriber, if it has enabled the domain. The first call injects $CUDA_INJECTION64_PATH. */
void cupti_tell(int domain, uint32_t identity, const void *data);
