#!/bin/bash
# run-tests.sh BUILD [CTEST-OPTION...]: runs CTest, and ends with a count that keeps skipped tests apart from
# passed ones, which CTest's own does not.
set -uo pipefail

cd "$1" || exit 2
shift
# One more than the two cores that they are written for, since many of them wait.
ctest --parallel 3 --output-on-failure "$@" | tee test.log
status=$?

awk '/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: / {
         if (/ Passed +[0-9.]+ sec$/) passed++; else if (/\*\*\*Skipped /) skipped++; else failed++
     }
     END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed > 0 || passed == 0 }' test.log &&
    exit "$status"
