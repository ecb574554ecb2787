/* The only file that is compiled once for each release of the toolkit. */
#include "runtime.h"

const int runtime_release = RELEASE;
