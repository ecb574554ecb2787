#!/bin/bash
# `cured check` says what the failing call was given, where that came from, and what happened to it since.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/conformance/common.sh"

cp -r "$ROOT/tests/projects/mistakes" project
"$PARTS/model/nvcc" -g -arch=sm_89 -cudart shared project/app.cu -o app

# at WORD: the place of the line with that comment.
at() { echo "at [^ ]*app.cu:$(grep -n "// $1\$" project/app.cu | cut -d: -f1)"; }
# says MISTAKE PATTERN [OPTION...]
says() {
    expect 1 "$CURED" check --gpu=rtx4090 "${@:3}" -- ./app "$1"
    has log "cause .*$2"
}
pool="an allocation of 4,096 bytes from cudaMalloc $(at pool)"

says long "cudaMemcpy writes 16,384 bytes into $pool"
says beyond "writes 8 bytes, starting 16,384 bytes into $pool"
says swapped "takes its destination for device memory.* Its source is $pool"
says inside "16 bytes past the start of $pool"
says freed "$pool, which was already freed by cudaFree $(at freed)"
says touched "8 bytes into $pool. The host cannot touch device memory"
says pitch "rows of 32 bytes, but the source's pitch is only 16 bytes"
says symbol "copies 64 bytes, but the variable has only 16 bytes"
says negative "which is -4096 as a signed number"
says texture "a pitch of 80 bytes, and a texture's must be a multiple of 32"
says untimed "cudaEventCreateWithFlags $(at untimed). One of its events has cudaEventDisableTiming"
says uncleared "2048 is over .* not cleared, so cudaGetLastError $(at late) still returns it"
says opt-in "asks for 131,072 bytes .* at most 101,376 bytes"
says shared65536 "65,536 bytes .* limit of 49,152 bytes. More than 48 KiB needs"
says shared131072 "No setting allows that much"
lacks log "48 KiB"
says wrong "downloads 16 bytes.* cudaMemcpy $(at upload), which wrote only the first 8 bytes, .* cudaMemset $(at cleared)"
has log modelled
says wrong-skipped "the launch of fill $(at skipped) failed \(2048 is over" --error=wrong-result
says exception 'std::out_of_range is thrown .* what\(\) is ".*which is 7'
lacks log model

# The rest needs the sources.
check_project() { expect 1 "$CURED" check --gpu=sm_89 --build='nvcc -arch=sm_89 app.cu -o app' --run="./app $1" "${@:2}" project; }
check_project null
has log 'source +if \(cudaError_t error = cudaMemset\(huge, 0, 8\)\) return error;$'
has log "null pointer as its destination. Earlier, cudaMalloc $(at huge) failed to allocate 1,099,511,627,776 bytes .* not checked"
check_project malloc --json
has log "\`text\` comes from the malloc $(at malloc), which returned null"
has log '"statement": "assert\(text != nullptr\);"'
has log '"kind": "none"'
