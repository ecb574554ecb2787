/* What a snapshot needs to know of the driver's calls. Called with the recorder's lock held. */
#pragma once

#include "../cupti/watch.h"

/* Or a value is sought in what it would hold. */
bool snapshot_is_wanted(void);
/* Both count launches, and do no more unless it is. */
void snapshot_before(const Watched *call);
void snapshot_after(const Watched *call, int error);
