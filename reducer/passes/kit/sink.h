/* The compiler drops a load whose value nobody uses, and that cannot fault. A volatile local does not stop
 * ptxas, so the value is copied to a variable of the device. */
#pragma once

#define SINK_DECLARATION "__device__ char loaded_bytes[256];\n"
/* A format, for the name of the local, twice. */
#define SINK_STATEMENT "\nmemcpy(loaded_bytes, &%s, sizeof %s);\n"
