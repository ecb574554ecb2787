/* The processes that descend from this one. It is a subreaper, so none can leave its tree. */
#pragma once

#include <stddef.h>

typedef struct DescendantsUse {
    size_t resident_bytes;
    double user_seconds; /* of processor time, without the system's */
} DescendantsUse;

/* Of those that are still there. */
DescendantsUse descendants_use(void);
/* Kills and reaps them all. */
void descendants_end(void);
