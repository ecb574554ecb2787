/* One build holds many Tweaks, and a variable of the run says which of them is made. */
#pragma once

#include "analysis/repair/tweak.h"

/* Its value is the index of a change, or -1 for none. */
#define SWITCH_VARIABLE "CURED_CHANGE"

/* Any other takes a build of its own. */
bool tweak_can_be_switched(const Tweak *tweak);
/* NULL if it cannot be written; else the caller releases it. */
const Program *tweaks_switch(const Program *program, const Tweak *tweaks, size_t count);
