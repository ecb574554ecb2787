/* The layout of an extended launch's configuration. */
#pragma once

#include <stdint.h>

typedef struct DriverConfiguration {
    uint32_t grid[3], block[3], shared;
    void *stream;
} DriverConfiguration;

enum { LAUNCH_ATTRIBUTE_COOPERATIVE = 2, LAUNCH_ATTRIBUTE_CLUSTER = 4 };

/* As cudaLaunchAttribute and CUlaunchAttribute. An extended configuration ends with their list. */
typedef struct RealAttribute {
    int kind, padding;
    uint32_t value[16];
} RealAttribute;

typedef struct RealAttributes {
    const RealAttribute *items;
    unsigned count;
} RealAttributes;
