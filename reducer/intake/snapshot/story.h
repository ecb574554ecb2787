/* What a replay showed of a fault, in a user's words. The caller frees the results. */
#pragma once

#include "analysis/emulation/fault.h"
#include "program/program.h"

/* The thread, the address and its allocation. */
char *story_of_fault(const FaultStory *story);
/* That a launch is given this freed region. */
char *story_of_freed(const SnapshotLaunch *launch, const SnapshotRegion *region);
/* "Element 380 of the third argument is 5000.", for the first few; NULL if there are none. */
char *story_of_values(const BadValues *values);
/* It has a launch. */
char *story_of_skipping(const SkippedStore *skipped);
/* "serve.py:15: for page in range(pages):", for each line of the cause whose file is Python that can be read.
 */
Strings story_quote_python(const Replay *replay, const Program *original);

/* Whether the size of the allocation that the access missed may be the mistake. */
bool story_blames_allocation(const FaultStory *story);
/* Whether a pointer was misaligned when the launch got it. */
bool story_blames_offset(const FaultStory *story);
/* Whether the access is at a pointer that was null, or in no allocation, when the launch got it. */
bool story_blames_argument(const FaultStory *story, const SnapshotLaunch *launch);
/* Notes in the failure whether the fault needs data, and if not, which pointers have no part in it. */
void story_note_buffers(const FaultStory *story, const SnapshotLaunch *launch, Failure *failure);
