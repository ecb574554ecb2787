#!/bin/bash
# A reduction that version 2 of the state left half-way goes on, and its library is still one.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir -p out/.cured
cp -r "$ROOT/tests/samples/state-2" out/.cured/state

set_tools() { sed -i "s|\"tools\": \".*\"|\"tools\": \"$1\"|" out/.cured/state/reduction.json; }
set_tools 'nvcc 1.0'
expect 2 "$CURED" resume out
set_tools "$(sed -n 's/^  now:  //p' log)"

expect 0 "$CURED" resume out
equal "$(field out/result.json status)" minimal
equal "$(field out/result.json libraries.0.version)" 10.2.1
equal "$(field out/result.json after.files)" 1
lacks out/repro unused
