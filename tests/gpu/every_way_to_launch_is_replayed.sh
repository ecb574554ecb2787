#!/bin/bash
# However a launch is made and its memory was got, it is found among others, and faults again from a short main.
# With arguments, only those programs of tests/projects/launch-ways are tried.
. "$(dirname "$0")/../lib.sh"
need_gpu
nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -qx 9.0 || skip "the programs are written for sm_90"

declare -A keeps=([thread]='plan<<<' [child]='plan<<<' [pool]='plan<<<' [mapped]='plan<<<' [nested]='batch\.tables'
    [trap]=__trap [cluster]=ClusterDimension [tensor_map]='cp\.async\.bulk\.tensor')
[ $# != 0 ] || set -- "${!keeps[@]}"

for way in "$@"; do
    mkdir "$way"
    cp "$ROOT"/tests/projects/launch-ways/{common.cuh,"$way.cu"} "$way"
    build="nvcc -arch=sm_90 $way.cu -o app -lcuda"
    expect 0 "$CURED" --build="$build" -o "$way.source" "$way"
    equal "$(field "$way.source/result.json" origin.kernel)" gather
    has "$way.source/report.md" 'is 900000000'
    has "$way.source/repro" "${keeps[$way]}"
    lacks "$way.source/repro" 'tally|fork|std::thread'

    (cd "$way" && $build)
    expect 0 "$CURED" -o "$way.binary" -- "$way/app"
    equal "$(field "$way.binary/result.json" origin.kernel)" gather
    has "$way.binary/repro/main.cpp" 900000000
    expect 0 "$CURED" verify "$way.binary"
done
