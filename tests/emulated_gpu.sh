# shellcheck shell=bash
# Lets cured take the emulated GPU for a real one. Unlike the played GPU, it executes kernels.

# emulate_gpu: from now on, nvcc builds for it, and programs run on it.
emulate_gpu() {
    local build
    build=$(dirname "$CURED")/..
    nvcc --version | grep -q 'release 13' || skip "the emulated GPU has CUDA 13's runtime"
    LD_LIBRARY_PATH=$("$ROOT/tests/emulated_gpu/run" "$build" printenv LD_LIBRARY_PATH)
    PATH=$("$ROOT/tests/emulated_gpu/run" "$build" printenv PATH)
    export LD_LIBRARY_PATH PATH
    unset NVCC
}
