/* Finds which launch a sanitizer's finding comes from. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Its number, from 1, among all launches of its process; 0 if that cannot be told. */
uint64_t finding_launch_find(const Evidence *evidence, const ObservedFailure *finding, size_t jobs,
                             const Cancel *cancel);
