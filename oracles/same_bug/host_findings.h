/* Reads what ASan and UBSan say of a Program. */
#pragma once

#include "oracles/same_bug/profile.h"

/* Adds the flags of the build and the variables of the run. */
void host_findings_request(Strings *flags, Strings *environment);
/* Of a run that was made so. */
SanitizerFindings host_findings_read(const Evidence *run);
