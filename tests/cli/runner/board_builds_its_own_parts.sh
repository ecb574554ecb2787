#!/bin/bash
# A remote machine on which the probe and the supervisor do not load builds them, and says so if it cannot.
. "$(dirname "$0")/../../lib.sh"

cp -R "$PARTS/board" "$PARTS/probe-source" .
echo "for another processor" | tee libcured-probe.so >supervisor
chmod +x supervisor

expect 0 env CC=false sh board/prepare.sh
equal "$(cat log)" ""
expect 0 sh board/prepare.sh
equal "$(cat log)" "$(printf 'has probe\nhas supervisor')"
