#!/bin/bash
# A driver that does not survive the question for its GPUs is an error, and no model stands in unasked.
. "$(dirname "$0")/../../lib.sh"

cc -shared -fPIC -x c - -o libcuda.so.1 <<'CODE'
#include <signal.h>
int cuInit(unsigned flags) { return raise(SIGKILL); }
int cuDriverGetVersion(int *version) { return 0; }
int cuDeviceGetCount(int *count) { return 0; }
int cuDeviceGet(int *device, int index) { return 0; }
int cuDeviceGetName(char *name, int size, int device) { return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }
CODE
export LD_LIBRARY_PATH=$WORK${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

expect 125 "$CURED" check -- true
has log "driver does not answer"
expect 0 "$CURED" check --gpu=sm_90 -- true
