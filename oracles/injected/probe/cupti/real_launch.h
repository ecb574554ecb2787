/* The arguments of a real launch, in whichever call. */
#pragma once

#include "launch_configuration.h"
#include "watch.h"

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
