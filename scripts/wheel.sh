#!/bin/bash
# wheel.sh PREFIX VERSION OUT: makes a wheel of the cured that is installed in PREFIX, which it changes, and prints
# the wheel's path.
set -euo pipefail

model=$1/lib/cured/model
# Programs load the model's driver by either name. A copy in the place of this link would be a second GPU, so it
# becomes a filter, whose symbols the loader takes from the driver. The other links serve only the linker.
rm "$model/libcuda.so"
# shellcheck disable=SC2016 # for the loader
nm -D --defined-only "$model/libcuda.so.1" | awk '$2 ~ /[TW]/ { print "void " $3 "(void) { __builtin_trap(); }" }' |
    cc -x c - -shared -fPIC -s -Wl,--filter=libcuda.so.1,-rpath,'$ORIGIN' -o "$model/libcuda.so"
exec python3 "$(dirname "$0")/pack_wheel.py" "$@"
