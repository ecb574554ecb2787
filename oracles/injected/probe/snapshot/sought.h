/* Tells which kernels can reach a value in memory; see CURED_SOUGHT in events.h. Called with the recorder's
 * lock held. */
#pragma once

#include "regions.h"

/* False once too much has been searched. */
bool sought_is_asked(void);
/* Before a launch, with the device idle. */
void sought_look(const char *kernel, const RegionRoots *roots);
