#!/bin/bash
# A launch is replayed over --remote and in a night too, and a replay is resumed and verified like any project.
. "$(dirname "$0")/../lib.sh"
need_gpu

mkdir project bin
cp "$ROOT"/tests/projects/launch-ways/{common.cuh,pool.cu} project
build='nvcc -arch=native pool.cu -o app'

is_replay() {
    has "$1" '__device__ int slots'
    lacks "$1" 'cudaMallocAsync|tally'
}

stop_before_any_cut here "$CURED" --build="$build" project
expect 0 "$CURED" resume here
is_replay here/repro
expect 0 "$CURED" verify here

# This ssh runs the command here, on the real GPU. tests/cli/runner has the real ssh, with a modelled one.
cat >bin/ssh <<'SCRIPT'
#!/bin/sh
while [ "$1" != -- ]; do shift; done
exec sh -c "$3"
SCRIPT
chmod +x bin/ssh
PATH=$WORK/bin:$PATH expect 0 "$CURED" --remote=board --build="$build" -o there project
is_replay there/repro
has there/report.md 'Element 5 of the first argument is 900000000'

expect 1 "$CURED" nightly --state=history --build="$build" -o night project
equal "$(field night/summary.json bugs.0.origin.kernel)" gather
is_replay "$(find night -type d -name repro)"
expect 0 "$CURED" nightly --state=history --build="$build" -o night project
equal "$(field night/summary.json bugs.0.status)" still-failing
