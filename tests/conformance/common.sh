# shellcheck shell=bash
# Shared by the tests of the probe and the model; follows lib.sh. $NVCC may name another toolkit's compiler.
SUITE=$ROOT/tests/conformance
PARTS=$(cd "$PARTS" && pwd)
CURED_REAL_NVCC=$(command -v "${NVCC:-nvcc}")
export CURED_REAL_NVCC

# The table for that toolkit on sm_90.
conformance_table() {
    case $("$CURED_REAL_NVCC" --version) in
    *"release 13."*) echo "$SUITE/sm_90.txt" ;;
    *"release 12.0,"*) echo "$SUITE/sm_90_cuda_12.0.txt" ;;
    esac
}

# preloaded COMMAND...: events go to ./events, which is emptied first.
preloaded() {
    : >"$WORK/events"
    env CURED_EVENTS="$WORK/events" LD_PRELOAD="$PARTS/libcured-probe.so" "$@"
}

# modelled GPU COMMAND...
modelled() {
    preloaded CURED_MODEL_GPU="$1" CURED_MODEL_DRIVER="$PARTS/model/libcuda.so.1" LD_LIBRARY_PATH="$PARTS/model" "${@:2}"
}

# event KIND a.b.0: a value of the first event of that kind.
event() {
    grep -m1 "^{\"event\":\"$1\"" "$WORK/events" >"$WORK/event.json" || fail "no $1 event"
    field "$WORK/event.json" "$2"
}

# build_libraries: makes ./libraries from libraries.cpp, with the shared runtime; cuDNN is no part of a toolkit.
build_libraries() {
    local toolkit with_cudnn=()
    toolkit=$(toolkit_of "$CURED_REAL_NVCC")
    for library in cublas cublasLt curand cufft cusparse cusolver; do
        compgen -G "$PARTS/model/lib$library.so.*" >/dev/null || skip "no lib$library"
    done
    ! compgen -G "$PARTS/model/libcudnn.so.*" >/dev/null || with_cudnn=(-DWITH_CUDNN -lcudnn)
    "$CURED_REAL_NVCC" -w -cudart shared -nodlink -Xlinker "-rpath=$toolkit/lib64,--enable-new-dtags" "$SUITE/libraries.cpp" \
        -lcublas -lcublasLt -lcurand -lcufft -lcusparse -lcusolver "${with_cudnn[@]}" -o libraries
}

# build_routes: makes ./routes from routes.cpp, and PTX for it. caller.ptx needs the function of callee.ptx.
build_routes() {
    local toolkit header=$'.version 8.0\n.target sm_90\n.address_size 64'
    toolkit=$(toolkit_of "$CURED_REAL_NVCC")
    grep -qs cudaLibraryLoadData "$toolkit/include/cuda_runtime_api.h" || skip "the toolkit is older than 12.8"
    [ -e "$toolkit/lib64/libnvJitLink.so" ] || skip "no nvJitLink"
    "$CURED_REAL_NVCC" -w -cudart shared -nodlink -Xlinker "-rpath=$toolkit/lib64,--enable-new-dtags" \
        "$SUITE/routes.cpp" -lnvJitLink -lcuda -o routes
    local spare=$'.visible .entry spare()\n{\nret;\n}' entry=$'.visible .entry entry()\n{\nbar.sync 0;'
    printf '%s\n' "$header" "$spare" "$entry" 'frobnicate;' '}' >bad.ptx
    printf '%s\n' "$header" "$entry" 'quibble;' '}' >also_bad.ptx
    printf '%s\n' "$header" '.extern .func helper();' "$spare" "$entry" 'call helper;' '}' >caller.ptx
    printf '%s\n' "$header" '.visible .func helper()' '{' 'ret;' '}' >callee.ptx
    printf '%s\n' "$header" '.visible .func bystander()' '{' 'ret;' '}' >bystander.ptx
}
