#!/bin/bash
# CTest's own rules hold, a failure without CUDA is a bug too, and a skipped test fixes nothing.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(sums C)
add_executable(sums sums.c)
enable_testing()
add_test(NAME sum COMMAND sums 1)
add_test(NAME usage COMMAND sums 2)
set_tests_properties(sum PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(usage PROPERTIES PASS_REGULAR_EXPRESSION "expected")
END
cat >project/sums.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    puts("expected another sum");
    return atoi(words[count - 1]);
}
END
results() { for test in 0 1; do field out/summary.json "tests.$test.result"; done | xargs; }

expect 1 "$CURED" nightly --gpu=sm_90 --max-time=1ms -o out project
equal "$(results)" "failed passed"
equal "$(field out/summary.json bugs.0.error) $(field out/summary.json bugs.0.reproducer.status)" "wrong-result stopped"
has log 'git does not track the project'

sed -i 's/sums 1/sums 77/' project/CMakeLists.txt
expect 0 "$CURED" nightly --gpu=sm_90 -o out project
equal "$(results)" "skipped passed"
equal "$(field out/summary.json bugs.0.status) $(field out/summary.json bugs.0.reduced_tonight)" "unconfirmed false"
