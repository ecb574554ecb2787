#!/bin/bash
# A night passes, fails and skips the tests that ctest does, whatever their properties, under a preset with
# several configurations.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir beside
touch beside/outside.txt
cp -R "$ROOT/tests/projects/every-test-property" project
cp -R project by-hand
(cd by-hand && cmake --preset several && cmake --build out/several --config Release) >/dev/null
(cd by-hand && expect 8 ctest --preset all)
sed -nE 's/.*Test +#[0-9]+: (\S+) .*(Skipped|Disabled).*/\1 skipped/p; t
    s/.*Test +#[0-9]+: (\S+) .* Passed .*/\1 passed/p; t
    s/.*Test +#[0-9]+: (\S+) .*/\1 failed/p' log | sort >expected
equal "$(grep -cE '^(\w+)\.\w+ \1$' expected)" 37

expect 1 "$CURED" nightly --gpu=sm_90 --max-time=1ms -o out project
python3 -c '
import json
for test in json.load(open("out/summary.json"))["tests"]:
    print(test["name"], test["result"])' | sort >seen
diff expected seen || fail "the night differs from ctest: $(cat log)"
has out/summary.json 'Unable to find required file'
