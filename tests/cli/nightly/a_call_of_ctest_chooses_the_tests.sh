#!/bin/bash
# --run may call ctest. Its filters, repeats and resources count, as do a preset's, and the verdicts are ctest's.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cp "$ROOT/tests/projects/every-test-property/act.c" project
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(calls C)
enable_testing()
add_executable(act act.c)
add_test(NAME fails_first COMMAND sh -c "test -e one || ! touch one")
add_test(NAME fails_second COMMAND sh -c "! test -e two && touch two")
add_test(NAME fails_always COMMAND act exit 1)
add_test(NAME gets_a_gpu COMMAND act variable CTEST_RESOURCE_GROUP_0_GPUS=id:left,slots:2)
add_test(NAME wants_too_much COMMAND act)
set_tests_properties(gets_a_gpu PROPERTIES RESOURCE_GROUPS gpus:2)
set_tests_properties(wants_too_much PROPERTIES RESOURCE_GROUPS gpus:3)
add_test(NAME writes COMMAND act write written)
add_test(NAME lacks_its_file COMMAND act)
set_tests_properties(lacks_its_file PROPERTIES DEPENDS writes REQUIRED_FILES "written;absent")
END
echo '{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "left", "slots": 2}]}]}' >project/gpus.json
cat >project/CMakePresets.json <<'END'
{"version": 3,
 "configurePresets": [{"name": "default", "generator": "Ninja", "binaryDir": "${sourceDir}/build"}],
 "testPresets": [{"name": "default", "configurePreset": "default",
                  "execution": {"resourceSpecFile": "${sourceDir}/gpus.json", "repeat": {"mode": "until-pass", "count": 2}}}]}
END
cp -R project by-hand
(cd by-hand && cmake --preset default && cmake --build build) >/dev/null

# agrees COMMAND [OPTION]...: a night with these options has the verdicts of that command.
agrees() {
    rm -rf by-hand/build/{one,two} state
    (cd by-hand && expect 8 sh -c "$1")
    sed -nE 's/.*Test +#[0-9]+: (\S+) .* Passed .*/\1 passed/p; t; s/.*Test +#[0-9]+: (\S+) .*/\1 failed/p' log |
        awk '{ last[$1] = $2 } END { for (test in last) print test, last[test] }' | sort >expected
    expect 1 "$CURED" nightly --gpu=sm_90 --max-time=1ms --state=state -o out "${@:2}" project
    python3 -c '
import json
for test in json.load(open("out/summary.json"))["tests"]:
    print(test["name"], test["result"])' | sort >seen
    diff expected seen || fail "the night differs from $1: $(cat log)"
}

agrees 'ctest --preset default'
equal "$(grep passed seen | xargs)" "fails_first passed fails_second passed gets_a_gpu passed writes passed"

call='cd build && ctest --output-on-failure -R "second|writes" --repeat until-fail:2'
agrees "$call" --run="$call"
equal "$(xargs <seen)" "fails_second failed writes passed"

expect 0 "$CURED" check --gpu=sm_90 --run='ctest --test-dir build -R writes' project
expect 125 "$CURED" check --gpu=sm_90 --run='ctest --test-dir build -R nothing' project
has log 'ctest finds no test'
