/* Ends the process when a launch takes longer than cured said that it may; see "stuck" in events.h. Call
 * these with the recorder's lock. */
#pragma once

void watchdog_begin_launch(void);
void watchdog_end_launch(void);
