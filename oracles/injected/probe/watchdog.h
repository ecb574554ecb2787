/* Ends the process when its launches take longer, or are more, than cured said that they may; see "stuck" in
 * events.h. Call these with the recorder's lock. */
#pragma once

#include <stdint.h>

/* From 1. */
void watchdog_count_launch(uint64_t number);
void watchdog_begin_launch(void);
void watchdog_end_launch(void);
