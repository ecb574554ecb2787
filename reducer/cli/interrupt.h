/* Ctrl-C, SIGTERM and SIGHUP. The first asks cured to stop searching and to write the best so far;
 * the second asks it to give that up too. */
#pragma once

#include "base/cancel.h"

void interrupt_install(void);
const Cancel *interrupt_first(void);
const Cancel *interrupt_second(void);
