#!/bin/bash
# Version 2 of the state holds a test's rules, the variables and GPUs that its run needs, which data is reduced, and
# whether every cut must pass the plain check.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir -p out/.cured
cp -r "$ROOT/tests/samples/state-2-test" out/.cured/state

expect 2 "$CURED" resume out
has log 'needs .TOKEN'
export TOKEN=hunter2

set_tools() { sed -i "s|\"tools\": \".*\"|\"tools\": \"$1\"|" out/.cured/state/reduction.json; }
set_tools 'nvcc 1.0'
expect 2 "$CURED" resume out
set_tools "$(sed -n 's/^  now:  //p' log)"

expect 0 "$CURED" resume --max-time=1ms out
has log 'cannot cut it .*input.txt'

expect 0 "$CURED" resume out
equal "$(field out/result.json status)" minimal
has out/repro/repro.sh 'grep -qF -e BAD'
has out/repro/repro.sh 'TOKEN:\?'
for member in distrustful best.recipe.sealed best.recipe.fits_one_gpu; do
    equal "$member $(field out/.cured/state/search.json $member)" "$member true"
done
