#!/bin/bash
# `check` and a reduction go by CTest's rules too, and the project's fix mends the reproducer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/sum.c <<'END'
#include <stdio.h>
static void greet(void) { puts("starting"); }
int main(int count, char **words) {
    if (count > 1) return 77;
    greet();
    int sum = 20 + 21;
    if (sum == 42) puts("sum is right");
    puts("done");
}
END
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(sum C)
add_executable(sum sum.c)
enable_testing()
add_test(NAME skipped COMMAND sum skip)
add_test(NAME sum COMMAND sum)
set_tests_properties(skipped PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(sum PROPERTIES PASS_REGULAR_EXPRESSION "sum.is right")
END

expect 0 "$CURED" --gpu=sm_90 -j1 -o out project
has out/report.md 'does not match sum.is right'
lacks out/repro 'greet|77'
expect 1 sh out/repro/repro.sh
has log '^wrong-result'
sed -i 's/\b21\b/22/' out/repro/*.c
expect 0 sh out/repro/repro.sh

sed -i 's/PASS_REG.*/FAIL_REGULAR_EXPRESSION "start.*done")/' project/CMakeLists.txt
expect 1 "$CURED" check --gpu=sm_90 project
has log 'its output matches start'

# The branch that is not taken is the bug.
sed -i 's/FAIL_REG.*/WILL_FAIL ON)/' project/CMakeLists.txt
sed -i 's/if (sum == 42) .*/if (sum == 42) return 1;/; /77/d' project/sum.c
sed -i '/skipped/d' project/CMakeLists.txt
expect 0 "$CURED" --gpu=sm_90 -j1 -o inverted project
lacks inverted/repro 'greet'
expect 1 sh inverted/repro/repro.sh
sed -i 's/\b21\b/22/' inverted/repro/*.c
expect 0 sh inverted/repro/repro.sh

# Under --anonymize, the script keeps only those words of a pattern that the code spells.
sed -i 's/WILL_FAIL ON/FAIL_REGULAR_EXPRESSION "done;Northgate.lost"/' project/CMakeLists.txt
expect 0 "$CURED" --gpu=sm_90 -j1 --anonymize --max-time=1ms -o anonymous project
tar -xzf anonymous/repro.tar.gz -O >sent
lacks sent Northgate
expect 1 sh anonymous/repro/repro.sh
