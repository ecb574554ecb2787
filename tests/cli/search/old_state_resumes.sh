#!/bin/bash
# A reduction that version 1 of the state left half-way goes on to its end, although its project is gone.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir -p out/.cured
cp -r "$ROOT/tests/samples/state-1" out/.cured/state

set_tools() { sed -i "s|\"tools\": \".*\"|\"tools\": \"$1\"|" out/.cured/state/reduction.json; }
set_tools 'nvcc 1.0'
expect 2 "$CURED" resume out
has log 'toolkit or the GPU has changed'
set_tools "$(sed -n 's/^  now:  //p' log)"

expect 0 "$CURED" resume -j2 out
lacks log 'repeat-launch'
equal "$(field out/result.json status)" minimal
equal "$(field out/result.json origin.line)" 11
has out/repro 'scale<<<1, 1025>>>'
