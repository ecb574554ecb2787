#!/bin/bash
# Ctrl-C and --max-time write the best so far; resuming then ends where one whole run does.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cp -r "$ROOT/tests/projects/too-many-threads" project
expect 0 "$CURED" --gpu=sm_90 -j2 -o whole project
has whole/repro '1600|\b40\b'

expect 0 "$CURED" --gpu=sm_90 -j2 --max-time=1ms -o cut project
equal "$(field cut/result.json status)" stopped
has cut/repro 'cudaGetError(Name|String)'

expect 2 "$CURED" resume --gpu=sm_87 cut
has log 'has changed since'

"$CURED" resume cut >first.log 2>&1 &
running=$!
until grep -qs ' kept' first.log; do
    kill -0 $running || fail "it ended before it could be interrupted"
    sleep 0.05
done
kill -STOP $running # lest it end meanwhile
"$CURED" resume cut >second.log 2>&1 && status=0 || status=$?
kill -INT $running
kill -CONT $running
equal "$status" 2
has second.log 'another (run|cured)'
expect 130 wait $running
expect 0 "$CURED" verify --gpu=sm_90 cut

echo '// edited' >>project/main.cu
expect 0 "$CURED" resume cut
has log 'project has changed'
equal "$(field cut/result.json status)" minimal
diff -r whole/repro cut/repro || fail "the resumed reduction ended elsewhere"
