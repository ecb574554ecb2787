#!/bin/bash
# Kills one reduction after another at seeded moments, $KILLS times in all, and resumes each time.
# `make stress` runs it with 100.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
project=$ROOT/tests/projects/too-many-threads
RANDOM=${SEED:-1}
mkdir tmp
export TMPDIR=$WORK/tmp

start=$(date +%s%3N)
expect 0 "$CURED" --gpu=sm_90 -j2 -o whole "$project"
# Moments lie within the first half of a whole run, so that each reduction is killed a few times, in every phase.
reach=$((($(date +%s%3N) - start) / 2))

# Everything that cured starts inherits TMPDIR or gets one below it.
survivors() { grep -lsaF "TMPDIR=$WORK/tmp" /proc/[0-9]*/environ | grep -v "^/proc/$$/" || true; }

nothing_is_left() {
    for _ in $(seq 600); do
        [ -z "$(TMPDIR='' survivors)$(ls -A tmp)" ] && return
        sleep 0.1
    done
    fail "left behind: $(TMPDIR='' survivors) $(ls -A tmp)"
}

go_on() {
    if [ -e out/.cured/state/reduction.json ]; then
        exec "$CURED" resume out
    fi
    exec "$CURED" --gpu=sm_90 -j2 -o out "$project"
}

conclude() {
    diff -r whole/repro out/repro || fail "after $kills kills, the reduction ended elsewhere"
    rm -rf out
}

kills=0
while [ $kills -lt "${KILLS:-4}" ]; do
    go_on >run.log 2>&1 &
    running=$!
    delay=$(((RANDOM * 32768 + RANDOM) % reach))
    sleep "$((delay / 1000)).$(printf %03d $((delay % 1000)))"
    kill -9 $running 2>/dev/null || true
    status=0
    wait $running 2>/dev/null || status=$?
    nothing_is_left
    case $status in
    0) conclude ;;
    137)
        kills=$((kills + 1))
        [ ! -e out/repro ] || diff -r whole/repro out/repro || fail "a kill left a part of a reproducer"
        ;;
    *) fail "exit status $status: $(cat run.log)" ;;
    esac
done
(go_on) >run.log 2>&1 || fail "$(cat run.log)"
conclude
echo "survived $kills kills"
