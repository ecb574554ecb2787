/* Names do not lead through the array of addresses that cudaLaunchKernel takes. Where that array is written
 * out as a list, the call says the same as a launch with <<< >>>. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* The Program with the call on that line so respelt; NULL if it has none that can be. The caller releases it.
 */
const Program *packed_launch_respell(const Program *program, const Frame *site);
