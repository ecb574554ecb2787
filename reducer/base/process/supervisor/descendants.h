/* The processes that descend from this one. It is a subreaper, so none can leave its tree. */
#pragma once

#include <stddef.h>

size_t descendants_resident_bytes(void);
/* Kills and reaps them all. */
void descendants_end(void);
