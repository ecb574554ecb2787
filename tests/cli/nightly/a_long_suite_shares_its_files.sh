#!/bin/bash
# A test that lives on an earlier one's files passes as under ctest, also where the earlier ones take too long to be
# run again before it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(suite C)
enable_testing()
add_executable(app main.c)
add_test(NAME first COMMAND app 2 w)
add_test(NAME second COMMAND app 2 a)
add_test(NAME third COMMAND app 2 a)
add_test(NAME reader COMMAND app 0 r)
add_test(NAME broken COMMAND app 0 invalid)
END
cat >project/main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
    sleep(atoi(words[1]));
    return !fopen("made.txt", words[2]);
}
END
expect 1 "$CURED" nightly --gpu=sm_90 --timeout=5 --max-time=0.01 --state=history -o out project
equal "$(field out/summary.json tests.3.result) $(field out/summary.json tests.4.result)" "passed failed"
