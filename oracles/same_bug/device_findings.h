/* What memcheck and initcheck find in a Program whose failure is not itself one of their findings. */
#pragma once

#include "oracles/same_bug/profile.h"

/* Gathers the Evidence if there is a GPU and that was not done, and runs both tools if a kernel runs. */
SanitizerFindings device_findings_gather(Evidence *evidence);
