/* The arguments of a real launch, in whichever call. */
#pragma once

#include "watch.h"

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

typedef struct AnyLaunch {
    void *function, *stream;
    void **arguments;
    Geometry geometry;
    void **extra;            /* of the driver's launches */
    const uint32_t *cluster; /* NULL if the launch names none */
    bool is_cooperative;
} AnyLaunch;

/* False if the call launches no kernel. */
bool launch_read(const Watched *call, AnyLaunch *launch);
