/* What a snapshot needs to know of the driver's calls. Called with the recorder's lock held. */
#pragma once

#include "../cupti/watch.h"

/* Both count launches, and do no more unless a snapshot or a value is wanted. */
void snapshot_before(const Watched *call);
void snapshot_after(const Watched *call, int error);
