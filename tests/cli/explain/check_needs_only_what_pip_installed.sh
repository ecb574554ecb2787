#!/bin/bash
# No toolkit: CUPTI and ptxas lie in the virtual environment of the command, which is not activated. Stand-ins for
# the driver and CUPTI play a GPU on which a kernel faults.
. "$(dirname "$0")/../../lib.sh"

cat >cupti.c <<'C'
#include "oracles/injected/probe/cupti/callback.h"
void subscribe(__typeof__(probe_callback) *function);
int cuptiSubscribe(void **handle, __typeof__(probe_callback) *function) { return subscribe(function), 0; }
int cuptiEnableDomain(void) { return 0; }
C
cat >driver.c <<'C'
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include "oracles/injected/probe/cupti/callback.h"
static __typeof__(probe_callback) *callback;
static int fault;
void subscribe(__typeof__(probe_callback) *function) { callback = function; }
int cuInit(unsigned flags) {
    const char *probe = getenv("CUDA_INJECTION64_PATH");
    return probe && !((int (*)(void))dlsym(dlopen(probe, RTLD_NOW), "InitializeInjection"))();
}
int cuDriverGetVersion(int *version) { return *version = 13000, 0; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGet(int *device) { return *device = 0; }
int cuDeviceGetName(char *name) { return !strcpy(name, "Stand-in"); }
int cuDeviceGetAttribute(int *value, int attribute) { return *value = attribute == 75 ? 9 : 0, 0; }
int cuDevicePrimaryCtxRetain(void) { return 0; }
int cuModuleLoadDataEx(void) { return 1; }
int cuFuncGetAttribute(int *value) { return *value = 1024, 0; }
static int tell(const char *name, const void *arguments, int result) {
    for (int leaving = 0; callback && leaving < 2; leaving++)
        callback(0, CUPTI_DOMAIN_DRIVER, 0, &(CuptiCall){leaving, name, arguments, &result, "gather"});
    return result;
}
int launch(int is_bad) {
    struct { void *function; unsigned grid[3], block[3], shared; void *rest[3]; } arguments = {&fault, {1, 1, 1}, {1, 1, 1}};
    fault = is_bad ? 700 : fault;
    return tell("cuLaunchKernel", &arguments, getenv("CUDA_LAUNCH_BLOCKING") ? fault : 0);
}
int cuCtxSynchronize(void) { return tell("cuCtxSynchronize", 0, fault); }
C
mkdir driver tools
cc -shared -fPIC -I"$ROOT" driver.c -Wl,-soname,libcuda.so.1 -ldl -o driver/libcuda.so.1
cc -shared -fPIC -I"$ROOT" cupti.c driver/libcuda.so.1 -o libcupti.so
cat >train.py <<'PYTHON'
import ctypes, sys
cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuInit(0)
for _ in range(2500):  # more launches than the probe examines
    cuda.launch(0)
cuda.launch(1)
cuda.launch(0)
sys.exit(cuda.cuCtxSynchronize() != 0)
PYTHON

python3 -m venv --without-pip 'env [1]'
packages=$(echo env*/lib/python3*/site-packages)
for tool in sh env sed rm; do
    ln -s "$(command -v $tool)" tools/
done
check() { env -u NVCC -u CUDA_HOME -u CURED_CUPTI PATH="$WORK/tools" LD_LIBRARY_PATH="$WORK/driver" "$CURED" check "$@"; }

for file in cuda_cupti/lib/libcupti.so.12 cu13/lib/libcupti.so.13; do
    install -D libcupti.so "$packages/nvidia/$file"
    expect 1 check -- 'env [1]/bin/python3' train.py
    has log 'device +Stand-in'
    has log 'kernel +gather'
    equal "$(grep -o 'train.py:[0-9]*, in' log | xargs)" 'train.py:6, in train.py:8, in'
    rm -r "$packages/nvidia"
done

cat >load.py <<'PYTHON'
import ctypes, sys
cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
cuda.cuCtxSetCurrent(context)
ptx = b".version 8.0\n.target sm_90\n.address_size 64\n.entry gather() { frobnicate; }"
sys.exit(cuda.cuModuleLoadData(ctypes.byref(context), ptx))
PYTHON
expect 125 check --gpu=sm_90 -- 'env [1]/bin/python3' load.py
has log ptxas
for folder in cuda_nvcc cu13; do
    mkdir -p "$packages/nvidia/$folder/bin"
    ln -s "$(toolkit_of "$(command -v nvcc)")/bin/ptxas" "$packages/nvidia/$folder/bin"
    expect 1 check --gpu=sm_90 -- 'env [1]/bin/python3' load.py
    has log 'known instruction'
    rm -r "$packages/nvidia"
done
