/* Ends the process when its launches take longer, or are more, than cured said that they may; see "stuck" in
 * events.h. Call these with the recorder's lock. */
#pragma once

/* One that has gone well: a program may go on launching after its fault. */
void watchdog_count_launch(void);
void watchdog_begin_launch(void);
void watchdog_end_launch(void);
/* It is called in place of the event, on another thread, and ends the process. */
void watchdog_set_ending(void (*ending)(void));
/* Ends its thread. This one needs no lock. */
void watchdog_stop(void);
