/* Makes a library of an executable, for the warm host. */
#pragma once

#include "base/text.h"

/* Changes the bytes of the file, and gives the offset of its main. 0 if it would not run as it does alone. */
uint64_t guest_make(Text *executable);
