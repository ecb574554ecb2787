/* A test of a CUDA call's status computes nothing, so it can go even from text that is kept whole. */
#pragma once

#include "analysis/analysis.h"
#include "program/edit.h"

/* Whether the edit makes `cudaCall(...);` of `CHECK(cudaCall(...));`, where CHECK does not wait for the GPU.
 */
bool edit_only_drops_status_check(Analysis *analysis, const Source *source, const Edit *edit);
