#!/bin/sh
# Builds the probe or the supervisor with $CC, in a copy of lib/cured.
# usage: build.sh probe|supervisor
set -eu
cd "$(dirname "$0")/.."
case $1 in
probe)
    sh probe-source/build.sh
    mv probe-source/libcured-probe.so .
    ;;
supervisor)
    "${CC:-cc}" -std=gnu11 -D_GNU_SOURCE -O2 -Iboard board/base/process/supervisor/*.c -o supervisor
    "${CC:-cc}" -std=gnu11 -D_GNU_SOURCE -O2 -U_FORTIFY_SOURCE -fvisibility=hidden -fno-delete-null-pointer-checks -fPIC -shared \
        -Iboard board/base/process/supervisor/preloaded/*.c board/base/process/supervisor/preload.c -ldl -o libcured-writes.so
    ;;
esac
