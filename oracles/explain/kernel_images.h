/* Finds the object or library that holds a failing kernel's code, and the images in it. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Sets the failure's `holder` and `images` where they can be found. Returns the step that compiled the code;
 * NULL if it came prebuilt. */
const Step *kernel_images_find(const Evidence *evidence, const ObservedFailure *sighting, Failure *failure);
