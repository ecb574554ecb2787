#!/bin/bash
# Of two like GPUs, a run sees both, unless its failure has shown on one alone. The driver is a stand-in.
. "$(dirname "$0")/../../lib.sh"

cc -shared -fPIC -x c - -o libcuda.so.1 <<'CODE'
#include <string.h>
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Twin"); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { *value = attribute == 75 ? 9 : 0; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }
CODE
mkdir project
cat >project/main.c <<'CODE'
#include <assert.h>
#include <stdlib.h>
#include <string.h>
int main(void) { assert(!strchr(getenv("CUDA_VISIBLE_DEVICES"), ',')); }
CODE
export LD_LIBRARY_PATH=$WORK${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} CUDA_VISIBLE_DEVICES=901,902

stop_before_any_cut out "$CURED" --build='cc main.c -o app' -j1 project
has log 'verified with .*Twin'
expect 0 "$CURED" verify out
expect 1 "$CURED" verify --gpu=1 out
