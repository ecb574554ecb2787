/* Puts numbers in the place of the NaNs that a launch makes; see CURED_SNAPSHOT_HEALS in format.h. Called
 * with the recorder's lock held, and with the device idle. */
#pragma once

#include "../../facts/bytes.h"

#include <stdint.h>

/* A NaN in the lower half of a word may as well be a part of a float. */
typedef enum Healed { HEALED_NOTHING, HEALED_DOUBTFUL, HEALED_NAN } Healed;

bool healing_is_asked(void);
/* Does nothing unless this kernel's launches are to be healed. */
void healing_before(const char *kernel, Bytes parameters);
/* Of the launch that was last begun. */
Healed healing_after(uint64_t number);
