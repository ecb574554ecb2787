/* Time, for limits and statistics. No decision of the search depends on it. */
#pragma once

/* Monotonic seconds. */
double clock_now(void);
void clock_sleep(double seconds);
