/* Finds the object or library that holds a failing kernel's code, and the images in it. */
#pragma once

#include "oracles/oracle.h"

/* Sets the failure's `holder` and `images` where they can be found. Returns the step that compiled the code;
 * NULL if it came prebuilt. */
const Step *holder_find(const Evidence *evidence, const Sighting *sighting, Failure *failure);
