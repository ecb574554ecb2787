/* Whether a cure takes a wrong result away. */
#pragma once

#include "oracles/evidence/evidence.h"

/* Whether a further run passes; where results are compared, with the control's. */
bool cure_passes(Evidence *evidence, Request request);
