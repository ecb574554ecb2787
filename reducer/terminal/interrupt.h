/* Ctrl-C, SIGTERM and SIGHUP. The first asks cured to stop searching and to write the best so far;
 * the second asks it to give that up too. */
#pragma once

#include "base/cancel.h"

void interrupt_install(void);
const Cancel *interrupt_first(void);
const Cancel *interrupt_second(void);
/* Before other threads start: the first is also raised at this time of clock_now. */
void interrupt_at(double deadline);
/* Whether a signal raised it, and not that time. */
bool interrupt_was_signalled(void);
