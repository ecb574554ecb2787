/* Which kernels can have had a part in the value that a check rejects. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Their bare names: those that may write what the check's download reads, and those that may write what these
 * are given, and so on. Where no download is known, the kernel that the failure names. The caller frees the
 * list. */
Strings suspects_find(const Evidence *evidence, const ObservedFailure *wrong);
