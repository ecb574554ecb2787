#pragma once

#include "oracles/same_bug/profile.h"

/* Where a candidate's threads wait. It is known only for a hang whose own waits are. */
Difference waits_gather(Evidence *candidate);
