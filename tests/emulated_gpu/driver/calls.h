/* The call that this thread is in. */
#pragma once

#include "tests/emulated_gpu/api/reported_call.h"

/* The innermost; NULL if it is in none that is reported. */
const ReportedCall *calls_current(void);
