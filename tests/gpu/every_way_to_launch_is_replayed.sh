#!/bin/bash
# However a launch is made and its memory was got, it is found among others, and faults again from a short main.
. "$(dirname "$0")/../lib.sh"
need_gpu
nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -qx 9.0 || skip "the programs are written for sm_90"

for way in thread child mapped nested trap cluster tensor_map; do
    mkdir "$way"
    cp "$ROOT"/tests/projects/launch-ways/{common.cuh,"$way.cu"} "$way"
    build="nvcc -arch=sm_90 $way.cu -o app -lcuda"
    # The last two are not emulated, so with their source they are reduced whole.
    if [ "$way" != cluster ] && [ "$way" != tensor_map ]; then
        stop_before_any_cut "$way.source" "$CURED" --build="$build" "$way"
        has "$way.source/report.md" 'is 900000000, which plan wrote'
        has "$way.source/repro" 'plan<<<'
        lacks "$way.source/repro" 'tally|fork|std::thread'
    fi

    (cd "$way" && $build)
    expect 0 "$CURED" -o "$way.binary" -- "$way/app"
    has log 'in gather'
    has "$way.binary/repro/main.cpp" 900000000
    has "$way.binary/report.md" 'is 900000000'
done
has cluster.binary/repro/main.cpp CLUSTER_DIMENSION

mkdir cooperative
cp "$ROOT"/tests/projects/launch-ways/{common.cuh,cooperative.cu} cooperative
(cd cooperative && nvcc -arch=sm_90 cooperative.cu -o app)
expect 0 "$CURED" -o cooperative.binary -- cooperative/app
has cooperative.binary/report.md 'is 900000000'
