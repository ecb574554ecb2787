/* Makes the host wait for the GPU where cured asks, to find a dependency that a program lacks; see "queued"
 * in events.h. Call these with the recorder's lock. */
#pragma once

#include "recorded_call.h"

/* Waits for one stream, or for all if `stream` is NULL. */
typedef void OrderingWait(const uint64_t *stream);
/* Without one, as in the model, all work is done at once. */
void ordering_set_wait(OrderingWait *wait);
/* The call's kernel and stream are known, and it has not been queued. Only the first time counts. */
void ordering_before(RecordedCall *call);
void ordering_after(RecordedCall *call);
