#!/bin/bash
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
project=$ROOT/tests/projects/too-many-threads

expect 2 "$CURED"
has log 'PROJECT is missing'
expect 2 "$CURED" --eror=hang "$project"
has log 'did you mean --error\?'
expect 2 "$CURED" --error=no-kernal-image "$project"
has log 'no-kernel-image'
expect 2 "$CURED" -j0 "$project"
has log 'whole number'
expect 2 "$CURED" --max-time=soon "$project"
has log '90s'
expect 2 "$CURED" --match='(' "$project"
has log 'regular expression'
expect 2 "$CURED" --gpu=sm_1 "$project"
has log 'sm_1'
expect 2 "$CURED" verify --deep out
has log 'does not take --deep'
expect 2 "$CURED" check --frobnicate "$project"

expect 2 "$CURED" nowhere
has log 'no folder or file nowhere'
expect 125 "$CURED" check nowhere
expect 2 env -u NVCC -u CUDA_HOME -u CUDA_PATH PATH="$WORK/empty" "$CURED" --gpu=sm_90 "$project"
has log 'nvcc was not found'

mkdir taken
echo precious >taken/notes.txt
expect 2 "$CURED" -o taken "$project"
has log 'taken'
expect 2 "$CURED" resume taken
expect 2 "$CURED" verify taken
equal "$(ls -A taken)" notes.txt
equal "$(cat taken/notes.txt)" precious

echo 'int main() { return undeclared; }' >broken.cpp
expect 2 "$CURED" --gpu=sm_90 -o offered broken.cpp
has log 'undeclared'
has log 'cured resume offered'
expect 125 "$CURED" check --gpu=sm_90 broken.cpp

echo 'int main() {}' >fine.cpp
expect 1 "$CURED" --gpu=sm_90 --error=209 fine.cpp
has log 'does not fail'
has log 'compiled no CUDA code.*--build'
has log '\./fine ran without arguments.*--run'
printf '#include <cstdio>\nint main() { return puts("Usage: convert FILE"); }\n' >convert.cpp
expect 2 "$CURED" --gpu=sm_90 convert.cpp
has log '\./convert ran without arguments.*--run'
expect 1 "$CURED" --gpu=sm_90 --error=build-error fine.cpp
has log 'the build succeeds'
expect 0 "$CURED" check --gpu=sm_90 fine.cpp

expect 1 "$CURED" --gpu=sm_90 --error=no-kernel-image "$project"
has log 'failed with invalid-(value|configuration), in scale \(main.cu:11\)'
has log 'to reduce that failure: cured --error=invalid-'

mkdir two
cp fine.cpp two
expect 2 "$CURED" --gpu=sm_90 --build='g++ fine.cpp -o first && g++ fine.cpp -o second' two
has log '--run=./first'
has log '--run=./second'

[ ! -e cured-out ] || fail "a run that found nothing left an output folder"
